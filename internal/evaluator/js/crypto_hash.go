package js

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"hash"
	"strings"
)

// A hasher is a Hash or an Hmac of node:crypto.
type hasher struct {
	kind  *Kind
	state hash.Hash
	// finished is set by digest. Like an iterator's position, it is exempt from [Realm.Touch].
	finished bool
	Stamp
}

// hasherSize covers the state of any algorithm, twice for an Hmac.
const hasherSize = 1024

var hashKind, hmacKind = newKind("Hash"), newKind("Hmac")

func (h *hasher) Kind() *Kind { return h.kind }

func (r *Realm) newHasher(kind *Kind, state hash.Hash) *hasher {
	r.Alloc(hasherSize)
	return &hasher{kind: kind, state: state, Stamp: r.Stamp()}
}

// algorithm gives the hash function that Node has under that name.
func (r *Realm) algorithm(name string) func() hash.Hash {
	switch strings.ToLower(name) {
	case "md5":
		return md5.New
	case "sha1", "sha-1", "rsa-sha1":
		return sha1.New
	case "sha224", "sha-224":
		return sha256.New224
	case "sha256", "sha-256", "rsa-sha256":
		return sha256.New
	case "sha384", "sha-384":
		return sha512.New384
	case "sha512", "sha-512":
		return sha512.New
	case "sha512-256":
		return sha512.New512_256
	case "sha3-224":
		return func() hash.Hash { return sha3.New224() }
	case "sha3-256":
		return func() hash.Hash { return sha3.New256() }
	case "sha3-384":
		return func() hash.Hash { return sha3.New384() }
	case "sha3-512":
		return func() hash.Hash { return sha3.New512() }
	}
	panic(r.Unsupported("the hash %s is not supported; only MD5, SHA-1, SHA-2 and SHA-3 are, and another hash gives other digests", r.Brief(name)))
}

func addHashes() {
	aDigest := oneOf(aString, instanceOf(bufferKind))
	nodeCrypto.static("createHash", gives(instanceOf(hashKind)), func(r *Realm, args Args) Value {
		if !IsUndefined(args.At(1)) {
			panic(r.Unsupported("createHash takes no options here, and has no hash with an outputLength, such as SHAKE; leave them out for any other"))
		}
		return r.newHasher(hashKind, r.algorithm(r.stringArgument("algorithm", args.At(0)))())
	})
	nodeCrypto.static("createHmac", gives(instanceOf(hmacKind)), createHmac)
	nodeCrypto.static("hash", gives(aDigest), hashOnce)
	nodeCrypto.static("pbkdf2Sync", gives(instanceOf(bufferKind)), func(r *Realm, args Args) Value {
		password, salt := r.hashInput(args.At(0), Undefined), r.hashInput(args.At(1), Undefined)
		rounds, size := r.integerArgument("iterations", args.At(2), 1, 1<<31-1, "&&"), r.integerArgument("keylen", args.At(3), 1, 1<<20, "&&")
		algorithm := r.algorithm(r.stringArgument("digest", args.At(4)))
		r.Work((8*rounds + len(salt)>>3) * (1 + size/16))
		r.Work(len(password) >> 3)
		key, err := pbkdf2.Key(algorithm, string(password), salt, rounds, size)
		if err != nil {
			panic(r.Unsupported("pbkdf2Sync failed: %v", err))
		}
		return r.newBytes(bufferKind, Seal(key))
	})
	for _, kind := range []*Kind{hashKind, hmacKind} {
		mutator(kind, "update", gives(theSubject), func(r *Realm, h *hasher, args Args) Value {
			h.mustBeOpen(r)
			data := r.hashInput(args.At(0), args.At(1))
			r.Touch(h.Stamp)
			r.absorb(h.state, data)
			return h
		})
		method(kind, "digest", gives(aDigest), func(r *Realm, h *hasher, args Args) Value {
			var sum []byte
			if !h.finished || h.kind == hashKind { // A finished Hmac gives no bytes.
				h.mustBeOpen(r)
				sum, h.finished = r.sum(h.state), true
			}
			return r.encodeDigest(sum, knownEncoding(r.ToString(args.At(0))))
		})
	}
	method(hashKind, "copy", gives(instanceOf(hashKind)), func(r *Realm, h *hasher, _ Args) Value {
		h.mustBeOpen(r)
		if state, ok := h.state.(hash.Cloner); ok {
			if clone, err := state.Clone(); err == nil {
				return r.newHasher(h.kind, clone)
			}
		}
		panic(r.Unsupported("this hash cannot be copied; make a second one"))
	})
}

