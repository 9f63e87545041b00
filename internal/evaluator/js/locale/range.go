package locale

import (
	"strings"
	"time"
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
