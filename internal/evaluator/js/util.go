package js

import (
	"math"
	"slices"
	"strings"
)

var utilModule = newModule("util")

// inspectedSize bounds what util.inspect and util.format write.
const inspectedSize = 1 << 24

func init() {
	utilModule.static("isDeepStrictEqual", givesBoolean, func(r *Realm, args Args) Value { return r.deepEqual(args.At(0), args.At(1), true) })
	utilModule.static("format", givesString, func(r *Realm, args Args) Value {
		in := newInspector(r, inspectedSize)
		in.custom = true
		return in.whole(strings.Join(in.all(in.start(args)), " "))
	})
	utilModule.static("inspect", givesString, func(r *Realm, args Args) Value {
		in := newInspector(r, inspectedSize)
		in.custom = true
		if options := args.At(1); IsObject(options) {
			in.configure(options)
		} else if len(args) > 2 {
			in.depth = r.limit(args[2], in.depth)
		}
		return in.whole(in.show(args.At(0)))
	})
}

// InspectOptions lists the options that util.inspect takes. Any other must be absent or false.
var InspectOptions = []string{"depth", "breakLength", "compact", "sorted", "maxArrayLength", "maxStringLength"}

func (in *inspector) configure(options Value) {
	r := in.r
	for _, name := range r.OwnKeys(options) {
		if v := r.Get(options, name); Truthy(v) && (!slices.Contains(InspectOptions, name) || TypeOf(v) == "function") {
			panic(r.Unsupported("the option %s of util.inspect is not supported; leave it out", name))
		}
	}
	option := func(name string, usual int) int { return r.limit(r.Get(options, name), usual) }
	in.depth, in.width, in.compact = option("depth", in.depth), option("breakLength", in.width), option("compact", in.compact)
	in.items, in.characters = option("maxArrayLength", in.items), option("maxStringLength", in.characters)
	in.sorted = Truthy(r.Get(options, "sorted"))
	if r.Get(options, "compact") == true {
		if in.compact, in.oneLine = math.MaxInt32, true; in.width < inspectedSize {
			panic(r.Unsupported("compact: true of util.inspect needs breakLength: Infinity"))
		}
	}
}

// limit reads a bound, for which null means none.
func (r *Realm) limit(v Value, usual int) int {
	if v == nil {
		return math.MaxInt32
	}
	return min(r.integerOr(v, usual), math.MaxInt32)
}

// whole gives text, unless there was no room for all of it.
func (in *inspector) whole(text string) string {
	if in.r.Alloc(len(text)); in.room <= 0 {
		panic(in.r.Unsupported("util.inspect and util.format write at most %d MB; use JSON.stringify", inspectedSize>>20))
	}
	return text
}
