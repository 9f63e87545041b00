package js

import (
	"math"
	"strconv"
	"strings"
)

func init() {
	converter := Callback{At: 1, Params: passing(aString, anything), This: true}
	json := globalNamespace("JSON")
	json.static("parse", gives(oneOf(result(FormData), returned)).calling(converter), jsonParse)
	json.static("stringify", gives(maybe(aString)).calling(converter), jsonStringify)
}

// AlreadyParsed ends the error of JSON.parse for an object or a list. A stored run may have sent it to a tool, so it must not change.
const AlreadyParsed = "the value is already parsed, so use it without JSON.parse (a tool's JSON answer arrives as an object or an array)"

func jsonParse(r *Realm, args Args) Value {
	source := args.At(0)
	v, err := r.parseJSON(r.parseArgument(source))
	if err != nil {
		if kind := KindOf(source); kind == ObjectKind || kind == ArrayKind {
			thrown := r.Errorf("SyntaxError", "%s: %s", err, AlreadyParsed)
			r.FaultOf(thrown.Value).Unparsed, _ = source.(*Object)
			panic(thrown)
		}
		panic(r.Errorf("SyntaxError", "%s", err))
	}
	if reviver, ok := args.At(1).(*Function); ok {
		return r.revive(reviver, hold(r, r.jsonHolder(v)), "")
	}
	return v
}

var holderShape = NewShape([]string{""})

// jsonHolder gives the `this` that a reviver or a replacer sees for the outermost value.
func (r *Realm) jsonHolder(v Value) *Object { return r.NewObjectOf(holderShape, []Value{v}) }

func (r *Realm) revive(reviver *Function, holder Value, key string) Value {
	r.Enter()
	v := r.Get(holder, key)
	defer r.Release(r.Hold(v))
	switch v := v.(type) {
	case *Array:
		for i := range len(v.Items) {
			r.reviveMember(reviver, v, strconv.Itoa(i))
		}
	case *Object:
		for _, key := range r.OwnKeys(v) {
			r.reviveMember(reviver, v, key)
		}
	}
	r.Leave()
	return r.Call(reviver, holder, key, v)
}

func (r *Realm) reviveMember(reviver *Function, holder Value, key string) {
	if v := r.revive(reviver, holder, key); IsUndefined(v) {
		r.Delete(holder, key)
	} else {
		r.Set(holder, key, v)
	}
}

func jsonStringify(r *Realm, args Args) Value {
	e := hold(r, &jsonEncoder{textBuilder: textBuilder{r: r}, end: math.MaxInt})
	var holder Value
	switch replacer := args.At(1).(type) {
	case *Function:
		e.replacer, holder = replacer, r.jsonHolder(args[0])
	case *Array:
		e.allowed = r.allowedKeys(replacer)
	}
	e.gap = r.jsonGap(args.At(2))
	if !e.root(holder, args.At(0)) {
		return Undefined
	}
	return e.String()
}

// jsonGap gives the indentation that the third argument of JSON.stringify asks for.
func (r *Realm) jsonGap(space Value) string {
	switch space := space.(type) {
	case float64, *Exact:
		return strings.Repeat(" ", max(0, min(r.ToInteger(space), 10)))
	case string:
		return r.Substring(space, 0, min(r.Length(space), 10))
	}
	return ""
}

// allowedKeys reads a replacer that is a list.
func (r *Realm) allowedKeys(list *Array) *Shape {
	r.Alloc(2 * SlotSize * len(list.Items))
	keys := &Shape{}
	for _, item := range list.Items {
		switch item.(type) {
		case string, float64, *Exact:
			if key := r.ToString(item); keys.find(key) < 0 {
				keys.add(key)
			}
		}
	}
	return keys
}
