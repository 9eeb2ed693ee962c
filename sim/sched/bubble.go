package sched

import (
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// drainTime lets sleepers finish after a run: time stops when a bubble's main function returns.
const drainTime = 5 * time.Minute

// LeakError reports goroutines that outlived a bubble. The run itself is complete.
type LeakError struct{ Goroutines []Goroutine }

func (e *LeakError) Error() string {
	return fmt.Sprintf("%d goroutines outlived the run, such as %v", len(e.Goroutines), e.Goroutines[:min(3, len(e.Goroutines))])
}

// oneAtATime serialises bubbles, because the random sources that they seed are process-wide.
var oneAtATime sync.Mutex

var dropErrorRateLimit = sync.OnceFunc(func() {
	// The second handler remembers a real timestamp, and would sleep from the bubble's year 2000 until then.
	utilruntime.ErrorHandlers = utilruntime.ErrorHandlers[:1]
})

// Bubble runs f on a virtual clock. Outside "go test", t is nil. f must stop what it starts, and must not panic.
func Bubble(t *testing.T, f func()) (err error) {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	if t == nil {
		t = borrowedT()
	}
	dropErrorRateLimit()
	defer captureRandomness()()
	defer func() {
		r := recover()
		if r == nil {
			return
		}
		if !strings.Contains(fmt.Sprint(r), "deadlock") {
			panic(r)
		}
		err = &LeakError{Goroutines: goroutinesInBubble()}
	}()
	synctest.Test(t, func(*testing.T) {
		f()
		time.Sleep(drainTime)
	})
	return nil
}

// borrowedT gets an ordinary binary the *testing.T that synctest demands, from a test that never ends.
var borrowedT = sync.OnceValue(func() *testing.T {
	if !flag.Parsed() {
		_ = flag.CommandLine.Parse(nil) // keeps package testing away from os.Args
	}
	lent := make(chan *testing.T)
	matchAll := func(_, _ string) (bool, error) { return true, nil }
	go testing.Main(matchAll, []testing.InternalTest{{Name: "righting", F: func(t *testing.T) {
		lent <- t
		select {}
	}}}, nil, nil)
	return <-lent
})
