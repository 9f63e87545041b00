package js

// A Fault is what is known of an exception besides its value. No script can see it. It serves to
// explain one that ends the run.
type Fault struct {
	thrown Value
	// Culprit is the evaluator's account of the value at fault, and Place the scheduler's of the step.
	Culprit, Place any
	// Unparsed is the object that JSON.parse was given in place of a text, or nil.
	Unparsed *Object
	// Passes lists the loops inside an expression that the exception has left, innermost first.
	Passes []Pass
}

// A Pass is where a loop stood.
type Pass struct {
	Line, Index int
	// Count is the length of the loop's list, or 0 if it has none. Bare marks a loop that has no items.
	Count int
	Bare  bool
}

const maxFaults, maxPasses = 16, 3

// faults holds the first exceptions since the last outcome, one of which Promise.all may pass on,
// and the latest.
type faults struct {
	list   []*Fault
	stale  bool
	thrown Value
}

// FaultOf gives the notes on a thrown value, which are empty if there were none.
func (r *Realm) FaultOf(thrown Value) *Fault {
	f := &r.faults
	for _, fault := range f.list {
		if fault.thrown == thrown {
			return fault
		}
	}
	if f.stale {
		f.list, f.stale = nil, false
	}
	fault := &Fault{thrown: thrown}
	f.list = append(f.list[:min(len(f.list), maxFaults-1)], fault)
	return fault
}

// AgeFaults lets the next exception replace the notes on those before it.
func (r *Realm) AgeFaults() { r.faults.stale = true }

// ForgetFaults drops the notes, so that they keep nothing alive which the meter does not count.
func (r *Realm) ForgetFaults() { r.faults = faults{} }

// Unwind notes that the latest exception is leaving a loop. A loop defers it, for when it does not end by itself.
func (r *Realm) Unwind(pass Pass) {
	if f := r.FaultOf(r.faults.thrown); len(f.Passes) < maxPasses {
		f.Passes = append(f.Passes, pass)
	}
}

// walk runs a method of a that calls c for its elements.
func (c *callback) walk(a *Array, run func() Value) Value {
	line := c.r.Line
	c.index = -1
	defer func() {
		if c.index >= 0 {
			c.r.Unwind(Pass{Line: line, Index: c.index, Count: len(a.Items)})
		}
	}()
	result := run()
	c.index = -1
	return result
}

// Epoch numbers the step that is being evaluated.
func (r *Realm) Epoch() uint32 { return r.epoch }

// Born gives the [Realm.Epoch] in which an object or an array was made, and 0 for any other value.
func Born(v Value) uint32 {
	switch v := v.(type) {
	case *Object:
		return v.born
	case *Array:
		return v.born
	}
	return 0
}
