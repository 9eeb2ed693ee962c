// Package sched decides who runs next and when time moves.
//
// Concurrent code calls Park before each action that others could observe. On the virtual clock a seeded scheduler
// releases one parked goroutine at a time, which makes a run repeatable; on the real clock Park returns at once.
//
// It is internal to Righting: its exports are no promise.
package sched

import (
	"context"
	"errors"
	"time"
)

// Gate is what concurrent code needs of a scheduler.
type Gate interface {
	// Park blocks until it is the caller's turn, or returns ctx's error. The key must say who is about to do what,
	// and hold nothing that varies between runs of one seed. Never park while holding a sync.Mutex.
	Park(ctx context.Context, key string) error
}

// Scheduler is a Gate and the loop that drives it. RunUntil belongs to the goroutine that runs the scenario.
type Scheduler interface {
	Gate
	// ParkSeeded is Park for a caller that may go on to draw from the process-wide random sources.
	ParkSeeded(ctx context.Context, key string) error
	// RunUntil lets the world run until done reports true, or the deadline passes, and returns done's last answer.
	// It asks done after each Wake, and once more at the deadline.
	RunUntil(ctx context.Context, deadline time.Time, done func() bool) (bool, error)
	// Wake tells RunUntil that done's answer may have changed.
	Wake()
	// Virtual reports whether time is simulated.
	Virtual() bool
}

// ErrStepBudget is RunUntil's error once a virtual run has taken more steps than it was allowed.
var ErrStepBudget = errors.New("the run used up its step budget")

// Sleep waits for d and then for the caller's turn, so that sleepers due at one instant wake in a repeatable order.
func Sleep(ctx context.Context, gate Gate, d time.Duration, key string) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return gate.Park(ctx, key)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// waker is a level-triggered signal that never blocks its sender.
type waker chan struct{}

func (w waker) signal() {
	select {
	case w <- struct{}{}:
	default:
	}
}
