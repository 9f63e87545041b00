package js

// A Buffer or a Uint8Array that spans its buffer is written as its bytes, which every version can
// read. The other forms are for what shares a buffer.

func (w *snapshotWriter) view(v *View) {
	_, written := w.numbers[v.buffer]
	if written || w.owners[v.buffer] != nil || v.element != uint8Type || len(v.data) < len(v.buffer.data) {
		w.tagged("view", v.kind.Name, v.buffer, Int(v.offset), Int(len(v.data)))
		return
	}
	if w.owners == nil {
		w.owners = map[*ArrayBuffer]*View{}
	}
	w.owners[v.buffer] = v
	w.bytes(v.kind.Name, v.data)
}

func (w *snapshotWriter) arrayBuffer(b *ArrayBuffer) {
	if owner := w.owners[b]; owner != nil {
		w.tagged("bufferOf", owner)
	} else {
		w.bytes("ArrayBuffer", b.data)
	}
}

func (w *snapshotWriter) bytes(tag string, data []byte) {
	if w.fits(len(data)) {
		w.tagged(tag, w.r.bytesToText(Seal(data), "base64"))
	}
}

func (o *operands) bytes(kind *Kind) *View {
	return o.r.newBytes(kind, o.r.textToBytes(operand[string](o), "base64"))
}

// nested takes the next operand, which must stand for a T.
func nested[T any](o *operands) T {
	v, ok := o.value(o.rest.At(0)).(T)
	o.check(ok)
	o.rest = o.rest.From(1)
	return v
}

func (o *operands) view() Value {
	// It has its number before its buffer does.
	number, name := len(o.objects), operand[string](o)
	o.remember(nil)
	kind, element := dataViewKind, (*elementType)(nil)
	if name == bufferKind.Name {
		kind, element = bufferKind, uint8Type
	}
	for _, t := range elementTypes {
		if name == t.kind.Name {
			kind, element = t.kind, t
		}
	}
	b, offset, size := nested[*ArrayBuffer](o), operand[float64](o), operand[float64](o)
	o.check(kind.Name == name && offset >= 0 && size >= 0 && offset+size <= float64(len(b.data)) && (element == nil || int(size)%element.size == 0))
	o.objects[number] = b.view(o.r, kind, element, int(offset), int(size))
	return o.objects[number]
}
