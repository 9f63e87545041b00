package js

// An object with a getter under this key is a proxy. That getter is called in place of each
// operation, with the operation's name and its operands.
const proxyKey = registeredMark + "callplan.proxy"

func (o *accessorObject) isProxy() bool {
	_, ok := o.getters.Own(proxyKey)
	return ok
}

func asProxy(v Value) *accessorObject {
	if o, ok := v.(*accessorObject); ok && o.isProxy() {
		return o
	}
	return nil
}

func (o *accessorObject) trap(r *Realm, operation ...Value) Value {
	handler, _ := o.getters.Own(proxyKey)
	return r.forward(r.Callable(handler), o, operation)
}

// proxyKeys lists the enumerable keys of a proxy, with its symbols.
func (o *accessorObject) proxyKeys(r *Realm) (keys []string) {
	r.each(o.trap(r, "ownKeys"), func(key Value) { keys = append(keys, r.ToKey(key)) })
	return keys
}

// checkNotProxy is for a built-in that would need an operation that proxies do not have.
func (r *Realm) checkNotProxy(v Value, builtin string) {
	if asProxy(v) != nil {
		panic(r.Unsupported("%s cannot take a Proxy; give it the target, or a copy: { ...proxy }", builtin))
	}
}

// checkUntagged is for a built-in that looks into objects. A proxy or an object with a Symbol.toStringTag,
// such as a generator or a Blob, holds more in Node than it would see.
func (r *Realm) checkUntagged(v Value, builtin string) {
	if r.checkNotProxy(v, builtin); propertiesOf(v) != nil && r.In(Symbol(toStringTagKey), v) {
		panic(r.Unsupported("%s cannot take a generator, or an object with a Symbol.toStringTag; give it plain data", builtin))
	}
}
