package runner_test

import (
	"net/http"
	"os"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
)

var twoDatabases = apply + "And I apply:" + block(`{apiVersion: db.test/v1, kind: Database, metadata: {name: second}}`)

// The watchdog's caller would end the process. These tests free the culprit in its place.
func TestCodeThatStallsVirtualTimeIsNamed(t *testing.T) {
	var mu sync.Mutex
	var freed atomic.Bool
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reader.Close() }()
	outside := make(chan struct{})
	for want, c := range map[string]struct {
		// reconciles is how many it takes to stall.
		reconciles  int32
		stall, free func()
	}{
		"waits for a mutex": {2, func() { mu.Lock(); time.Sleep(time.Second) }, mu.Unlock},
		"spins without blocking": {1, func() {
			for !freed.Load() {
			}
		}, func() { freed.Store(true) }},
		"does real I/O":      {1, func() { _, _ = reader.Read(make([]byte, 1)) }, func() { _ = writer.Close() }},
		"waits on a channel": {1, func() { <-outside }, func() { close(outside) }},
	} {
		t.Run(want, func(t *testing.T) {
			var entered atomic.Int32
			stalls := func(*round) error { entered.Add(1); c.stall(); return nil }
			harness, job, _ := trial{habit: stalls, steps: running + twoDatabases + "And I wait 2s"}.prepare(t)
			diagnoses := make(chan string, 1)
			harness.Patience = 300 * time.Millisecond
			harness.Stalled = func(diagnosis string) {
				if entered.Load() < c.reconciles {
					sched.Watch(harness.Patience, harness.Stalled) // so little patience also runs out in a slow start
					return
				}
				diagnoses <- diagnosis
				c.free()
			}
			harness.Run(t.Context(), job)
			if got := <-diagnoses; !regexp.MustCompile(`stall_test\.go:\d+ ` + want).MatchString(got) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestSerialModeLetsAMutexBeHeldAcrossCalls(t *testing.T) {
	var mu sync.Mutex
	locks := func(r *round) error {
		if !mu.TryLock() {
			panic("contended")
		}
		defer mu.Unlock()
		time.Sleep(time.Second)
		return tend(r)
	}
	const serial, both = "And \"db\" reconciles one object at a time\n", `Then within 1m every Database has status.phase "Ready"`
	trials{
		"without it": {habit: locks, steps: running + twoDatabases + both, check: result.CheckPanic, says: "contended"},
		"through errors and a kill": {habit: locks, steps: running + serial + `And the next 3 creates of ConfigMap by "db" fail with 500
			And "db" is killed after its next update of Database` + twoDatabases + both},
	}.run(t)
}

func TestARealHTTPCallIsRefusedAndNamed(t *testing.T) {
	trial{
		habit: func(*round) error {
			_, err := http.Get("http://outside.invalid/") //nolint:bodyclose,noctx // it is never sent
			return err
		},
		steps: running + apply + ready, check: result.CheckUnmodelled, says: "stall_test.go:",
	}.run(t)
}
