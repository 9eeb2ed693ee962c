package wire_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

func TestFaultState(t *testing.T) {
	fire := func(f *wire.Fault) { f.Fire("here") }
	lastFor := func(d time.Duration) func(*wire.Fault) { return func(f *wire.Fault) { f.Last(d, f.End) } }
	end := (*wire.Fault).End
	type steps = []func(*wire.Fault)
	for name, c := range map[string]struct {
		// The steps are a minute apart, and last is the minute, from 1, that FaultState.Last falls in.
		steps  steps
		want   wire.FaultState
		last   int
		traced string
	}{
		"declared":                    {traced: "[]"},
		"fired twice":                 {steps{fire, fire}, wire.FaultState{Fired: 1}, 2, "[fault]"},
		"active with no end":          {steps{lastFor(0)}, wire.FaultState{Active: true}, 0, "[fault]"},
		"active for a time":           {steps{lastFor(time.Hour)}, wire.FaultState{Active: true, Temporary: true}, 0, "[fault]"},
		"only its first hit is dated": {steps{lastFor(0), fire, fire}, wire.FaultState{Fired: 1, Active: true}, 2, "[fault]"},
		"ended twice":                 {steps{lastFor(0), fire, end, end}, wire.FaultState{Fired: 1}, 3, "[fault faultEnd]"},
		"ended by itself":             {steps{lastFor(150 * time.Second), fire, fire}, wire.FaultState{Fired: 1}, 3, "[fault faultEnd]"},
		"ended without firing":        {steps{lastFor(time.Second)}, wire.FaultState{}, 0, "[fault faultEnd]"},
	} {
		run(t, name, func(f *fixture) {
			fault, start := f.Declare("a fault", 1, 0), time.Now()
			f.Declare("an idle fault", 2, 0)
			for _, step := range c.steps {
				step(fault)
				f.wait(time.Minute)
			}
			got, last := f.FaultState(), 0
			if !got.Last.IsZero() {
				last, got.Last = 1+int(got.Last.Sub(start)/time.Minute), time.Time{}
			}
			equal(f, "state", got, c.want)
			equal(f, "minute of Last", last, c.last)
			var traced []trace.Type
			for _, e := range f.recorder.File().Events {
				traced = append(traced, e.Type)
			}
			equal(f, "traced", fmt.Sprint(traced), c.traced)
		})
	}
}

func TestFaultsWakeTheScheduler(t *testing.T) {
	for name, change := range map[string]func(*wire.Fault){"Fire": func(f *wire.Fault) { f.Fire("here") }, "End": (*wire.Fault).End} {
		run(t, name, func(f *fixture) {
			fault, start := f.activeFault(0), time.Now()
			before := f.FaultState()
			time.AfterFunc(time.Second, func() { change(fault) })
			_, err := f.sched.RunUntil(f.t.Context(), start.Add(time.Hour), func() bool { return f.FaultState() != before })
			f.must(err)
			equal(f, "noticed after", time.Since(start), time.Second)
		})
	}
}

func TestRecords(t *testing.T) {
	run(t, "records", func(f *fixture) {
		f.Declare("idle", 1, 0)
		f.Declare("withdrawn", 2, 0).Withdraw()
		fault := f.Declare("fired", 3, 0)
		for _, where := range []string{"first", "second"} {
			f.wait(time.Second)
			fault.Fire(where)
		}
		want := []result.Fault{{Text: "idle", Line: 1}, {Text: "fired", Line: 3, Fired: 2, Where: "first", AtSeconds: 1}}
		if got := f.Records(); !slices.Equal(got, want) {
			f.t.Errorf("got %+v, want %+v", got, want)
		}
	})
}
