package suggest

import (
	"fmt"
	"slices"
	"strings"
)

// The last word of a name often says in what form its value comes: created_at, amount_cents, comment_count, owner_id.

var (
	timeWords = []string{"at", "on", "date", "time", "timestamp", "datetime"}
	// units gives the name of the unit for each word that stands for one.
	units = map[string]string{
		"cents": "cents", "pence": "pence", "micros": "millionths", "dollars": "dollars", "usd": "dollars", "eur": "euros", "gbp": "pounds",
		"ms": "milliseconds", "millis": "milliseconds", "milliseconds": "milliseconds", "sec": "seconds", "secs": "seconds", "seconds": "seconds",
		"mins": "minutes", "minutes": "minutes", "hours": "hours", "days": "days",
		"bytes": "bytes", "kb": "kilobytes", "mb": "megabytes", "gb": "gigabytes", "grams": "grams", "kg": "kilograms", "lbs": "pounds",
		"oz": "ounces", "ounces": "ounces", "cm": "centimetres", "inches": "inches",
		"nanos": "nanoseconds", "mib": "mebibytes", "gib": "gibibytes", "celsius": "degrees Celsius", "fahrenheit": "degrees Fahrenheit",
		"meters": "metres", "km": "kilometres", "miles": "miles", "pct": "percent", "percent": "percent", "bps": "basis points",
	}
)

// An ending is the kind of a name's last word.
type ending int

const (
	plain ending = iota
	ofTime
	ofUnit
	ofCount
	ofID
	// ofSame adds nothing to the meaning, as in email_address.
	ofSame
	// ofCode and ofLink each have several words, as tracking_number and tracking_code do.
	ofCode
	ofLink
)

// stem parts a name into what it is about, folded, and its ending.
func stem(name string) (string, ending) {
	if len(name) > longest {
		return "", plain
	}
	words, kind := Words(name), plain
	if last := len(words) - 1; last > 0 {
		switch first, end := words[0], words[last]; {
		case end == "time" && last > 1 && words[last-1] == "date":
			words, kind = words[:last-1], ofTime
		case slices.Contains(timeWords, end):
			words, kind = words[:last], ofTime
		case units[end] != "" && last > 1 && words[last-1] == "in":
			words, kind = words[:last-1], ofUnit
		case units[end] != "":
			words, kind = words[:last], ofUnit
		case end == "count":
			words, kind = words[:last], ofCount
		case end == "id":
			words, kind = words[:last], ofID
		case (end == "address" || end == "addresses") && (words[last-1] == "email" || words[last-1] == "ip") || (end == "number" || end == "numbers") && words[last-1] == "phone":
			words, kind = words[:last], ofSame
		case slices.Contains([]string{"number", "code", "no"}, end):
			words, kind = words[:last], ofCode
		case end == "url" || end == "link":
			words, kind = words[:last], ofLink
		case first == "date":
			words, kind = words[1:], ofTime
		case first == "num":
			words, kind = words[1:], ofCount
		case first == "is":
			words = words[1:]
		}
	}
	return strings.Join(words, ""), kind
}

// UnitOf gives the unit that a name ends in, or "".
func UnitOf(name string) string { return units[lastWord(name)] }

// IsInUnit reports whether a field is a name with a unit after it, as cost_micros is for cost.
func IsInUnit(field, name string) bool {
	about, kind := stem(field)
	return kind == ofUnit && about == Fold(name)
}

// NamesTime reports whether a string field of that name holds a date, as created_at and dueDate do. A timestamp, or
// Gmail's internalDate, may be a number in quotes.
func NamesTime(field string) bool {
	words := Words(field)
	last := len(words) - 1
	return last >= 0 && (isDateTime(field) || words[last] == "date" && words[0] != "internal" || last > 0 && (words[last] == "at" || words[last] == "on"))
}

func isDateTime(name string) bool { return strings.HasSuffix(Fold(name), "datetime") }

// A Kind is as much of a field's type as a hint needs.
type Kind int

// The kinds of a field. Null counts for none of them.
const (
	Other Kind = iota
	Flag
	Number
	Text
	List
	Object
)

