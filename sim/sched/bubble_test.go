package sched_test

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/righting-harness/righting/sim/sched"
)

func TestABubbleReportsItsOwnLeaks(t *testing.T) {
	for _, c := range []struct {
		name      string
		goroutine func()
		leaks     bool
	}{
		{"one that ends", func() {}, false},
		{"one that sleeps a little longer", func() { time.Sleep(time.Minute) }, false},
		{"one that blocks", func() { <-make(chan int) }, true},
		{"one that sleeps on, after an earlier bubble leaked", func() { time.Sleep(time.Hour) }, true},
		{"one that ends, after earlier bubbles leaked", func() {}, false},
	} {
		err := sched.Bubble(t, func() { go c.goroutine() })
		leak, leaked := errors.AsType[*sched.LeakError](err)
		if leaked != c.leaks || (leaked && (len(leak.Goroutines) != 1 || !strings.Contains(err.Error(), "bubble_test.go:"))) {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}

func TestTheWatchdogFiresOnlyWithoutProgress(t *testing.T) {
	for _, c := range []struct {
		name           string
		steps, stopped bool
		want           int32
	}{{name: "stalled", want: 1}, {name: "stepping", steps: true}, {name: "stopped", stopped: true}} {
		// In a bubble, the watchdog's ticks are exact.
		withVirtual(t, 1, 100, func(h *harness) {
			var calls atomic.Int32
			stop := sched.Watch(time.Second, func(string) { calls.Add(1) })
			if c.stopped {
				stop()
			} else {
				defer stop()
			}
			for range 10 {
				time.Sleep(550 * time.Millisecond)
				if c.steps {
					h.runFor(0)
				}
			}
			if calls.Load() != c.want {
				t.Errorf("%s: it fired %d times, want %d", c.name, calls.Load(), c.want)
			}
		})
	}
}

func TestTheWatchdogNamesTheLineThatStopsTime(t *testing.T) {
	outside := make(chan string)
	go func() {
		for !slices.ContainsFunc(sched.Goroutines(), func(g sched.Goroutine) bool {
			return strings.HasPrefix(g.State, "chan receive, synctest bubble")
		}) {
			runtime.Gosched()
		}
		sched.Watch(0, func(diagnosis string) { outside <- diagnosis })
	}()
	var got string
	if err := sched.Bubble(t, func() { got = <-outside }); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(got, "bubble_test.go:") || !strings.Contains(got, "a channel that was made outside") {
		t.Errorf("got %q", got)
	}
}
