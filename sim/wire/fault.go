package wire

import (
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
)

// Fault is the record of one fault that a scenario asked for: whether it fired, where, and whether it still lasts.
type Fault struct {
	layer  *Layer
	number int
	step   int
	// The rest is guarded by Layer.mu.
	record result.Fault
	active bool
	// indefinite marks a lasting fault that only a later step can end.
	indefinite bool
	// endsAt is when one that is not will end.
	endsAt, lastAt time.Time
}

// Declare adds a fault that has yet to fire. step counts the run's steps from 0.
func (l *Layer) Declare(text string, line, step int) *Fault {
	l.mu.Lock()
	defer l.mu.Unlock()
	f := &Fault{layer: l, number: len(l.faults) + 1, step: step, record: result.Fault{Text: text, Line: line}}
	l.faults = append(l.faults, f)
	return f
}

// Fire notes that the fault did its harm.
func (f *Fault) Fire(where string) {
	l := f.layer
	l.mu.Lock()
	f.record.Fired++
	first := f.record.Fired == 1
	if first {
		f.record.Where, f.record.AtSeconds = where, l.trace.Now().Seconds()
	}
	if first || !f.active { // or a fault with no end would put off every deadline for ever
		f.lastAt = time.Now()
	}
	announce := first && !f.active
	l.mu.Unlock()
	if announce {
		f.trace(trace.FaultStart)
	}
	l.sched.Wake()
}

func (f *Fault) fireAt(a *Actor, call trace.Call, source string) {
	a.met.Store(true)
	where := fmt.Sprintf("%s %s %s", a, call.Verb, call.Subject())
	if source != "" {
		where += " (" + source + ")"
	}
	f.Fire(where)
}

// Last starts a fault that lasts for d, and then calls end, which must call End. With no d, only End ends it.
func (f *Fault) Last(d time.Duration, end func()) {
	l := f.layer
	l.mu.Lock()
	f.active, f.indefinite, f.endsAt = true, d == 0, time.Now().Add(d)
	l.mu.Unlock()
	f.trace(trace.FaultStart)
	if d > 0 {
		go func() {
			if sched.Sleep(l.ctx, l.sched, d, fmt.Sprint("end of fault ", f.number)) == nil && f.Lasts() {
				end()
			}
		}()
	}
}

// End ends a lasting fault.
func (f *Fault) End() {
	l := f.layer
	l.mu.Lock()
	lasted := f.active
	if lasted {
		f.active, f.lastAt = false, time.Now()
		close(l.changed)
		l.changed = make(chan struct{})
	}
	l.mu.Unlock()
	if lasted {
		f.trace(trace.FaultEnd)
		l.sched.Wake()
	}
}

// Lasts reports whether the fault has started and not ended.
func (f *Fault) Lasts() bool {
	f.layer.mu.Lock()
	defer f.layer.mu.Unlock()
	return f.active
}

// Withdraw says that a fault was only the wrapping of another, and need not fire itself.
func (f *Fault) Withdraw() {
	f.layer.mu.Lock()
	defer f.layer.mu.Unlock()
	f.record = result.Fault{}
}

func (f *Fault) trace(t trace.Type) {
	f.layer.trace.Add(trace.Event{Type: t, Role: trace.Scenario, Fault: f.number, Text: f.record.Text})
}

// Records returns the state of each declared fault.
func (l *Layer) Records() []result.Fault {
	l.mu.Lock()
	defer l.mu.Unlock()
	var records []result.Fault
	for _, f := range l.faults {
		if f.record.Text != "" {
			records = append(records, f.record)
		}
	}
	return records
}

// FiredSteps lists the steps whose faults have fired.
func (l *Layer) FiredSteps() (steps []int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range l.faults {
		if f.record.Fired > 0 {
			steps = append(steps, f.step)
		}
	}
	return steps
}

// FaultState sums up the faults so far.
type FaultState struct {
	// Fired counts the faults that have fired.
	Fired int
	// Active says that a fault has started and not ended, and Temporary that one such will end by itself.
	Active, Temporary bool
	// Last is when a fault last fired or ended.
	Last time.Time
}

// EndsBefore reports whether a fault that is active will end by itself before then.
func (l *Layer) EndsBefore(then time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.faults, func(f *Fault) bool { return f.active && !f.indefinite && f.endsAt.Before(then) })
}

// LastEnd is when the last of the faults that are active will end by itself, or the zero time.
func (l *Layer) LastEnd() (end time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range l.faults {
		if f.active && !f.indefinite && f.endsAt.After(end) {
			end = f.endsAt
		}
	}
	return end
}

// FaultState sums up the faults so far.
func (l *Layer) FaultState() FaultState {
	l.mu.Lock()
	defer l.mu.Unlock()
	var w FaultState
	for _, f := range l.faults {
		w.Active, w.Temporary = w.Active || f.active, w.Temporary || (f.active && !f.indefinite)
		if f.record.Fired == 0 {
			continue
		}
		w.Fired++
		if f.lastAt.After(w.Last) {
			w.Last = f.lastAt
		}
	}
	return w
}
