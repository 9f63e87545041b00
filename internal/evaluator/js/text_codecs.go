package js

import (
	"slices"
	"strings"
	"unicode/utf8"
)

type (
	// The field gives each value an address of its own.
	textEncoder struct{ _ bool }
	textDecoder struct {
		encoding         string
		fatal, ignoreBOM bool
	}
)

var (
	textEncoderKind = newKind("TextEncoder")
	textDecoderKind = newKind("TextDecoder")
)

func (*textEncoder) Kind() *Kind { return textEncoderKind }
func (*textDecoder) Kind() *Kind { return textDecoderKind }

func init() {
	globalConstructor("TextEncoder", makes(instanceOf(textEncoderKind)), nil, func(*Realm, Args) Value { return &textEncoder{} })
	getter(textEncoderKind, "encoding", func(*Realm, *textEncoder) Value { return "utf-8" })
	method(textEncoderKind, "encode", gives(instanceOf(uint8ArrayKind)), func(r *Realm, _ *textEncoder, args Args) Value {
		return r.newBytes(uint8ArrayKind, r.wellFormed(r.stringOr(args.At(0), "")))
	})

	globalConstructor("TextDecoder", makes(instanceOf(textDecoderKind)), nil, constructTextDecoder)
	getter(textDecoderKind, "encoding", func(_ *Realm, d *textDecoder) Value { return d.encoding })
	getter(textDecoderKind, "fatal", func(_ *Realm, d *textDecoder) Value { return d.fatal })
	getter(textDecoderKind, "ignoreBOM", func(_ *Realm, d *textDecoder) Value { return d.ignoreBOM })
	method(textDecoderKind, "decode", givesString, func(r *Realm, d *textDecoder, args Args) Value {
		if r.flag(args.At(1), "stream") {
			panic(r.Unsupported("decode cannot read a stream; join the bytes with Buffer.concat and decode them once"))
		}
		data, ok := bytesIn(args.At(0))
		if !ok && !IsUndefined(args.At(0)) {
			panic(r.codedError("TypeError", "ERR_INVALID_ARG_TYPE", `The "list" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.`))
		}
		text := d.decode(r, data)
		if d.ignoreBOM {
			return text
		}
		return strings.TrimPrefix(text, "\ufeff")
	})
	utilModule.export("TextDecoder", "TextEncoder")
}

// flag reads one option from an object that may be absent.
func (r *Realm) flag(options Value, name string) bool {
	if IsNullish(options) {
		return false
	}
	if !IsObject(options) {
		panic(r.wrongType("options", "of type object", options))
	}
	return Truthy(r.Get(options, name))
}

func constructTextDecoder(r *Realm, args Args) Value {
	d := &textDecoder{}
	switch strings.ToLower(r.stringOr(args.At(0), "utf8")) {
	case "utf8", "utf-8":
		d.encoding = "utf-8"
	case "utf-16", "utf-16le":
		d.encoding = "utf-16le"
	case "utf-16be":
		d.encoding = "utf-16be"
	case "latin1", "iso-8859-1", "ascii", "us-ascii", "windows-1252":
		d.encoding = "windows-1252"
	default:
		panic(r.Unsupported("a TextDecoder reads only UTF-8, UTF-16 and Latin-1 here; have a tool convert the text"))
	}
	d.fatal, d.ignoreBOM = r.flag(args.At(1), "fatal"), r.flag(args.At(1), "ignoreBOM")
	return d
}

func (d *textDecoder) decode(r *Realm, data []byte) (text string) {
	r.Work(len(data) >> 3)
	var sound bool
	switch d.encoding {
	case "utf-8":
		text, sound = r.decodeUTF8(data), !d.fatal || utf8.Valid(data)
	case "windows-1252":
		if slices.ContainsFunc(data, func(c byte) bool { return 0x80 <= c && c < 0xa0 }) {
			panic(r.Unsupported(`versions of Node differ on the bytes 0x80 to 0x9f in Latin-1; Buffer.from(bytes).toString("latin1") gives them as control characters, which you can replace`))
		}
		return r.bytesToText(Seal(data), "latin1")
	default:
		units := r.newBytes(bufferKind, Seal(data[:len(data)&^1])).data
		if d.encoding == "utf-16be" {
			reverseEach(r, units, 2)
		}
		raw := r.bytesToText(Seal(units), "utf16le")
		text = r.wellFormed(raw)
		sound = text == raw && len(data)%2 == 0
		// An odd byte is a fault of its own, unless it follows the first half of a pair.
		if len(data)%2 == 1 && (len(units) == 0 || units[len(units)-1]&0xfc != 0xd8) {
			text = r.Concat(text, "\ufffd")
		}
	}
	if d.fatal && !sound {
		panic(r.codedError("TypeError", "ERR_ENCODING_INVALID_ENCODED_DATA", "The encoded data was not valid for encoding %s", d.encoding))
	}
	return text
}
