package state

import (
	"bytes"
	"context"
	"strings"
	"sync"

	"github.com/google/btree"
)

// Memory is a [KV] that lasts as long as the process. Make one with [NewMemory].
type Memory struct {
	mu    sync.RWMutex
	items *btree.BTreeG[Item]
	last  Version
}

// NewMemory returns an empty store.
func NewMemory() *Memory {
	const degree = 16
	return &Memory{items: btree.NewG(degree, func(a, b Item) bool { return a.Key < b.Key })}
}

// Get implements [KV].
func (m *Memory) Get(ctx context.Context, key string) (Item, error) {
	if err := ctx.Err(); err != nil {
		return Item{}, err
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	item, _ := m.items.Get(Item{Key: key})
	return Item{Key: key, Value: bytes.Clone(item.Value), Version: item.Version}, nil
}

// List implements [KV].
func (m *Memory) List(ctx context.Context, prefix, after string, limit int) ([]Item, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	var page []Item
	m.items.AscendGreaterOrEqual(Item{Key: max(prefix, after)}, func(item Item) bool {
		if len(page) >= limit || !strings.HasPrefix(item.Key, prefix) {
			return false
		}
		if item.Key != after {
			item.Value = bytes.Clone(item.Value)
			page = append(page, item)
		}
		return true
	})
	return page, nil
}

// Commit implements [KV].
func (m *Memory) Commit(ctx context.Context, writes ...Write) (Version, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, w := range writes {
		if !w.Compare {
			continue
		}
		if item, _ := m.items.Get(Item{Key: w.Key}); item.Version != w.Version {
			return 0, ErrConflict
		}
	}
	m.last++
	for _, w := range writes {
		switch w.Op {
		case OpPut:
			m.items.ReplaceOrInsert(Item{Key: w.Key, Value: bytes.Clone(w.Value), Version: m.last})
		case OpDelete:
			m.items.Delete(Item{Key: w.Key})
		}
	}
	return m.last, nil
}
