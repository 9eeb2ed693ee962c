package process_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
)

func TestActivityFollowsTheOldestReconcile(t *testing.T) {
	run(t, "of two", func(f *fixture) {
		p := f.start(serve)
		works := func(since, at int) {
			f.t.Helper()
			equal(f, "working since", f.second(p.Activity().WorkingSince), since)
			equal(f, "worked at", f.second(p.Activity().WorkedAt), at)
		}
		works(-1, -1)
		f.reconcile(p.Life(), "a", 5*time.Second, "", nil)
		f.pass(2 * time.Second)
		f.reconcile(p.Life(), "b", 10*time.Second, "", nil)
		works(0, -1)
		f.pass(4 * time.Second)
		works(2, 5)
		f.pass(time.Minute)
		works(-1, 12)
	})
}

func TestHangLimit(t *testing.T) {
	run(t, "a reconcile that ends in time", func(f *fixture) {
		f.reconcile(f.start(serve).Life(), "a", hangLimit-time.Second, "", nil)
		f.pass(time.Hour)
	})
	run(t, "one that does not", func(f *fixture) {
		f.reconcile(f.start(serve).Life(), "a", time.Hour, "", nil)
		f.pass(hangLimit - time.Second)
		f.failed()
		f.pass(time.Second)
		equal(f, "says which", strings.Contains(f.failed(result.CheckHang).Message, `within 1m0s, but "op" is still reconciling a,`), true)
	})
	run(t, "one whose process was killed", func(f *fixture) {
		p := f.start(serve)
		f.reconcile(p.Life(), "a", time.Hour, "", nil)
		p.Kill(time.Second)
		f.pass(2 * hangLimit)
		equal(f, "working since", f.second(p.Activity().WorkingSince), -1)
	})
	run(t, "one that is begun twice", func(f *fixture) {
		r := f.start(serve).Life().NewReconcile("a")
		go func() {
			r.Begin()
			r.Begin()
			r.End("", nil)
		}()
		f.pass(time.Hour)
	})
}

func TestSerialize(t *testing.T) {
	const each = 40 * time.Second
	for name, c := range map[string]struct {
		serial bool
		done   int
	}{"reconciles overlap": {false, 40}, "they take turns, and to wait is not to hang": {true, 120}} {
		run(t, name, func(f *fixture) {
			p := f.start(serve)
			if c.serial {
				p.Serialize()
			}
			for _, subject := range []string{"a", "b", "c"} {
				f.reconcile(p.Life(), subject, each, "", nil)
			}
			f.pass(time.Hour)
			equal(f, "done at", f.second(p.Activity().WorkedAt), c.done)
		})
	}
	run(t, "a kill frees those that wait, and the next life", func(f *fixture) {
		p := f.start(serve)
		p.Serialize()
		f.reconcile(p.Life(), "a", time.Hour, "", nil)
		waiting, freed := p.Life().NewReconcile("b"), false
		go func() {
			waiting.Begin()
			freed = true
		}()
		f.pass(0)
		equal(f, "freed", freed, false)
		p.Kill(time.Second)
		f.pass(time.Second)
		equal(f, "freed", freed, true)
		f.reconcile(p.Life(), "a", time.Second, "", nil)
		f.pass(time.Minute)
		equal(f, "done at", f.second(p.Activity().WorkedAt), 2)
	})
}

func TestReconcilesMustNotLoop(t *testing.T) {
	for name, c := range map[string]struct {
		pause time.Duration
		want  []result.Check
	}{"500 a second": {2 * time.Millisecond, []result.Check{result.CheckHotLoop}}, "50 a second": {20 * time.Millisecond, nil}} {
		run(t, name, func(f *fixture) {
			life := f.start(serve).Life()
			go func() {
				for len(f.failures) == 0 && !life.Dead() {
					r := life.NewReconcile("a")
					r.Begin()
					r.End("", nil)
					sleep(f.Context, c.pause)
				}
			}()
			f.pass(90 * time.Second)
			f.failed(c.want...)
		})
	}
}

func TestState(t *testing.T) {
	type reconcile struct {
		subject, requeue string
		takes            time.Duration
		err              error
	}
	gaveUp := process.Terminal{Err: errBroken}
	for _, c := range []struct {
		want       string
		reconciles []reconcile
	}{
		{"idle: no reconcile is running", nil},
		{"idle: no reconcile is running", []reconcile{{subject: "a", err: errBroken}, {subject: "a"}}},
		{"idle: it gave up on a: broken", []reconcile{{subject: "a", err: gaveUp}}},
		{"polling: a: after 1.2s", []reconcile{{subject: "a", requeue: "after 1.2345s"}}},
		{"backing off: a: broken", []reconcile{{subject: "a", err: errBroken}, {subject: "b", requeue: "after 1s"}, {subject: "c", err: gaveUp}}},
		{"blocked: reconciling b for 5s", []reconcile{{subject: "a", err: errBroken}, {subject: "b", takes: time.Hour}}},
	} {
		run(t, c.want, func(f *fixture) {
			p := f.start(serve)
			for _, r := range c.reconciles {
				f.reconcile(p.Life(), r.subject, r.takes, r.requeue, r.err)
			}
			f.pass(5 * time.Second)
			f.state(p, c.want)
		})
	}
	run(t, "a launcher that reports no reconciles", func(f *fixture) {
		f.state(f.start(func(ctx context.Context, _ *process.Life) error {
			<-ctx.Done()
			return nil
		}), "running: ")
	})
}
