package state

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/callplan/callplan/internal/text/jsontree"
)

// A Shape is what was learned from the answers of a tool whose output schema is missing, vague or open. It holds types and
// the names of fields, and no value.
type Shape struct {
	// Owner is that of the runs that it was learned from, since even the name of a field may be private.
	Owner  string `json:"owner,omitempty"`
	Tool   string `json:"tool"`
	Server string `json:"server,omitempty"`
	// ServerID and Definition are the tool's ServerID and Digest. If either changes, learning starts afresh.
	ServerID   string `json:"serverId,omitempty"`
	Definition string `json:"definition"`
	// Schema is a JSON Schema that covers the answers that were seen. Updated is when it last grew.
	Schema  json.RawMessage `json:"schema"`
	Updated time.Time       `json:"updated"`
}

const (
	shapePrefix = "shape/"
	// maxDefinitions is for how many servers and definitions of one tool's name the store keeps a shape.
	maxDefinitions = 8
)

// shapesOf gives the prefix of the keys of an owner's shapes.
func shapesOf(owner string) string { return hashedPrefix(shapePrefix, owner) }

func (s *Shape) prefix() string { return hashedPrefix(shapesOf(s.Owner), s.Tool) }

func (s *Shape) key() string {
	return strings.TrimSuffix(hashedPrefix(s.prefix(), s.Definition+s.ServerID), "/")
}

// decodeShape gives the zero Shape for one that is absent or damaged. That can be learned again.
func decodeShape(item Item) (shape Shape) {
	if item.Version == Absent || json.Unmarshal(item.Value, &shape) != nil {
		return Shape{}
	}
	return shape
}

// ShapeReader gives a function that reads the schema that is stored for the Owner, Tool, ServerID and Definition
// of id, or nil. It is safe for concurrent use. Until the schema is stored anew it gives the same bytes, which
// the caller must not change.
func (s *Store) ShapeReader(id Shape) func(context.Context) (json.RawMessage, error) {
	var last atomic.Pointer[Item]
	key := id.key()
	return func(ctx context.Context) (json.RawMessage, error) {
		item, err := s.kv.Get(ctx, key)
		if err != nil {
			return nil, fmt.Errorf("reading the shape of %s: %w", id.Tool, err)
		}
		known := last.Load()
		if known == nil || known.Version != item.Version {
			known = &Item{Value: decodeShape(item).Schema, Version: item.Version}
			last.Store(known)
		}
		return known.Value, nil
	}
}

// WidenShape replaces the schema that is stored for id with what widen makes of it, unless that is nil.
// widen is given nil if there is none, and is called again if another writer gets in first.
func (s *Store) WidenShape(ctx context.Context, id Shape, widen func(json.RawMessage) json.RawMessage) error {
	for {
		if err := s.widenShape(ctx, id, widen); err == nil {
			return nil
		} else if !errors.Is(err, ErrConflict) || ctx.Err() != nil {
			return fmt.Errorf("storing the shape of %s: %w", id.Tool, err)
		}
	}
}

func (s *Store) widenShape(ctx context.Context, shape Shape, widen func(json.RawMessage) json.RawMessage) error {
	item, err := s.kv.Get(ctx, shape.key())
	if err != nil {
		return err
	}
	if shape.Schema, shape.Updated = widen(decodeShape(item).Schema), time.Now().UTC(); shape.Schema == nil {
		return nil
	}
	value, err := jsontree.Encode(&shape)
	if err != nil {
		return err
	}
	writes := []Write{Put(shape.key(), value).If(item.Version)}
	if item.Version == Absent {
		others, err := s.kv.List(ctx, shape.prefix(), "", 2*maxDefinitions)
		if err != nil {
			return err
		}
		others = slices.DeleteFunc(others, func(other Item) bool { return other.Key == writes[0].Key })
		slices.SortFunc(others, func(a, b Item) int { return decodeShape(b).Updated.Compare(decodeShape(a).Updated) })
		for _, old := range others[min(len(others), maxDefinitions-1):] {
			writes = append(writes, Delete(old.Key))
		}
	}
	_, err = s.kv.Commit(ctx, writes...)
	return err
}

// Shapes lists what has been learned, in no useful order. An error ends the listing.
func (s *Store) Shapes(ctx context.Context) iter.Seq2[Shape, error] {
	return func(yield func(Shape, error) bool) {
		for item, err := range s.scan(ctx, shapePrefix, "") {
			if shape := decodeShape(item); (err != nil || shape.Tool != "") && !yield(shape, err) {
				return
			}
		}
	}
}

// ForgetShape deletes the shape that is stored for id, if there is one.
func (s *Store) ForgetShape(ctx context.Context, id Shape) error {
	if _, err := s.kv.Commit(ctx, Delete(id.key())); err != nil {
		return fmt.Errorf("deleting the shape of %s: %w", id.Tool, err)
	}
	return nil
}

// forgetShapes deletes the shapes under a prefix that are old.
func (s *Store) forgetShapes(ctx context.Context, prefix string, isOld func(Shape) bool) error {
	for item, err := range s.scan(ctx, prefix, "") {
		if err == nil && isOld(decodeShape(item)) {
			_, err = s.kv.Commit(ctx, Delete(item.Key))
		}
		if err != nil {
			return fmt.Errorf("deleting learned shapes: %w", err)
		}
	}
	return nil
}
