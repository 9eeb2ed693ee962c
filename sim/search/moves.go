package search

import (
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

// FollowMoves hashes each pair of successive requests by one actor, and returns the way to list the hashes. By them
// a search tells that a run did something new.
func FollowMoves(w *world.World) (moves func() []uint32) {
	var mu sync.Mutex
	seen, last := map[uint32]bool{}, map[string]string{}
	w.Observers = append(w.Observers, func(o wire.Observation) {
		if o.Role != trace.Controller || o.Kind == "Lease" {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		move := o.Verb + o.Kind + o.Subresource + strconv.Itoa(o.Status)
		seen[crc32.ChecksumIEEE([]byte(o.Actor+last[o.Actor]+move))], last[o.Actor] = true, move
	})
	return func() []uint32 {
		mu.Lock()
		defer mu.Unlock()
		return slices.Sorted(maps.Keys(seen))
	}
}

// FollowWrites returns the way to list the sorts of write that controllers have made. By them a search tells that a
// recovery did what no clean run does.
func FollowWrites(w *world.World) (writes func() []plan.Write) {
	const most = 256
	var mu sync.Mutex
	var all []plan.Write
	w.Observers = append(w.Observers, func(o wire.Observation) {
		if o.Role != trace.Controller || o.Kind == "Lease" || !o.IsWrite() || !o.Landed {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		if write := plan.WriteOf(o.Event); len(all) < most && !slices.Contains(all, write) {
			all = append(all, write)
		}
	})
	return func() []plan.Write {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(all)
	}
}
