package js

// Some messages of node:assert quote the source, or show a diff of many lines. Ours are then not Node's,
// so a script cannot read them. They serve only to report an assertion that ends the run.

const withheldKey = privateMark + ":message"

func addAssertionMessage(class *Class) {
	class.Getters, class.Setters = newStatics(), newStatics()
	class.Getters.alias("message", builtin("message", givesString, func(r *Realm, _ Value, _ Args) Value {
		panic(r.Unsupported("the message of this assertion is not available; test the condition yourself, and throw an Error"))
	}))
	class.Setters.alias("message", builtin("message", givesNothing.changing(ChangesReceiver), func(r *Realm, this Value, args Args) Value {
		r.Touch(propertiesOf(this).Stamp)
		propertiesOf(this).Hide(r, "message", args.At(0))
		return Undefined
	}))
	class.Methods.alias("toString", builtin("toString", givesString, func(r *Realm, this Value, _ Args) Value {
		text := func(key string) string { return r.ToString(r.Get(this, key)) }
		return r.Concat(r.Concat(text("name")+" [", text("code")+"]: "), text("message"))
	}))
}

func (r *Realm) withholdMessage(thrown Value) {
	e := thrown.(*Object)
	e.Hide(r, withheldKey, r.errorText(e))
	e.traits.hidden.remove(r, "message")
}

// WithheldMessage gives the text of a failed assertion whose message a script cannot read, or "".
func WithheldMessage(thrown Value) string {
	e, ok := thrown.(*Object)
	if !ok {
		return ""
	}
	if _, replaced := e.member("message"); replaced {
		return ""
	}
	v, _ := e.member(withheldKey)
	text, _ := v.(string)
	return text
}
