package manifest

import "sync"

// A chaos search reads the same manifests thousands of times.
var (
	texts cache[textKey, []Object]
	paths cache[string, loaded]
)

type textKey struct {
	file string
	line int
	text string
}

// cache starts afresh when it has grown large, which only a run with many different manifests makes it do.
type cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]V
	bytes   int
}

func (c *cache[K, V]) get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok := c.entries[key]
	return value, ok
}

func (c *cache[K, V]) put(key K, value V, bytes int) {
	const maxBytes = 32 << 20
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes += bytes; c.entries == nil || c.bytes > maxBytes {
		c.entries, c.bytes = map[K]V{}, bytes
	}
	c.entries[key] = value
}

func clone(objects []Object) []Object {
	copies := make([]Object, len(objects))
	for i, object := range objects {
		copies[i] = Object{object.DeepCopy(), object.File, object.Line}
	}
	return copies
}
