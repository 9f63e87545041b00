package approve

import (
	"fmt"
	"slices"
	"strings"
)

// asking adds a reason to ask. It replaces an Allow, and follows the reasons of an Ask.
func (d Decision) asking(code, reason string, grounds ...string) Decision {
	if d.Verdict != Ask {
		return Decision{Verdict: Ask, Code: code, Reason: reason, Grounds: grounds}
	}
	d.Reason += "; " + reason
	d.Grounds = slices.Concat(d.Grounds, grounds)
	return d
}

// Reasons gives all the grounds of a question, in the opaque form that [Decision.Within] takes.
func (d Decision) Reasons() []string {
	if d.Code == CodeDefault {
		return append([]string{groundDefault}, d.Grounds...)
	}
	return d.Grounds
}

// SharedReasons gives those of [Decision.Reasons] that other calls add to as well: the patterns that
// count calls of a kind.
func (d Decision) SharedReasons() (grounds []string) {
	for key := range d.patternKeys {
		if !strings.HasPrefix(key, countRepeat) {
			grounds = append(grounds, groundPattern+key)
		}
	}
	return grounds
}

// Within reports whether a question about the named tool has no reason beyond those that a person has
// waived for it. Taint by the tool's own answers is no new reason.
func (d Decision) Within(name string, waived []string) bool {
	return !slices.ContainsFunc(d.Reasons(), func(ground string) bool { return ground != groundTaint+name && !slices.Contains(waived, ground) })
}

// Waivable reports whether "always" would stop the question from coming again.
func (d Decision) Waivable() bool {
	return !slices.ContainsFunc(d.Grounds, neverWaived) && (d.Terms == nil || !d.Terms.Once)
}

func neverWaived(ground string) bool {
	return ground == groundSuspend || strings.HasPrefix(ground, groundOnce) || strings.HasPrefix(ground, groundHook) || strings.HasPrefix(ground, groundPattern)
}

// Remedy names the settings that would stop a question about the named tool. It is empty if none
// would, because the script or the host's hook asks, or the script needs correcting.
func (d Decision) Remedy(name string) string {
	var settings []string
	for _, ground := range d.Reasons() {
		kind, key, _ := strings.Cut(ground, ":")
		var setting string
		switch kind + ":" {
		case groundDefault + ":":
			setting = "an allow rule for " + name + " in policy.rules"
		case groundRule, groundOnce:
			setting = fmt.Sprintf("a narrower policy rule %d", d.Rule)
		case groundTaint, groundCarries:
			if setting = `"evenIfTainted": true on an allow rule for ` + name; d.Code == CodeDefault {
				setting = `"evenIfTainted": true on that rule`
			}
		case groundPattern:
			key, _, _ = strings.Cut(strings.Replace(key, countOpenWorld, "openWorld", 1), ":")
			setting = "a higher policy.patterns." + key
		default:
			return ""
		}
		if !slices.Contains(settings, setting) {
			settings = append(settings, setting)
		}
	}
	return strings.Join(settings, ", and ")
}
