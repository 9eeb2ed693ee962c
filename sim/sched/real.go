package sched

import (
	"context"
	"time"
)

// Real is the Scheduler of the wall clock: nobody waits for a turn.
type Real struct{ wake waker }

// NewReal returns a Scheduler on the wall clock.
func NewReal() *Real { return &Real{wake: make(waker, 1)} }

// Park implements Gate.
func (*Real) Park(ctx context.Context, _ string) error { return ctx.Err() }

// ParkSeeded implements Scheduler.
func (*Real) ParkSeeded(ctx context.Context, _ string) error { return ctx.Err() }

// Wake implements Scheduler.
func (r *Real) Wake() { r.wake.signal() }

// Virtual implements Scheduler.
func (*Real) Virtual() bool { return false }

// RunUntil implements Scheduler.
func (r *Real) RunUntil(ctx context.Context, deadline time.Time, done func() bool) (bool, error) {
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	for !done() {
		select {
		case <-r.wake:
		case <-timer.C:
			return done(), nil
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
	return true, nil
}
