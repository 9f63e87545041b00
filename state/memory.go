package state

import (
	"bytes"
	"context"
	"strings"
	"sync"

	"github.com/google/btree"
)

// Memory is a [KV] that lasts as long as the process. Make one with [NewMemory].
type Memory struct{ *table }

// A table is behind a pointer because Memory is promised to be a comparable type, and a map is not.
type table struct {
	mu    sync.RWMutex
	items map[string]stored
	last  Version
	// Only a listing needs the keys in order, so one that is added or deleted waits in unsorted until then.
	sorted   *btree.BTreeG[string]
	unsorted []string
}

type stored struct {
	value   []byte
	version Version
}

// NewMemory returns an empty store.
func NewMemory() *Memory {
	const degree = 16
	return &Memory{&table{items: map[string]stored{}, sorted: btree.NewOrderedG[string](degree)}}
}

func (m *Memory) item(key string) Item {
	item := m.items[key]
	return Item{Key: key, Value: bytes.Clone(item.value), Version: item.version}
}

// Get implements [KV].
func (m *Memory) Get(ctx context.Context, key string) (Item, error) {
	if err := ctx.Err(); err != nil {
		return Item{}, err
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.item(key), nil
}

// List implements [KV].
func (m *Memory) List(ctx context.Context, prefix, after string, limit int) ([]Item, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sort()
	var page []Item
	m.sorted.AscendGreaterOrEqual(max(prefix, after), func(key string) bool {
		if len(page) >= limit || !strings.HasPrefix(key, prefix) {
			return false
		}
		if key != after {
			page = append(page, m.item(key))
		}
		return true
	})
	return page, nil
}

// sort brings the order up to date with the keys that were added or deleted.
func (m *Memory) sort() {
	for _, key := range m.unsorted {
		if m.items[key].version == Absent {
			m.sorted.Delete(key)
		} else {
			m.sorted.ReplaceOrInsert(key)
		}
	}
	m.unsorted = nil
}

// Commit implements [KV].
func (m *Memory) Commit(ctx context.Context, writes ...Write) (Version, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, w := range writes {
		if w.Compare && m.items[w.Key].version != w.Version {
			return 0, ErrConflict
		}
	}
	m.last++
	for _, w := range writes {
		count := len(m.items)
		switch w.Op {
		case OpPut:
			m.items[w.Key] = stored{bytes.Clone(w.Value), m.last}
		case OpDelete:
			delete(m.items, w.Key)
		}
		if len(m.items) != count {
			m.unsorted = append(m.unsorted, w.Key)
		}
	}
	if len(m.unsorted) > 2*len(m.items)+1000 { // keys that come and go must not pile up
		m.sort()
	}
	return m.last, nil
}
