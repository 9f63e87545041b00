package js

import (
	"strconv"
	"strings"
)

// privateMark starts the key of a class's private member. Like [symbolMark], it is in no string.
const privateMark = "\xfe"

// NewPrivateKey gives a key for the private member name, such as "#count", that equals no other.
func (r *Realm) NewPrivateKey(name string) Symbol {
	r.uniqueKeys++
	return Symbol(r.Concat(privateMark+strconv.Itoa(r.uniqueKeys)+":", name))
}

func isPrivateKey(key string) bool { return strings.HasPrefix(key, privateMark) }

// spelling gives a key as an error's message shows it.
func spelling(key string) string {
	switch _, name, _ := strings.Cut(key, ":"); {
	case isPrivateKey(key):
		return name
	case isSymbolKey(key):
		return "Symbol(" + name + ")"
	}
	return key
}

// setPrivate assigns a private member, which must exist. No lock reaches it.
func (r *Realm) setPrivate(v Value, key string, item Value) {
	o := propertiesOf(v)
	fields := o
	if o != nil && o.traits != nil && TypeOf(v) != "function" {
		fields = o.traits.hidden
	}
	if _, ok := fields.Own(key); ok {
		r.Touch(o.Stamp)
		fields.Put(r, key, item)
		return
	}
	for class := classOf(v); class != nil; class = class.parent() {
		if set, ok := class.Class.Setters.Own(key); ok {
			r.Call(set, v, item)
			return
		}
	}
	panic(r.TypeError("Cannot write private member %s to an object whose class did not declare it", key))
}
