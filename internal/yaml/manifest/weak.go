package manifest

import (
	"sync"
	"sync/atomic"
	"weak"
)

// weakCache remembers a value that is large and can be made again, until the garbage collector wants the room.
type weakCache[T any] struct {
	mu    sync.Mutex
	value weak.Pointer[T]
	err   error
}

// The last text and the last tree are held by ordinary pointers. Otherwise a huge file would be read again after each
// collection, for the sake of one of its documents.
var (
	lastText atomic.Pointer[[]byte]
	lastTree atomic.Pointer[tree]
)

// get returns nil with an error, which it remembers too. last may be nil.
func (c *weakCache[T]) get(last *atomic.Pointer[T], create func() (*T, error)) (*T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value := c.value.Value()
	if value == nil && c.err == nil {
		if value, c.err = create(); c.err == nil {
			c.value = weak.Make(value)
		}
	}
	if c.err != nil {
		return nil, c.err
	}
	if last != nil {
		last.Store(value)
	}
	return value, nil
}
