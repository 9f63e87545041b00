package state

import (
	"context"
	"errors"
)

// KV is all that a store must provide. Package storetest checks an implementation.
//
// Its methods are called from many goroutines, and from many processes if the store is shared.
// Each sees every Commit that returned before it began. A key is non-empty UTF-8 without NUL, of
// at most 1,024 bytes, and a value is any bytes. A store keeps no slice that it was given, and
// the caller owns those that it gets back.
type KV interface {
	// Get returns the key's item. For a missing key, the item's Version is [Absent] and the error
	// is nil.
	Get(ctx context.Context, key string) (Item, error)

	// List returns the first limit items whose key starts with prefix and sorts after the key
	// after, in byte order. An empty after starts at the beginning. Fewer than limit items means
	// that there are no more. The limit is positive.
	List(ctx context.Context, prefix, after string, limit int) ([]Item, error)

	// Commit applies all of the writes or none, and returns once they would survive a crash. The
	// writes name different keys. Every key that it puts gets the returned version.
	//
	// If a comparison fails, the error is [ErrConflict] and nothing was applied. After any other
	// error the writes may or may not have been applied.
	Commit(ctx context.Context, writes ...Write) (Version, error)
}

// ErrConflict is the error of a [KV.Commit] in which a key did not have the expected version.
var ErrConflict = errors.New("the stored version has changed")

// A Version tells one write of a key from every other. It is positive, and a key never has the
// same one twice, even if it is deleted in between. A counter for the whole store will do,
// and so will a large random number.
type Version int64

// Absent is the version of a key that does not exist.
const Absent Version = 0

// An Item is a key as stored.
type Item struct {
	Key     string
	Value   []byte
	Version Version
}

// An Op is what a [Write] does to its key.
type Op uint8

// The operations. Deleting a missing key is not an error.
const (
	OpPut Op = iota
	OpDelete
	// OpCheck changes nothing. It makes a commit depend on a key that it does not write.
	OpCheck
)

// A Write is one part of a commit. Build it with [Put], [Delete] or [Check].
type Write struct {
	Op    Op
	Key   string
	Value []byte
	// Compare makes the whole commit fail unless the key's version is Version.
	Compare bool
	Version Version
}

// Put sets a key's value.
func Put(key string, value []byte) Write { return Write{Op: OpPut, Key: key, Value: value} }

// Delete removes a key.
func Delete(key string) Write { return Write{Op: OpDelete, Key: key} }

// Check requires a key to have the version, and leaves it as it is.
func Check(key string, version Version) Write { return Write{Op: OpCheck, Key: key}.If(version) }

// If returns the write with the condition that its key has the version, which may be [Absent].
func (w Write) If(version Version) Write {
	w.Compare, w.Version = true, version
	return w
}
