package lang

import "slices"

// adoptThenables is for a script that has a then method of its own. Wherever a promise would follow a
// value, the script first makes a promise of one that has such a method, so that every pass sees that call.
func (r *resolver) adoptThenables(script *node) {
	adopt := func(n **node, how string) {
		if value := *n; value.kind != kindLiteral && value.kind != kindText && !value.isSpread() && value.start().kind != kindTool {
			*n = r.branch(kindCall, value.at, "", r.linked(value.at, how), value)
		}
	}
	script.contains(func(n *node) bool {
		switch object, name, args := n.method(); {
		case n.kind == kindAwait:
			adopt(&n.kids[0], "adopted")
		case n.kind == kindFunction && n.function.async && n.function.generator == nil:
			n.contains(func(jump *node) bool {
				if jump.kind == kindJump && jump.target == n.function.exit {
					adopt(&jump.kids[0], "adopted")
				}
				return false
			})
		case len(args) == 0:
		case object.isGlobal("Promise") && name == "resolve":
			adopt(&args[0], "adopted")
		case object.isGlobal("Promise") && waits[name] != "":
			adopt(&args[0], "allAdopted")
		case slices.Contains([]string{"then", "catch", "finally"}, name):
			for i := range args {
				adopt(&args[i], "adopting")
			}
		}
		return false
	})
}
