package locale

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// rangeTemplates gives the templates for two times that first differ in their year, month, day, half
// of the day, hour and minute. In each, the fields after {>} are those of the second. "^" repeats the one before.
func (f *DateFormat) rangeTemplates() (string, *Error) {
	key := skeletonKey(f.date.weekday, f.date.year, f.date.month, f.date.day, f.clock.hour, f.clock.minute, f.clock.second, f.dateStyle, f.timeStyle)
	if f.clock.hour != 0 || f.timeStyle != 0 {
		key += " " + f.cycle
	}
	templates := f.locale.ranges().get(key)
	if templates == "" || f.zoneStyle != 0 && !f.isStyled() || f.locale.variant != "" {
		return "", unsupported(`formatRange is not supported with these options for %s; format each end, and join them with " – "`, f.locale.tag)
	}
	return templates, nil
}

// CheckRange says why [DateFormat.Range] is not supported, or gives nil.
func (f *DateFormat) CheckRange() error {
	if _, err := f.rangeTemplates(); err != nil {
		return err
	}
	return nil
}

// Range gives what formatRange does.
func (f *DateFormat) Range(start, end time.Time) (string, error) {
	templates, err := f.rangeTemplates()
	if err != nil {
		return "", err
	}
	fields := func(t time.Time) [6]int {
		t = t.In(f.zone)
		return [...]int{t.Year(), int(t.Month()), t.Day(), t.Hour() / 12, t.Hour(), t.Minute()}
	}
	var template string
	for i, field := range fields(start) {
		if own := item(templates, i); own != "^" {
			template = own
		}
		first, second, isRange := strings.Cut(template, "{>}")
		if field != fields(end)[i] && isRange {
			from, _ := f.fill(first, start)
			to, err := f.fill(second, end)
			return from.String() + to.String(), err
		}
	}
	return f.Format(start)
}

// CheckRange says why [NumberFormat.Range] is not supported, or gives nil.
func (f *NumberFormat) CheckRange() error {
	_, known := factTable().find("range " + f.locale.table)
	if !known || f.locale.variant != "" || f.style == "unit" || f.style == "currency" && (!f.hasSymbol() || f.currencySign != "standard") || f.notation != "standard" || f.signDisplay != "auto" {
		return unsupported(`formatRange is not supported with these options for %s; format each end, and join them with " – "`, f.locale.tag)
	}
	return nil
}

// Range gives what formatRange does. What stands around both numbers is written once, unless it is one character.
func (f *NumberFormat) Range(start, end Decimal) (string, error) {
	if err := f.CheckRange(); err != nil {
		return "", err
	}
	line, _ := factTable().find("range " + f.locale.table)
	dash, about := item(line, 0), item(line, 1)
	split := func(parts Parts) (before, number, after string) {
		isAffix := func(p Part) bool {
			return !slices.Contains([]string{"integer", "group", "decimal", "fraction", "infinity"}, p.Type)
		}
		first := slices.IndexFunc(parts, func(p Part) bool { return !isAffix(p) })
		rest := first + slices.IndexFunc(append(parts[first:], Part{}), isAffix)
		return parts[:first].String(), parts[first:rest].String(), parts[rest:].String()
	}
	before, from, after := split(f.Parts(start))
	endBefore, to, endAfter := split(f.Parts(end))
	symbol := []rune(strings.TrimSpace(before + after))
	switch isAlike := before == endBefore && after == endAfter; {
	case len(symbol) == 1 && unicode.IsLetter(symbol[0]): // Whether it is repeated depends on where the space beside it came from.
		return "", unsupported("formatRange is not supported for a symbol of one letter; format each number")
	case isAlike && from == to && start.negative:
		return "", unsupported("formatRange is not supported for two equal negative numbers; format one")
	case isAlike && from == to: // The sign for "about" stands where a minus would.
		start.negative = true
		parts := f.Parts(start)
		parts[slices.IndexFunc(parts, func(p Part) bool { return p.Type == "minusSign" })].Value = about
		return parts.String(), nil
	case isAlike && utf8.RuneCountInString(before+after) > 1:
		return before + from + dash + to + after, nil
	case before+after != "":
		dash = " " + strings.TrimSpace(dash) + " "
	}
	return before + from + after + dash + endBefore + to + endAfter, nil
}
