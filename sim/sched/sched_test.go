package sched_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/righting-harness/righting/sim/sched"
)

// onEachScheduler runs even the real one in a bubble, where its timers are exact.
func onEachScheduler(t *testing.T, test func(*testing.T, sched.Scheduler)) {
	t.Run("virtual", func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, sched.NewVirtual(1, 100)) }) })
	t.Run("real", func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, sched.NewReal()) }) })
}

func TestRunUntil(t *testing.T) {
	errStopped := errors.New("stopped")
	for _, c := range []struct {
		name string
		// What happens after a second.
		finish, wake, cancel bool
		wantAfter            time.Duration
		wantErr              error
	}{
		{name: "nothing happens", wantAfter: time.Minute},
		{name: "done and woken", finish: true, wake: true, wantAfter: time.Second},
		{name: "done is asked again at the deadline", finish: true, wantAfter: time.Minute},
		{name: "woken but not done", wake: true, wantAfter: time.Minute},
		{name: "cancelled and woken", cancel: true, wake: true, wantAfter: time.Second, wantErr: errStopped},
	} {
		t.Run(c.name, func(t *testing.T) {
			onEachScheduler(t, func(t *testing.T, s sched.Scheduler) {
				ctx, cancel := context.WithCancelCause(t.Context())
				defer cancel(nil)
				var done atomic.Bool
				time.AfterFunc(time.Second, func() {
					done.Store(c.finish)
					if c.cancel {
						cancel(errStopped)
					}
					if c.wake {
						s.Wake()
					}
				})
				start := time.Now()
				got, err := s.RunUntil(ctx, start.Add(time.Minute), done.Load)
				if took := time.Since(start); got != c.finish || !errors.Is(err, c.wantErr) || took != c.wantAfter {
					t.Errorf("got %v, %v after %v; want %v, %v after %v", got, err, took, c.finish, c.wantErr, c.wantAfter)
				}
			})
		})
	}
}

func TestRunUntilAsksBeforeItWaits(t *testing.T) {
	onEachScheduler(t, func(t *testing.T, s sched.Scheduler) {
		start := time.Now()
		if done, err := s.RunUntil(t.Context(), start.Add(time.Minute), func() bool { return true }); !done || err != nil || time.Since(start) != 0 {
			t.Errorf("got %v, %v after %v", done, err, time.Since(start))
		}
	})
}

func TestOnlyTheVirtualSchedulerMakesCallersWait(t *testing.T) {
	onEachScheduler(t, func(t *testing.T, s sched.Scheduler) {
		for name, park := range map[string]func(context.Context, string) error{
			"Park": s.Park, "ParkSeeded": s.ParkSeeded,
			"Sleep": func(ctx context.Context, key string) error { return sched.Sleep(ctx, s, time.Millisecond, key) },
		} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			if err := park(ctx, "a"); errors.Is(err, context.DeadlineExceeded) != s.Virtual() {
				t.Errorf("%s with nobody in RunUntil returned %v", name, err)
			}
			cancel()
			if park(ctx, "a") == nil {
				t.Errorf("%s let a cancelled caller through", name)
			}
		}
	})
}
