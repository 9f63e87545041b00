package js

import (
	"cmp"
	"strings"

	"github.com/callplan/callplan/internal/limits"
)

// Limits bounds a realm. A zero field means its default.
type Limits struct {
	Memory     int64
	Operations int64
}

// MaxDepth bounds nested calls and nested data.
const MaxDepth = 4000

const (
	// fuelBatch is how many operations pass between two looks at the context.
	fuelBatch = 1 << 14
	// throwCost reflects that an exception takes far longer than an operation.
	throwCost = 100
	// allocCost is for making a value, however small, and for collecting it later.
	allocCost = 8
	// errorCost is for making an error, with its hidden properties and its stack.
	errorCost = 150
	// SlotSize is what one element of a list or one property costs, its boxed value included.
	SlotSize = 24
	// bytesPerOperation is charged for the small allocations that have no charge of their own, such
	// as the text of a number.
	bytesPerOperation = 8
)

type meter struct {
	limits Limits
	fuel   int64 // operations left in this batch
	spent  int64 // operations in the batches handed out so far
	depth  int

	live      int64 // bytes that the last walk found
	allocated int64 // those, and the bytes charged since
	nextAudit int64 // the value of allocated past which the roots are walked again
	walking   bool

	// held is a stack of what only Go's own variables refer to, such as operands and half-built results.
	held []Value
	// parents lists the strings that pieces were cut from. Of those added since the last walk,
	// lastParent is the latest, and parentBytes is the sum of their lengths.
	parents     []string
	lastParent  [1]string
	parentBytes int64
}

func newMeter(l Limits) meter {
	l.Memory, l.Operations = cmp.Or(l.Memory, limits.Memory), cmp.Or(l.Operations, limits.Operations)
	return meter{limits: l, nextAudit: l.Memory, held: make([]Value, 0, 24)}
}

// Work charges n operations. A built-in pays about one for each element, or each 16 bytes, that
// it goes through.
func (r *Realm) Work(n int) {
	if r.fuel -= int64(n); r.fuel < 0 {
		r.refuel()
	}
}

func (r *Realm) refuel() {
	r.spent -= r.fuel
	if r.spent > r.limits.Operations {
		r.Halt(HaltOperations, "the script did more than %d operations; look for a loop that does not end, or work on less data", r.limits.Operations)
	}
	if r.interrupted() {
		r.Halt(HaltInterrupted, "evaluation was interrupted")
	}
	r.fuel = min(fuelBatch, r.limits.Operations-r.spent)
	r.spent += r.fuel
	if !r.walking {
		if r.allocated += bytesPerOperation * r.fuel; r.allocated > r.nextAudit {
			r.audit(0)
		}
	}
}

// Alloc charges for size bytes, and for the work of filling them. It must come before the
// allocation. A negative size counts as one that overflowed.
func (r *Realm) Alloc(size int) {
	r.allocated += int64(size)
	if r.allocated > r.nextAudit || size < 0 {
		r.audit(int64(size))
	}
	r.Work(allocCost + size>>6)
}

// audit decides whether the realm holds too much, with pending bytes about to be allocated. Charges
// only add up, so once they pass the limit it measures what the script can still reach.
func (r *Realm) audit(pending int64) {
	limit := r.limits.Memory
	if pending < 0 || pending > limit {
		r.outOfMemory()
	}
	if r.live = r.Reachable() + pending; r.live > limit {
		r.outOfMemory()
	}
	// The margin keeps a script that hovers near the limit from forcing one walk after another.
	r.allocated, r.nextAudit, r.parentBytes = r.live, max(limit, r.live+limit/8), 0
}

// Charged gives the bytes that were last found reachable, plus all that has been charged since.
func (r *Realm) Charged() int64 { return r.allocated }

// Hold counts v as reachable until the mark that it gives is released. It is for what Go code keeps
// only in its own variables while it allocates more or runs script code. v is anything that
// [Tracer.Add] takes. A function's caller releases what the function held, and so does [Realm.Try].
func (r *Realm) Hold(v any) (mark int) {
	r.held = append(r.held, v)
	return len(r.held) - 1
}

// hold is [Realm.Hold] for a built-in, which leaves the release to its caller.
func hold[T Holder](r *Realm, v T) T {
	r.Hold(v)
	return v
}

// Mark gives the mark that the next [Realm.Hold] will.
func (r *Realm) Mark() int { return len(r.held) }

// Held gives what has been held from mark on. It is good until the mark is released.
func (r *Realm) Held(mark int) Args { return r.held[mark:len(r.held):len(r.held)] }

// Release lets go of what has been held from mark on.
func (r *Realm) Release(mark int) { r.held = r.held[:mark] }

// share must come before pieces of parent become values. Each keeps all of parent alive, and a walk
// cannot tell that from the piece.
func (r *Realm) share(parent string) {
	if len(parent) <= shortText/2 || findText(r.lastParent[:], parent) == 0 {
		return
	}
	r.parents, r.lastParent[0] = append(r.parents, parent), parent
	r.allocated += 2 * valueSize
	// The list keeps garbage alive, so a long one brings the next walk forward.
	if r.parentBytes += int64(len(parent)); r.parentBytes > r.limits.Memory/8 {
		r.nextAudit = min(r.nextAudit, r.live+max(r.live, r.limits.Memory/4))
	}
}

// cut gives piece, which is a part of parent, as a value. A small part is copied, so that parent can go.
func (r *Realm) cut(parent, piece string) string {
	switch {
	case len(parent) <= shortText/2 || len(piece) == len(parent):
	case len(piece) == 1:
		return string([]byte{piece[0]}) // Go has these ready-made.
	case len(piece) <= min(len(parent)/4, longText):
		r.allocated += int64(len(piece))
		return strings.Clone(piece)
	default:
		r.share(parent)
	}
	return piece
}

func (r *Realm) outOfMemory() {
	limit, unit := r.limits.Memory, "bytes"
	if limit >= 1<<20 {
		limit, unit = limit>>20, "MB"
	}
	r.Halt(HaltMemory, "the script needs more than %d %s of memory; keep only the fields that you need, or work in batches", limit, unit)
}

// Enter counts one level of recursion, in calls or in data. Pair it with [Realm.Leave]; a caught
// exception restores the count.
func (r *Realm) Enter() {
	if r.depth++; r.depth > MaxDepth {
		r.tooDeep()
	}
}

// Depth gives the number of levels entered.
func (r *Realm) Depth() int { return r.depth }

// Leave undoes [Realm.Enter].
func (r *Realm) Leave() { r.depth-- }

func (r *Realm) tooDeep() {
	r.Halt(HaltDepth, "calls or data are nested more than %d deep; check that the recursion ends, or use a loop", MaxDepth)
}
