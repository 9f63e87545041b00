package js

import (
	"crypto/hmac"
	"slices"
	"strings"
)

// Of Web Crypto there are digests and HMAC.

// A cryptoKey is an HMAC key. It never changes.
type cryptoKey struct {
	hash, secret string
	usages       []string
	extractable  bool
}

var cryptoKeyKind = newKind("CryptoKey")

func (*cryptoKey) Kind() *Kind { return cryptoKeyKind }

func newSubtle() *Object {
	subtle := newPartial("crypto.subtle")
	promising := func(name string, value *Result, call func(r *Realm, args Args) Value) {
		subtle.static(name, gives(promiseOf(value)), func(r *Realm, args Args) Value {
			done := hold(r, r.NewPromise())
			r.Settle(done, r.Attempt(func() Value { return call(r, args) }))
			return done
		})
	}
	promising("digest", instanceOf(arrayBufferKind), func(r *Realm, args Args) Value {
		data := r.subtleBytes("digest", "2nd", args.At(1))
		return r.newBytes(uint8ArrayKind, Seal(r.sum(r.absorb(r.algorithm(r.subtleHash(args.At(0)))(), data)))).buffer
	})
	promising("importKey", instanceOf(cryptoKeyKind), importKey)
	promising("sign", instanceOf(arrayBufferKind), func(r *Realm, args Args) Value {
		return r.newBytes(uint8ArrayKind, Seal(r.signature("sign", args, r.subtleBytes("sign", "3rd", args.At(2))))).buffer
	})
	promising("verify", aBoolean, func(r *Realm, args Args) Value {
		claimed, data := r.subtleBytes("verify", "3rd", args.At(2)), r.subtleBytes("verify", "4th", args.At(3))
		return hmac.Equal(claimed, r.signature("verify", args, data))
	})
	getter(cryptoKeyKind, "type", func(*Realm, *cryptoKey) Value { return "secret" })
	getter(cryptoKeyKind, "extractable", func(_ *Realm, k *cryptoKey) Value { return k.extractable })
	for _, name := range []string{"algorithm", "usages"} {
		getter(cryptoKeyKind, name, func(r *Realm, _ *cryptoKey) Value {
			panic(r.Unsupported("a key does not tell its %s here; keep what you gave to importKey", name))
		})
	}
	return subtle
}

func (r *Realm) subtleBytes(method, place string, v Value) []byte {
	data, ok := bytesIn(v)
	if !ok {
		panic(r.codedError("TypeError", "ERR_INVALID_ARG_TYPE",
			"Failed to execute '%s' on 'SubtleCrypto': %s argument is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.", method, place))
	}
	return data
}

// algorithmName reads an algorithm that is given as its name, or as an object with one.
func (r *Realm) algorithmName(v Value) string {
	if IsObject(v) {
		v = r.Get(v, "name")
	}
	if IsUndefined(v) {
		panic(r.codedError("TypeError", "ERR_MISSING_OPTION", "Failed to normalize algorithm: a name is required."))
	}
	return strings.ToUpper(r.ToKey(v))
}

func (r *Realm) subtleHash(v Value) string {
	name := r.algorithmName(v)
	if !slices.Contains([]string{"SHA-1", "SHA-256", "SHA-384", "SHA-512"}, name) {
		panic(r.Errorf("NotSupportedError", "Unrecognized algorithm name"))
	}
	return name
}

func importKey(r *Realm, args Args) Value {
	algorithm := args.At(2)
	usages, isList := args.At(4).(*Array)
	if args.At(0) != "raw" || !isList || !IsObject(algorithm) || r.algorithmName(algorithm) != "HMAC" || !IsUndefined(r.Get(algorithm, "length")) {
		panic(r.Unsupported(`only an HMAC key can be imported, as in importKey("raw", bytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign"])`))
	}
	secret := r.subtleBytes("importKey", "2nd", args[1])
	key := &cryptoKey{hash: r.subtleHash(r.Get(algorithm, "hash")), extractable: Truthy(args[3])}
	r.each(usages, func(usage Value) {
		if usage != "sign" && usage != "verify" {
			panic(r.Unsupported(`an HMAC key serves only to "sign" and to "verify"`))
		}
		if !slices.Contains(key.usages, usage.(string)) {
			key.usages = append(key.usages, usage.(string))
		}
	})
	if len(secret) == 0 {
		panic(r.Errorf("DataError", "Zero-length key is not supported"))
	}
	if key.usages == nil {
		panic(r.Unsupported(`an HMAC key needs a usage, "sign" or "verify"`))
	}
	r.Alloc(sizeOf[cryptoKey]() + len(secret))
	key.secret = string(secret)
	return key
}

// signature gives the HMAC of data, for the algorithm and the key that args starts with.
func (r *Realm) signature(usage string, args Args, data []byte) []byte {
	key, ok := args.At(1).(*cryptoKey)
	if !ok {
		panic(r.codedError("TypeError", "ERR_INVALID_ARG_TYPE", "Failed to execute '%s' on 'SubtleCrypto': 2nd argument is not of type CryptoKey.", usage))
	}
	if r.algorithmName(args[0]) != "HMAC" {
		panic(r.Unsupported(`crypto.subtle.%s takes only "HMAC" here`, usage))
	}
	if !slices.Contains(key.usages, usage) {
		panic(r.Errorf("InvalidAccessError", "Unable to use this key to %s", usage))
	}
	return r.sum(r.absorb(r.newHmac(key.hash, viewBytes(key.secret)), data))
}
