package locale

import (
	"slices"
	"strings"
	"time"
)

// A day is a date in some calendar. Its month counts from 1.
type day struct {
	year, month, day int
	era              *era
}

// An era is one of the Japanese calendar. start is its first day, as YYYYMMDD.
type era struct {
	start        int
	name, letter string
}

var eras = []era{{20190501, "令和", "R"}, {19890108, "平成", "H"}, {19261225, "昭和", "S"}, {19120730, "大正", "T"}, {18681023, "明治", "M"}}

// rename puts e in place of the era that a template has, and writes its first year as a word.
func (e *era) rename(parts Parts) {
	for i, part := range parts {
		switch {
		case part.Type == "era" && len(part.Value) == 1:
			parts[i].Value = e.letter
		case part.Type == "era":
			parts[i].Value = e.name
		case part.Type == "year" && strings.TrimLeft(part.Value, "0") == "1" && i+1 < len(parts) && strings.HasPrefix(parts[i+1].Value, "年"):
			parts[i].Value = "元"
		}
	}
}

// dayIn gives t's date in the calendar of that name.
func dayIn(calendar string, t time.Time) (day, *Error) {
	year, month, date := t.Date()
	// Before these years ICU counts Julian days, and after them it corrects the Persian leap years.
	if calendar != "gregory" && (year < 1583 || year > 2120) {
		return day{}, unsupported(`the %s calendar is supported from 1583 to 2120; add calendar: "gregory"`, calendar)
	}
	switch calendar {
	case "buddhist":
		return day{year + 543, int(month), date, nil}, nil
	case "japanese":
		i := slices.IndexFunc(eras, func(e era) bool { return e.start <= year*10000+int(month)*100+date })
		if i < 0 {
			return day{}, unsupported(`the japanese calendar is supported from the Meiji era on; add calendar: "gregory"`)
		}
		return day{year - eras[i].start/10000 + 1, int(month), date, &eras[i]}, nil
	case "persian":
		return persianDay(int(time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Unix() / 86400)), nil
	}
	return day{max(year, 1-year), int(month), date, nil}, nil // Years before 1 count backwards.
}

// persianDay converts the days since 1970. The calendar has 8 leap years in 33, and six months of 31 days before those of 30.
func persianDay(days int) day {
	const daysBefore1970, daysIn33Years = 492268, 12053
	days += daysBefore1970
	year := 1 + (33*days+3)/daysIn33Years
	days -= 365*(year-1) + (8*year+21)/33
	if days < 6*31 {
		return day{year, days/31 + 1, days%31 + 1, nil}
	}
	return day{year, (days-6)/30 + 1, (days-6)%30 + 1, nil}
}
