// Package hints carries what a machine has noticed of a script's mistakes to its driver, which holds that against the run's other answers.
package hints

// A Hint helps the script's author to correct it.
type Hint struct {
	Text string
	// Line is set if the script went on after a mistake there, and Read if that was in reading a field.
	Line int
	Read string
	// Sought is set if the script compared the text Found with it in vain. The hint shows both, and other answers may have Sought.
	Sought, Found string
	// Field is set if the hint is about a field that an object lacked, and Beside if it had a similar one, or is a page. Other
	// answers of Tool may have both. Tool is empty for an object of the input, of a session variable, or of the script's own.
	Field, Beside, Tool string
	// IsCounted is set if the script takes the field for a number or a time, so that a null in Beside would be 0.
	IsCounted bool
	// IfWrites names a tool if the hint is of use only when that is not read-only.
	IfWrites string
	// Misjudged is set if the mistake may make the script take an answer of Tool for a failure.
	Misjudged bool
}

// Of gives those of a *sched.Machine, which embeds a [Holder] without showing it in its API. The machine needs a trail.
func Of(machine interface{ hints() []Hint }) []Hint { return machine.hints() }

// A Source works out a machine's hints.
type Source interface{ Hints() []Hint }

// A Holder gives the type that embeds it a source for [Of].
type Holder struct{ source Source }

// Hold gives a holder of source.
func Hold(source Source) Holder { return Holder{source} }

func (h Holder) hints() []Hint { return h.source.Hints() }
