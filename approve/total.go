package approve

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/callplan/callplan/internal/lists"
)

// Amounts gives what a call adds to each running total, as [Decision.Amounts] does.
func (g *Gate) Amounts(call Call) map[string]float64 {
	f := new(g.factsOf(&call, nil))
	for i := range f.rules {
		if r := &f.rules[i]; r.total != nil {
			_, _ = r.matches(f) // a call that cannot be counted is denied when it is judged
		}
	}
	return f.amounts
}

// Add adds amounts to the running totals, so many times: -1 gives back those of a call that was not made.
func (h *History) Add(amounts map[string]float64, times float64) {
	for key, amount := range amounts {
		if total := plus(h.Totals[key], times*amount); total > 0 {
			lists.Put(&h.Totals, key, total)
			h.dropOldPeriods(key)
		} else {
			delete(h.Totals, key)
		}
	}
}

// dropOldPeriods keeps a total's two newest periods, since another machine's clock may still be in the last.
func (h *History) dropOldPeriods(key string) {
	total, _, periodic := strings.Cut(key, periodMark)
	if !periodic {
		return
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(h.Totals)), func(other string) bool { return !strings.HasPrefix(other, total+periodMark) })
	for _, old := range keys[:max(len(keys)-2, 0)] {
		delete(h.Totals, old)
	}
}

// periodMark stands in the key of a total before the name of its period.
const periodMark = "@"

// periods names the period in which a time lies, for each value of [Rule.Per]. A later name sorts later.
var periods = map[string]func(time.Time) string{
	"hour":  func(t time.Time) string { return t.Format("2006-01-02T15") },
	"day":   func(t time.Time) string { return t.Format(time.DateOnly) },
	"week":  func(t time.Time) string { return t.AddDate(0, 0, -(int(t.Weekday())+6)%7).Format(time.DateOnly) },
	"month": func(t time.Time) string { return t.Format("2006-01") },
}

// plus rounds to 15 digits, so that 0.1 and 0.2 do not pass a cap of 0.3, and stays finite.
func plus(a, b float64) float64 {
	sum, _ := strconv.ParseFloat(strconv.FormatFloat(a+b, 'e', 14, 64), 64)
	return min(sum, math.MaxFloat64)
}

// totalKey names the rule's total. Rules that add up the same thing share it, whatever their caps.
func (r *rule) totalKey() string { return fingerprint(r.Tool, []byte(r.When+"\x00"+r.Total)) }

// passesCap notes the call's amount, and reports whether the total with it is over the rule's cap.
func (r *rule) passesCap(f *facts) (bool, error) {
	if r.total.readsAny(f.Unknown) {
		return false, nil
	}
	value, err := r.total.run(f)
	if err != nil {
		return false, err
	}
	var amount float64
	switch v := value.(type) {
	case int:
		amount = float64(v)
	case float64:
		amount = v
	default:
		return false, fmt.Errorf("%s gave %T, not a number", r.Total, value)
	}
	if !(amount >= 0 && amount <= math.MaxFloat64) { // a negative amount would make room under the cap
		return false, fmt.Errorf("%s is negative, or not finite", r.Total)
	}
	key := r.totalKey()
	if r.Per != "" {
		key += r.Per + periodMark + periods[r.Per](f.Time.UTC())
	}
	lists.Put(&f.amounts, key, amount)
	switch {
	case !f.again:
		f.total = plus(f.history.Totals[key], amount)
	case f.Corrected:
		f.total = max(f.history.Totals[key], amount)
	default: // what was counted after this call is not its fault
		f.total = amount
	}
	return f.total > r.Over, nil
}

func figure(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
