package process

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/righting-harness/righting/sim/hotloop"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
)

// Reconcile is one call of a Reconciler.
type Reconcile struct {
	life    *Life
	Subject string
	entered atomic.Bool
	hang    *time.Timer
	hasTurn bool
	// The rest is guarded by Life.mu.
	began   time.Time
	done    bool
	requeue string
	err     error
}

// Terminal is the error of a reconcile that is not to be retried.
type Terminal struct{ Err error }

func (t Terminal) Error() string { return t.Err.Error() }

// ShowReconciles says that the life's launcher reports them, so that one with none is idle.
func (l *Life) ShowReconciles() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.visible = true
}

// NewReconcile returns one that has not begun.
func (l *Life) NewReconcile(subject string) *Reconcile { return &Reconcile{life: l, Subject: subject} }

// Begin waits for its turn, and holds it to the checks for hangs and loops.
func (r *Reconcile) Begin() {
	if r.entered.Swap(true) {
		return // the Reconciler logs the same words as its controller
	}
	life, host := r.life, r.life.host
	// Workers that one event woke would otherwise race to whatever they share.
	life.Park(r.Subject + " reconcile")
	life.process.mu.Lock()
	serial := life.process.serial
	life.process.mu.Unlock()
	if serial {
		select {
		case life.turn <- struct{}{}:
			r.hasTurn = true
			life.Park(r.Subject + " reconcile")
		case <-life.Actor.Alive().Done():
		}
	}
	if life.Dead() {
		return
	}
	life.mu.Lock()
	r.began = time.Now()
	life.reconciles[r.Subject], life.underWay = r, append(life.underWay, r)
	life.mu.Unlock()
	limit := host.HangLimit()
	r.hang = time.AfterFunc(limit, func() { r.hung(limit) })
	if loop := host.Reconciles.Add(host.Trace.Now(), life.Actor.Name+" "+r.Subject, hotloop.Reads, host.Layer.Lags(life.Actor)); loop.Excused {
		_ = sched.Sleep(life.Actor.Alive(), host.Sched, hotloop.LagPause, life.Actor.String()+" slowed "+r.Subject) // it ends early only with the process
	} else if loop.Endless {
		host.Fail(result.Errorf(result.CheckHotLoop, "a controller must not loop without back-off, but %q reconciled %s %d times in %v, and did not stop",
			life.Actor.Name, r.Subject, loop.Repeats, loop.Lasted.Round(time.Millisecond)).By(life.Actor.Name))
	}
}

// End takes how it is to be requeued, if at all, and its error.
func (r *Reconcile) End(requeue string, err error) {
	if r.hang != nil {
		r.hang.Stop()
	}
	r.life.mu.Lock()
	r.done, r.requeue, r.err = true, requeue, err
	r.life.underWay, r.life.workedAt = slices.DeleteFunc(r.life.underWay, func(other *Reconcile) bool { return other == r }), time.Now()
	r.life.mu.Unlock()
	if r.hasTurn {
		r.hasTurn = false
		<-r.life.turn
	}
	r.life.host.Sched.Wake()
}

func (r *Reconcile) hung(limit time.Duration) {
	if r.life.Dead() {
		return
	}
	blocked := blockedReconcile()
	r.life.host.Fail(&result.Failure{
		Check: result.CheckHang, Stack: blocked.Stack, Actor: r.life.Actor.Name, Source: sched.SourceOf(blocked.Stack),
		Message: fmt.Sprintf("a reconcile must end within %v, but %q is still reconciling %s, blocked at %s; give that call a deadline",
			limit, r.life.Actor.Name, r.Subject, blocked.Place),
	})
}

// blockedReconcile finds a goroutine that is inside a Reconciler, and not merely waiting for its turn.
func blockedReconcile() sched.Goroutine {
	var found sched.Goroutine
	for _, g := range sched.Goroutines() {
		if g.Place != "" && strings.Contains(g.Stack, ").reconcileHandler(") && !strings.Contains(g.Stack, "(*Virtual).park(") {
			found = g
		}
	}
	return found
}

// fineDigits are those of a duration past its first decimal.
var fineDigits = regexp.MustCompile(`(\.\d)\d+`)

// State says what the process is doing.
func (p *Process) State() result.ControllerState {
	state := func(word, detail string) result.ControllerState {
		return result.ControllerState{Name: p.Name, State: word, Detail: detail}
	}
	life := p.Life()
	switch ended, err := life.Result(); {
	case ended && p.OneShot && err != nil:
		return state("exited", err.Error())
	case ended && p.OneShot:
		return state("exited", "with success")
	case ended:
		return state("down", fmt.Sprint(err))
	case p.OneShot:
		return state("blocked", "it has not ended")
	}
	life.mu.Lock()
	defer life.mu.Unlock()
	if life.seesWorkers {
		return state(life.workerState())
	}
	if !life.visible {
		return state("running", "the queue of a command cannot be seen")
	}
	worst := state("idle", "no reconcile is running and no retry is scheduled")
	for _, subject := range slices.Sorted(maps.Keys(life.reconciles)) {
		switch r := life.reconciles[subject]; {
		case !r.done && time.Since(r.began) > time.Second:
			return state("blocked", fmt.Sprintf("reconciling %s for %v, at %s", subject, time.Since(r.began).Round(time.Second), blockedReconcile().Place))
		case errors.As(r.err, new(Terminal)):
			if worst.State != "backing off" {
				worst = state("idle", fmt.Sprintf("it gave up on %s: %v", subject, r.err))
			}
		case r.err != nil:
			worst = state("backing off", fmt.Sprintf("%s: %v", subject, r.err))
		case r.requeue != "" && worst.State == "idle":
			worst = state("polling", subject+": "+fineDigits.ReplaceAllString(r.requeue, "$1"))
		}
	}
	return worst
}
