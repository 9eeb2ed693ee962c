package server

import (
	"crypto/sha256"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	"github.com/righting-harness/righting/sim/sched"
)

// These count bytes of JSON. An object takes several times as much memory.
const (
	// The second holds where it is more, or each run of a large scenario would push out what the next needs.
	rememberedInAll, rememberedForAnObject = 6 << 20, 16 << 10
	largestRemembered                      = 64 << 10
)

// writeInputs are all that the outcome of a repeatable write depends on.
type writeInputs struct {
	form store.Form
	// second is 0 if content has only the order of the moments.
	second  int64
	content [sha256.Size]byte
	// repeats counts the cluster's earlier creations with this content.
	repeats uint64
}

// outcome is what a successful write gave.
type outcome struct {
	pattern  *store.Record
	moments  store.Moments
	warnings []string
	creation
	size int
}

// creation is what else must be as it was for a new object to be the same.
type creation struct {
	uid types.UID
	// prefix is set if its name was generated.
	prefix string
	// account is a pod's service account, and fromAccount what admission took from that.
	account, fromAccount string
}

// at returns what the write gives with other moments in the same order.
func (o *outcome) at(moments store.Moments) *store.Record {
	return o.pattern.Instance(store.Shift{From: o.moments, To: moments})
}

// memory holds the outcomes that were last used.
type memory struct {
	mu       sync.Mutex
	outcomes *lru.Cache
	size     int
	// objects is the most that a cluster has had.
	objects int
}

var writes = func() *memory {
	m := &memory{}
	m.outcomes = lru.NewWithEvictionFunc(0, func(_ lru.Key, gone any) { m.size -= gone.(*outcome).size })
	return m
}()

func (m *memory) get(key writeInputs) *outcome {
	if !sched.Shortcuts() {
		return nil
	}
	known, _ := m.outcomes.Get(key)
	o, _ := known.(*outcome)
	return o
}

func (m *memory) add(key writeInputs, o *outcome, objects int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.outcomes.Remove(key)
	m.outcomes.Add(key, o)
	m.objects = max(m.objects, objects)
	for m.size += o.size; m.size > max(rememberedInAll, m.objects*rememberedForAnObject); {
		m.outcomes.RemoveOldest()
	}
}
