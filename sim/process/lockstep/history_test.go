package lockstep

import (
	"fmt"
	"testing"
)

// live takes a life through turns of a megabyte each, and returns the last.
func live(h *History, keys ...string) *turn {
	h.trim()
	h.lives++
	at := &h.top
	for _, key := range keys {
		next := h.follow(at, []byte(key))
		if next == nil {
			next = h.add(at, []byte(key), reply{frames: make([]byte, 1<<20)})
		}
		at = next
	}
	return at
}

func TestAHistoryStaysSmallAndKeepsWhatLivesShare(t *testing.T) {
	h := &History{}
	trunk, once := live(h, "start"), live(h, "start", "once")
	twice := live(h, "start", "twice")
	live(h, "start", "twice")
	h.keep(once, &checkpoint{link: &link{socket: -1}})
	for i := range 200 {
		live(h, "start", fmt.Sprint(i))
		size := -h.top.size()
		if h.walk(func(t *turn) { size += t.size() }); size != h.size || size > recordedInAll+2<<20 {
			t.Fatalf("after %d lives it holds %d bytes, and counts %d", i, size, h.size)
		}
	}
	if live(h, "start") != trunk || live(h, "start", "twice") != twice {
		t.Error("it has forgotten what lives shared")
	}
	if live(h, "start", "once") == once || once.checkpoint != nil {
		t.Error("it has kept what one life did long ago")
	}
}

func TestTheCheckpointThatIsUsedLeastGoesFirst(t *testing.T) {
	h := &History{}
	turns := make([]*turn, mostCheckpoints+1)
	for i := range turns {
		turns[i] = &turn{used: 1}
		if i == 3 || i == 5 {
			turns[i].used = 0
		}
		h.keep(turns[i], &checkpoint{link: &link{socket: -1}})
	}
	for i, each := range turns {
		if (each.checkpoint == nil) != (i == 5) {
			t.Errorf("turn %d has the checkpoint %v", i, each.checkpoint)
		}
	}
}