// OtherForm finds the one field that is about the same thing as key, and has another ending or none: unsubscribed_at
// for unsubscribed, or amount for amount_cents. Its note says how it differs.
func OtherForm(key string, fields []string, kindOf func(field string) Kind) (found Guess) {
	about, wanted := stem(key)
	if about == "" || IsComplaint(key) {
		return Guess{}
	}
	for _, field := range fields {
		if len(Fold(field)) == len(Fold(key)) && len(Words(key)) > 1 && IsRespelling(key, field) { // as amount_refunded is of refunded_amount
			return Offer(field, "")
		}
		if isParticiple(Fold(field), Fold(key), kindOf(field)) {
			return Offer(field, "")
		}
		if isSumOf(field, key) && kindOf(field) != Flag {
			return Offer(field, "It is a sum of money, so test that it is there, and above 0")
		}
		own, has := stem(field)
		counts := has == ofCount || wanted == ofCount
		if has == ofUnit && wanted == plain && strings.HasSuffix(own, about) && slices.Contains(Words(field), about) { // as run_duration_ms is of duration
			own = about
		}
		if own != about && (!counts || !isPlural(own, about) && !isPlural(about, own)) || has == plain && wanted == plain || has != wanted && has != plain && wanted != plain {
			continue
		}
		if note, fits := differs(key, field, wanted, has, kindOf(field)); fits && found.Paths != nil {
			return Guess{}
		} else if fits {
			found = Offer(field, note)
		}
	}
	return found
}

// isParticiple reports whether a folded field says that what key names was done: the flag proxied for proxy, or assignedto for assignee.
func isParticiple(field, key string, kind Kind) bool {
	if verb, ok := strings.CutSuffix(key, "ee"); ok && field == verb+"edto" {
		return true
	}
	return kind == Flag && len(key) > 3 && (field == strings.TrimSuffix(key, "e")+"ed" || field == strings.TrimSuffix(key, "y")+"ied")
}

// isSumOf reports whether a field has the amount for which key would be a flag, as amount_refunded has for refunded.
func isSumOf(field, key string) bool {
	return strings.HasSuffix(key, "ed") && slices.Contains([]string{key + "amount", key + "money", "amount" + key}, Fold(field))
}

// differs says how a field with one ending differs from a key with another, and reports whether its kind bears that out.
func differs(key, field string, wanted, has ending, kind Kind) (note string, fits bool) {
	isScalar := kind != List && kind != Object
	switch max(wanted, has) {
	case ofTime:
		switch {
		case kind == Flag: // The time may be given only once the flag is set.
			return "", false
		case Fold(key) == "date": // A tool may give that for a whole day, in place of dateTime.
			return "", false
		case wanted == plain:
			return "It is a time, so test that it is set or, if it is a deadline, compare it with now", isScalar
		case lastWord(key) == "time" && lastWord(field) == "date", lastWord(key) == "date" && lastWord(field) == "time" && (!isDateTime(field) || len(Words(field)) == 2): // Those may be two halves.
			return "", false
		}
		if kind == Number {
			return "It is a number; with 10 digits it counts seconds, so multiply it by 1000 for a Date, and with 13 it counts milliseconds already", true
		}
		return "Check that it has the form that you expect", isScalar
	case ofUnit:
		if unit := UnitOf(field); unit != "" {
			return fmt.Sprintf("It is in %s, so convert it if you need another unit", unit), isScalar && kind != Flag
		}
		return fmt.Sprintf("It may not be in %s, so check its unit", UnitOf(key)), isScalar && kind != Flag
	case ofCount:
		if kind == List {
			return "It is a list, so take its length", true
		}
		if IsTotal(key) {
			return "", kind == Number
		}
		return "It is only their number", kind == Number
	case ofSame:
		if kind == List && wanted == plain {
			return manyForOne, true
		}
		return "", kind == Text || kind == Other
	case ofCode, ofLink:
		return "Check that it is the one that you mean", wanted == has && isScalar && kind != Flag
	case ofID:
		if has == ofID {
			return "It is only an id; for more, get the record that it names", isScalar && kind != Flag
		}
		return "Check that it holds the id, and not a name", kind == Number || kind == Text
	}
	return "", false
}

// BesideZone gives the note for an object with these fields that a script takes for a date, if it has a time and its zone apart.
func BesideZone(fields []string) string {
	i := slices.IndexFunc(fields, func(field string) bool { return slices.Contains([]string{"timezone", "tz", "zone"}, Fold(field)) })
	if i < 0 || !slices.ContainsFunc(fields, NamesTime) {
		return ""
	}
	return "A time with no Z or offset is in its `" + fields[i] + "`, which new Date(…) does not know"
}
