// Package hotloop counts repeats, and says when they are a loop that does not end.
//
// It is internal to Righting: its exports are no promise.
package hotloop

import (
	"sync"
	"time"
)

// loopWindow is the time over which the rate of repeats is taken.
const loopWindow = 10 * time.Second

// LagPause slows a loop that a lagging cache explains, as an API server's flow control would. At full speed, a
// minute of one would be a quarter of a million requests.
const LagPause = 5 * time.Second

// Rule says when repeats of one thing are a loop, and when that loop counts as endless.
type Rule struct {
	// rate is the repeats that a window may hold. Each other thing that is busy in it adds perNeighbour, because a
	// parent is rightly rewritten whenever one of its many children changes.
	rate, perNeighbour int
	// A loop is endless after so many repeats, or after a fifth of them if it has lasted for patience.
	repeats  int
	patience time.Duration
}

// The rules. Exponential back-off from 5 ms makes 11 tries in its first window, and client-go's rate limit 50 in each.
var (
	Writes  = Rule{rate: 20, perNeighbour: 3, repeats: 2000, patience: 5 * time.Minute}
	Retries = Rule{rate: 20, perNeighbour: 3, repeats: 500, patience: 20 * time.Second}
	// Reads is also for reconciles: both may rightly be many.
	Reads = Rule{rate: 1000, perNeighbour: 10, repeats: 10_000, patience: time.Minute}
)

// backOffTries is what one object's exponential back-off adds to a window.
const backOffTries = 11

// SharedBy is the rule for a call that so many objects may each be retrying.
func (r Rule) SharedBy(objects int) Rule {
	r.rate += backOffTries * max(objects-1, 0)
	return r
}

// Growing is the rule for an object that has grown so many times while nothing else has changed. Each write of it costs
// more than the last, so there is no patience for such a loop.
func (r Rule) Growing(times int) Rule {
	if times >= r.repeats/5 {
		r.patience = 0
	}
	return r
}

// Loop is an unbroken run of repeats above a rule's rate.
type Loop struct {
	Repeats int
	Lasted  time.Duration
	Endless bool
	// Excused says that its cause will pass. It does not count, and should be slowed by LagPause.
	Excused bool
}

// Counter counts recent occurrences by key. The zero value is ready, and safe for concurrent use.
type Counter struct {
	mu     sync.Mutex
	recent []occurrence
	keys   map[string]*repeats
	// lastInLoop is when any key last repeated as part of a loop.
	lastInLoop time.Duration
	endless    bool
}

type occurrence struct {
	at  time.Duration
	key string
}

type repeats struct {
	inWindow, inLoop int
	loopBegan        time.Duration
	excused          bool
}

// Add notes an occurrence, and returns the loop that it is part of, which is zero if there is none. lagging says that
// the actor sees an old state of the cluster, and so cannot know better.
func (l *Counter) Add(at time.Duration, key string, rule Rule, lagging bool) Loop {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.count(at, key)
	neighbours := len(l.keys) - 1
	fast := r.inWindow > rule.rate+rule.perNeighbour*neighbours
	if r.excused = lagging && (fast || r.excused); r.excused || !fast {
		r.inLoop = 0
		return Loop{Excused: r.excused}
	}
	if r.inLoop++; r.inLoop == 1 {
		r.loopBegan = at
	}
	loop := Loop{Repeats: r.inLoop, Lasted: at - r.loopBegan}
	loop.Endless = loop.Repeats >= rule.repeats || loop.Repeats >= rule.repeats/5 && loop.Lasted >= rule.patience
	l.lastInLoop, l.endless = at, loop.Endless
	return loop
}

func (l *Counter) count(at time.Duration, key string) *repeats {
	for len(l.recent) > 0 && l.recent[0].at <= at-loopWindow {
		old := l.recent[0].key
		if l.keys[old].inWindow--; l.keys[old].inWindow == 0 {
			delete(l.keys, old)
		}
		l.recent = l.recent[1:]
	}
	if l.keys == nil {
		l.keys = map[string]*repeats{}
	}
	if l.keys[key] == nil {
		l.keys[key] = &repeats{}
	}
	l.recent = append(l.recent, occurrence{at, key})
	l.keys[key].inWindow++
	return l.keys[key]
}

// Reset makes the loop of a key begin anew.
func (l *Counter) Reset(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r := l.keys[key]; r != nil {
		r.inLoop = 0
	}
}

// Running reports whether some loop is going on, and whether it is known to be endless.
func (l *Counter) Running(now time.Duration) (running, endless bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	running = l.lastInLoop > 0 && now-l.lastInLoop < time.Second
	return running, running && l.endless
}
