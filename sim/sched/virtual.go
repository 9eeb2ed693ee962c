package sched

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing/synctest"
	"time"
)

// maxJitter bounds the pause before each step. The runtime fires timers of one instant in random order, so every step
// gets an instant of its own.
const maxJitter = 100 * time.Microsecond

// Virtual is the seeded Scheduler. It must be made and used inside a Bubble.
type Virtual struct {
	seed   uint64
	budget int
	steps  int
	random *rand.Rand
	ready  []*waiter // sorted by key
	wake   waker
	woken  atomic.Bool
	left   atomic.Bool // a parked goroutine gave up
	timer  *time.Timer

	mu        sync.Mutex
	incoming  []*waiter
	onSettled []func()
}

type waiter struct {
	ctx      context.Context
	key      string
	seeded   bool
	released chan struct{}
}

// NewVirtual returns a scheduler that takes at most budget steps.
func NewVirtual(seed uint64, budget int) *Virtual {
	seedProcess(seed, 0)
	timer := time.NewTimer(time.Hour)
	timer.Stop()
	return &Virtual{seed: seed, budget: budget, random: rand.New(rand.NewPCG(seed, 1)), wake: make(waker, 1), timer: timer}
}

// Park implements Gate.
func (v *Virtual) Park(ctx context.Context, key string) error { return v.park(ctx, key, false) }

// ParkSeeded implements Scheduler.
func (v *Virtual) ParkSeeded(ctx context.Context, key string) error { return v.park(ctx, key, true) }

func (v *Virtual) park(ctx context.Context, key string, seeded bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	t := &waiter{ctx: ctx, key: key, seeded: seeded, released: make(chan struct{})}
	v.mu.Lock()
	v.incoming = append(v.incoming, t)
	v.mu.Unlock()
	v.wake.signal()
	select {
	case <-t.released:
		return nil
	case <-ctx.Done():
		v.left.Store(true)
		return ctx.Err()
	}
}

// WhenSettled calls f once every goroutine is blocked, before the next step. Callers use it to put in order what
// reached them in a race. The calls of one step come in no fixed order.
func (v *Virtual) WhenSettled(f func()) {
	v.mu.Lock()
	v.onSettled = append(v.onSettled, f)
	v.mu.Unlock()
	v.wake.signal()
}

// Wake implements Scheduler.
func (v *Virtual) Wake() {
	v.woken.Store(true)
	v.wake.signal()
}

// Virtual implements Scheduler.
func (*Virtual) Virtual() bool { return true }

// Shuffle permutes a list by the run's seed and the current step.
func (v *Virtual) Shuffle(n int, swap func(i, j int)) {
	rand.New(rand.NewPCG(v.seed, uint64(v.steps))).Shuffle(n, swap)
}

// RunUntil implements Scheduler.
func (v *Virtual) RunUntil(ctx context.Context, deadline time.Time, done func() bool) (bool, error) {
	v.woken.Store(true)
	for {
		progress.Add(1)
		v.settle()
		if !time.Now().Before(deadline) {
			return done(), nil
		}
		if v.woken.Swap(false) && done() {
			return true, nil
		}
		if ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
		if len(v.ready) == 0 {
			v.idle(deadline)
			continue
		}
		if v.steps >= v.budget {
			return false, ErrStepBudget
		}
		time.Sleep(time.Microsecond + time.Duration(v.random.Int64N(int64(maxJitter))))
		v.settle()
		v.releaseOne()
	}
}

func (v *Virtual) idle(deadline time.Time) {
	v.timer.Reset(time.Until(deadline))
	select {
	case <-v.wake:
	case <-v.timer.C:
	}
	v.timer.Stop()
}

// settle waits until every goroutine is blocked, then files the newly parked ones.
func (v *Virtual) settle() {
	for {
		synctest.Wait()
		v.mu.Lock()
		onSettled, incoming := v.onSettled, v.incoming
		v.onSettled, v.incoming = nil, nil
		v.mu.Unlock()
		for _, t := range incoming {
			// After its equals, so that one goroutine's turns keep their order.
			at, _ := slices.BinarySearchFunc(v.ready, t.key, func(r *waiter, key string) int { return strings.Compare(r.key, key)<<1 - 1 })
			v.ready = slices.Insert(v.ready, at, t)
		}
		if v.left.Swap(false) {
			// Whether they parked before they gave up was a race, so they must not count in the draw.
			v.ready = slices.DeleteFunc(v.ready, func(t *waiter) bool { return t.ctx.Err() != nil })
		}
		if len(onSettled) == 0 {
			return
		}
		for _, f := range onSettled {
			f()
		}
	}
}

func (v *Virtual) releaseOne() {
	if len(v.ready) == 0 {
		return
	}
	at := v.random.IntN(len(v.ready))
	t := v.ready[at]
	v.ready = slices.Delete(v.ready, at, at+1)
	v.steps++
	if t.seeded {
		seedProcess(v.seed, v.steps)
	}
	close(t.released)
}
