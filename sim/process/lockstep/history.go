package lockstep

import (
	"bytes"
	"maps"
	"slices"
	"sync"
)

// These bound a History. The first two count bytes of messages and replies.
const (
	recordedInAll, recordedOfALife = 24 << 20, 4 << 20
	mostCheckpoints                = 24
)

// History spares the runs of a search the turns that they share. A program's replies follow from how it was started and
// what it has been sent, so a life that repeats an earlier one needs no process until the two part. It then gets a copy of
// one that has come that far, or nearly. The zero History is ready for use, by one run at a time.
type History struct {
	mu    sync.Mutex
	guard *guard
	// top is followed by the first turns, whose keys are of how their programs start.
	top turn
	// checkpointed are the turns that have one, the newest first.
	checkpointed []*turn
	// lives counts those that have begun, and so is a clock.
	lives, size int
	// misled is set once a program has not repeated itself, and told once Misled has said so.
	misled, told bool
}

// turn is one that a program has taken. The turns of all lives make a tree.
type turn struct {
	before *turn
	key    []byte
	reply  reply
	after  []*turn
	// checkpoint, if set, is the program at the end of the turn.
	checkpoint *checkpoint
	// used is when a life last took it, and shared says that more than one has.
	used   int
	shared bool
}

func (t *turn) size() int {
	const overhead = 200
	return overhead + len(t.key) + len(t.reply.frames) + len(t.reply.printed)
}

// next returns the turn that follows under a key, or nil.
func (t *turn) next(key []byte) *turn {
	for _, next := range t.after {
		if bytes.Equal(next.key, key) {
			return next
		}
	}
	return nil
}

// follow is next for a life that takes that turn.
func (h *History) follow(t *turn, key []byte) *turn {
	next := t.next(key)
	if next != nil {
		next.used, next.shared = h.lives, true
	}
	return next
}

func (h *History) add(t *turn, key []byte, r reply) *turn {
	next := &turn{before: t, key: bytes.Clone(key), reply: reply{r.next, bytes.Clone(r.frames), bytes.Clone(r.printed)}, used: h.lives}
	t.after, h.size = append(t.after, next), h.size+next.size()
	return next
}

// keep gives a turn a checkpoint, if need be at the cost of the one that has gone unused for longest.
func (h *History) keep(t *turn, c *checkpoint) {
	if len(h.checkpointed) == mostCheckpoints {
		// Of those that one life used, the latest serves the fewest others, and it comes first.
		oldest := slices.MinFunc(h.checkpointed, func(a, b *turn) int { return a.used - b.used })
		h.dropCheckpoints(func(t *turn) bool { return t == oldest })
	}
	t.checkpoint, h.checkpointed = c, slices.Insert(h.checkpointed, 0, t)
}

func (h *History) dropCheckpoints(unwanted func(*turn) bool) {
	h.checkpointed = slices.DeleteFunc(h.checkpointed, func(t *turn) bool {
		if !unwanted(t) {
			return false
		}
		_ = t.checkpoint.end() // it is killed
		t.checkpoint = nil
		return true
	})
}

// trim forgets the turns that have gone unused for longest. One that lives have shared is kept for longer.
func (h *History) trim() {
	const favour = 32
	if h.size <= recordedInAll {
		return
	}
	age := func(t *turn) int {
		if t.shared {
			return h.lives - t.used
		}
		return favour * (h.lives - t.used)
	}
	sizes := map[int]int{}
	h.walk(func(t *turn) {
		if t != &h.top {
			sizes[age(t)] += t.size()
		}
	})
	oldestKept := -1
	h.size = 0
	for _, each := range slices.Sorted(maps.Keys(sizes)) {
		if h.size+sizes[each] > recordedInAll*3/4 {
			break
		}
		h.size, oldestKept = h.size+sizes[each], each
	}
	// No turn is younger than the one before it.
	stale := func(t *turn) bool { return age(t) > oldestKept }
	h.walk(func(t *turn) { t.after = slices.DeleteFunc(t.after, stale) })
	h.dropCheckpoints(stale)
}

func (h *History) walk(visit func(*turn)) {
	for left := []*turn{&h.top}; len(left) > 0; {
		t := left[len(left)-1]
		visit(t)
		left = append(left[:len(left)-1], t.after...)
	}
}

// Misled reports, once, that a program did not repeat itself, so that the last run is void. No later run uses the History.
func (h *History) Misled() bool {
	if h == nil {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.misled || h.told {
		return false
	}
	h.told, h.top = true, turn{}
	h.dropCheckpoints(func(*turn) bool { return true })
	return true
}

// Close ends its processes.
func (h *History) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.dropCheckpoints(func(*turn) bool { return true }); h.guard != nil {
		h.guard.release()
		h.guard = nil
	}
}
