package checks

import (
	"fmt"
	"testing"
	"time"
)

func TestALoopIsTooManyRepeatsOfOneThingInAWindow(t *testing.T) {
	loops := func(every time.Duration, busyChildren int) bool {
		w := NewWindow()
		for i := range 1000 {
			at := time.Duration(i) * every
			if i < busyChildren {
				w.add(at, fmt.Sprint("child ", i))
			}
			if w.Loops(at, "parent", WritesPerWindow) > 0 {
				return true
			}
		}
		return false
	}
	if !loops(99*time.Millisecond, 0) || !loops(time.Millisecond, 10) {
		t.Error("a loop was missed")
	}
	if loops(100*time.Millisecond, 0) || loops(time.Millisecond, 1000) {
		t.Error("a steady writer, or the parent of many children, was called a loop")
	}
}
