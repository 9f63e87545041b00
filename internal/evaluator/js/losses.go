package js

import (
	"math"
	"strconv"
	"strings"

	"github.com/callplan/callplan/internal/lists"
	"github.com/callplan/callplan/internal/text/lazy"
)

// Losses tells on which lines values became numbers that do not stand for them. A line is 0 if none did.
type Losses struct {
	// NullLine is where null became 0 in arithmetic, and UndefinedLine where undefined became NaN.
	NullLine, UndefinedLine int
	// Text is where a text did, Operand where one did in arithmetic, and Ordered where one with digits did in a comparison.
	Text, Operand, Ordered TextLoss
	// CutLine is where a number was read only as far as a thousands separator.
	CutLine int
	// Rounded has the digits of the first numbers that were made of texts or large integers with other digits.
	Rounded map[string]Rounding
}

// A Rounding is the line on which a number lost digits, and whether they were those of a text.
type Rounding struct {
	Line     int
	IsOfText bool
}

// A TextLoss is the line on which a text became NaN, and what that text was like.
type TextLoss struct {
	Line int
	Form TextForm
}

// A TextForm tells why a text is no number.
type TextForm uint8

// The forms. A Formatted text has digits, as "$1,200" and "3 May" do. A Dated one starts as an ISO date, and a LocalDate as 3/5/2026 or 3.5.2026.
const (
	Word TextForm = iota
	Formatted
	Dated
	LocalDate
)

var (
	isoStart   = lazy.Regexp(`^\d{4}-\d\d\b`)
	localStart = lazy.Regexp(`^\d\d?(/\d\d?/\d\d|[-./]\d\d?[-./](19|20)\d\d)\b`)
)

// FormOf gives the form of a text that is no number.
func FormOf(text string) TextForm {
	const mostLooked = 64
	switch text = text[:min(len(text), mostLooked)]; {
	case !strings.ContainsAny(text, "0123456789"):
		return Word
	case isoStart().MatchString(text):
		return Dated
	case localStart().MatchString(text):
		return LocalDate
	}
	return Formatted
}

const mostRounded = 1000

// noteRest takes what is left of a text after the number at its start, and notes it if that goes on after a separator.
func (r *Realm) noteRest(rest string) {
	if strings.HasPrefix(rest, ",") && digitsEnd(rest, 1, 10) == len(",000") {
		r.Losses.CutLine = r.Line
	}
}

// noteLoss gives the number that was read from a text, and notes it if it is NaN or has lost digits.
func (r *Realm) noteLoss(text string, number float64) float64 {
	if math.IsNaN(number) {
		r.Losses.Text = TextLoss{r.Line, FormOf(text)}
	}
	r.noteRounding(text, number, true)
	return number
}

func (r *Realm) noteRounding(written string, number float64, isOfText bool) {
	if number >= 1<<53 && number < 1e21 && len(r.Losses.Rounded) < mostRounded && digitsEnd(written, 0, 10) == len(written) {
		if digits := strconv.FormatFloat(number, 'f', -1, 64); digits != strings.TrimLeft(written, "0") {
			lists.Put(&r.Losses.Rounded, digits, Rounding{r.Line, isOfText})
		}
	}
}
