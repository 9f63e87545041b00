package eval

import (
	"github.com/callplan/callplan/internal/evaluator/js"
	"github.com/callplan/callplan/internal/evaluator/tree"
)

// An operand computes one value.
type operand func(f *frame) js.Value

// after evaluates op while it holds the value of an earlier operand.
func (op operand) after(f *frame, earlier js.Value) js.Value {
	if _, small := earlier.(float64); small {
		return op(f)
	}
	mark := f.r.Hold(earlier)
	value := op(f)
	f.r.Release(mark)
	return value
}

// A frame is the state of one expression, or of one call of a function in it.
type frame struct {
	r         *js.Realm
	evaluator *Evaluator
	env       *Env
	// slots holds locals. A local that a closure captured holds a *cell.
	slots    []js.Value
	captured []*cell

	jump jump
	// unsure is set while a jump is on its way that may not have been taken. It is what decides that.
	unsure *js.Placeholder
	// before is the number that the latest increment started from.
	before js.Value
}

// A cell is a local that outlives its frame, or one that may still be unset.
type cell struct {
	value js.Value
	born  js.Stamp
}

// A Watcher is told of what throws no error, and may yet be a mistake. It must not run script code.
type Watcher interface {
	// Missed is told when reading a member by its name gives undefined, and MissedKey when reading an object's by a computed text does.
	Missed(n *tree.Member, holder js.Value)
	MissedKey(n *tree.Member, holder *js.Object, key string)
	// BadDate is told when new Date is given null, a number that [IsInSeconds], or something that is no date. source is
	// its argument, or the null that was multiplied for that.
	BadDate(n *tree.Call, source tree.Node, given js.Value)
	// Unlike is told when an object is strictly compared with a text that is written out.
	Unlike(n *tree.Binary, object *js.Object)
	// Alike is told when a text is strictly compared with another that is written out, and only the start of the two is alike.
	Alike(n *tree.Binary, text, written string)
	// MixedUnits is told of a comparison or a difference of two numbers that would be times, one in seconds and one in milliseconds.
	MixedUnits(n *tree.Binary, a, b float64)
	// Joined is told when + puts together a number and a text that starts with a digit, which is the value of side.
	Joined(side tree.Node, text string)
	// Ordered is told of each comparison such as a < b in which a side is null, only one is an object, or both are texts that start with a digit.
	Ordered(n *tree.Binary, a, b js.Value, holds bool)
}

// IsInSeconds reports whether v is a number that, as seconds since 1970, is a time between 2001 and 2096.
func IsInSeconds(v js.Value) bool {
	number, _ := v.(float64)
	return minSeconds <= number && number < maxSeconds
}

const minSeconds, maxSeconds = 1e9, 4e9

// An Evaluator runs expressions in one realm.
type Evaluator struct {
	// Watcher may be nil.
	Watcher Watcher

	r *js.Realm
	// frames has one frame for each depth of the realm, so calls do not allocate.
	frames []*frame
}

// NewEvaluator gives an evaluator for r.
func NewEvaluator(r *js.Realm) *Evaluator { return &Evaluator{r: r} }

// Eval gives the value of x. It panics with a *js.Throw or a *js.Halt.
func (e *Evaluator) Eval(x *Expr, env *Env) js.Value {
	x.once.Do(x.compile)
	run := x.run
	if e.r.Foresight != nil {
		run = x.foreseeing()
	}
	e.r.Line = x.Line
	f := e.enter(x.Bindings)
	f.env, f.captured = env, nil
	mark := e.r.Hold(f)
	value := run(f)
	e.r.Release(mark)
	clear(f.slots)
	e.r.Leave()
	return value
}

// enter goes one level deeper and gives that level's frame. The caller leaves the level.
func (e *Evaluator) enter(slots int) *frame {
	e.r.Enter()
	depth := e.r.Depth()
	for depth >= len(e.frames) {
		e.frames = append(e.frames, nil)
	}
	f := e.frames[depth]
	if f == nil {
		f = &frame{r: e.r, evaluator: e}
		e.frames[depth] = f
	}
	if cap(f.slots) < slots {
		e.r.Alloc(js.SlotSize * slots)
		f.slots = make([]js.Value, slots, slots+8)
	}
	f.slots, f.jump = f.slots[:slots], 0
	return f
}

// capture gives the cell of a local, and makes one if the local has none yet.
func (f *frame) capture(slot int) *cell {
	c, ok := f.slots[slot].(*cell)
	if !ok {
		c = &cell{value: f.slots[slot], born: f.r.Stamp()}
		f.slots[slot] = c
	}
	return c
}

// local gives the place of a local's value, in its slot or in its cell.
func (f *frame) local(slot int) *js.Value {
	if c, ok := f.slots[slot].(*cell); ok {
		return &c.value
	}
	return &f.slots[slot]
}
