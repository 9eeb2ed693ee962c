// Package control is the little that the stand-ins need of a controller framework: a cache, work queues and a client.
// It has no goroutine or timer while there is no work, because a run may start it for hundreds of clusters.
//
// It is internal to Righting: its exports are no promise.
package control

import (
	"context"
	"sync"
	"time"

	"github.com/righting-harness/righting/sim/sched"
)

// A failed sync is retried as Kubernetes' controllers retry theirs.
const (
	firstRetry   = 5 * time.Millisecond
	longestRetry = 1000 * time.Second
)

// Loop runs the work of one cluster's queues until its context ends.
type Loop struct {
	ctx  context.Context
	gate sched.Gate
	name string

	mu     sync.Mutex
	items  map[itemID]*item
	frozen bool
}

type itemID struct {
	queue *Queue
	key   string
}

type item struct {
	wanted, running bool
	failures        int
	timer           *time.Timer
	due             time.Time
}

// NewLoop returns a loop whose name sets its turns apart from those of other clusters.
func NewLoop(ctx context.Context, gate sched.Gate, name string) *Loop {
	l := &Loop{ctx: ctx, gate: gate, name: name, items: map[itemID]*item{}}
	context.AfterFunc(ctx, l.stopTimers)
	return l
}

func (l *Loop) stopTimers() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, it := range l.items {
		if it.timer != nil {
			it.timer.Stop()
		}
	}
}

// Freeze holds back all work that has not begun, or lets it go.
func (l *Loop) Freeze(frozen bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.frozen = frozen
	for id, it := range l.items {
		l.startIfWanted(id, it)
	}
}

// Queue syncs keys. Different keys run side by side; one key never does.
type Queue struct {
	loop *Loop
	name string
	sync func(ctx context.Context, key string) error
}

// Queue returns a new queue. Its name must be unique in the loop.
func (l *Loop) Queue(name string, sync func(ctx context.Context, key string) error) *Queue {
	return &Queue{loop: l, name: name, sync: sync}
}

// Add asks for a sync of key that begins after this call. It does not block.
func (q *Queue) Add(key string) {
	l, id := q.loop, itemID{q, key}
	l.mu.Lock()
	defer l.mu.Unlock()
	it := l.item(id)
	it.wanted = true
	l.startIfWanted(id, it)
}

// AddAfter calls Add after d. Only a key's earliest timer is kept, so a sync asks again for what it still waits for.
func (q *Queue) AddAfter(key string, d time.Duration) {
	q.loop.mu.Lock()
	defer q.loop.mu.Unlock()
	q.loop.arm(itemID{q, key}, d)
}

// Reached reports whether a moment has come, and if not, asks for a sync of key then.
func (q *Queue) Reached(key string, moment time.Time) bool {
	wait := time.Until(moment)
	if wait > 0 {
		q.AddAfter(key, wait)
	}
	return wait <= 0
}

func (l *Loop) item(id itemID) *item {
	if l.items[id] == nil {
		l.items[id] = &item{}
	}
	return l.items[id]
}

func (l *Loop) arm(id itemID, d time.Duration) {
	it, due := l.item(id), time.Now().Add(d)
	if l.ctx.Err() != nil || (it.timer != nil && !due.Before(it.due)) {
		return
	}
	if it.timer != nil {
		it.timer.Stop()
	}
	it.due = due
	it.timer = time.AfterFunc(d, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		it := l.item(id)
		if it.due.Equal(due) {
			it.timer = nil
		}
		it.wanted = true
		l.startIfWanted(id, it)
	})
}

func (l *Loop) startIfWanted(id itemID, it *item) {
	if it.wanted && !it.running && !l.frozen && l.ctx.Err() == nil {
		it.running = true
		go l.work(id, it)
	}
}

func (l *Loop) work(id itemID, it *item) {
	turn := "stand-in " + l.name + " " + id.queue.name + " " + id.key
	for l.gate.Park(l.ctx, turn) == nil && l.begin(it) {
		if !l.end(id, it, id.queue.sync(l.ctx, id.key)) {
			return
		}
	}
}

func (l *Loop) begin(it *item) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	it.wanted, it.running = l.frozen, !l.frozen
	return it.running
}

func (l *Loop) end(id itemID, it *item, err error) (again bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		it.failures = 0
	} else {
		l.arm(id, Backoff(firstRetry, it.failures, longestRetry))
		it.failures++
	}
	it.running = it.wanted
	if !it.wanted && it.timer == nil {
		delete(l.items, id)
	}
	return it.running
}

// Backoff doubles first so many times, up to longest.
func Backoff(first time.Duration, doublings int, longest time.Duration) time.Duration {
	for ; doublings > 0 && first < longest; doublings-- {
		first *= 2
	}
	return min(first, longest)
}