func (h *hasher) mustBeOpen(r *Realm) {
	if h.finished {
		panic(r.codedError("Error", "ERR_CRYPTO_HASH_FINALIZED", "Digest already called"))
	}
}

// hashInput gives the bytes of a view, or of a text in an encoding.
func (r *Realm) hashInput(v, encoding Value) []byte {
	if view, ok := v.(*View); ok {
		return view.data
	}
	text, ok := v.(string)
	if !ok {
		// A tool's text that spells JSON stands for that text, as it does in JSON.parse.
		if text, ok = r.SourceText(v); !ok {
			panic(r.wrongType("data", "of type string or an instance of Buffer, TypedArray, or DataView", v))
		}
	}
	name, _ := encoding.(string)
	known := knownEncoding(name)
	if known == "hex" && r.Length(text)%2 == 1 {
		panic(r.codedError("TypeError", "ERR_INVALID_ARG_VALUE", "The argument 'encoding' is invalid for data of length %d. Received '%s'", r.Length(text), name))
	}
	return viewBytes(r.textToBytes(text, r.encodingOr(known)))
}

// absorb hashes data a piece at a time, so that a bound or a cancellation can stop it.
func (r *Realm) absorb(state hash.Hash, data []byte) hash.Hash {
	for len(data) > 0 {
		piece := data[:min(len(data), 1<<16)]
		r.Work(len(piece) >> 3)
		state.Write(piece)
		data = data[len(piece):]
	}
	return state
}

func (r *Realm) sum(state hash.Hash) []byte {
	r.Work(64)
	return state.Sum(nil)
}

// encodeDigest gives a text, or a Buffer if there is no encoding.
func (r *Realm) encodeDigest(sum []byte, encoding string) Value {
	if encoding == "" {
		return r.newBytes(bufferKind, Seal(sum))
	}
	return r.bytesToText(Seal(sum), encoding)
}

func createHmac(r *Realm, args Args) Value {
	name := r.stringArgument("hmac", args.At(0))
	if !IsUndefined(args.At(2)) {
		panic(r.Unsupported("createHmac takes no options here; pass the key as Buffer.from(key, encoding)"))
	}
	key, ok := bytesIn(args.At(1))
	if text, isText := args.At(1).(string); isText {
		key = viewBytes(r.wellFormed(text))
	} else if !ok {
		panic(r.wrongType("key", "of type string or an instance of ArrayBuffer, Buffer, TypedArray, DataView, KeyObject, or CryptoKey", args.At(1)))
	}
	return r.newHasher(hmacKind, r.newHmac(name, key))
}

func (r *Realm) newHmac(algorithm string, key []byte) hash.Hash {
	r.Work(64 + len(key)>>3)
	return hmac.New(r.algorithm(algorithm), key)
}

func hashOnce(r *Realm, args Args) Value {
	algorithm := r.algorithm(r.stringArgument("algorithm", args.At(0)))
	sum, name := r.sum(r.absorb(algorithm(), r.hashInput(args.At(1), Undefined))), "hex"
	if !IsUndefined(args.At(2)) {
		name = r.stringArgument("outputEncoding", args[2])
	}
	if knownEncoding(name) == "" && !strings.EqualFold(name, "buffer") {
		panic(r.codedError("TypeError", "ERR_INVALID_ARG_VALUE", "The argument 'outputEncoding' is invalid. Received '%.100s'", name))
	}
	return r.encodeDigest(sum, knownEncoding(name))
}
