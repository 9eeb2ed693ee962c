package process_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/wire"
)

var errBroken = errors.New("broken")

func TestStart(t *testing.T) {
	run(t, "twice", func(f *fixture) {
		p := f.start(serve)
		p.Start()
		f.pass(time.Hour)
		equal(f, "running", p.Running(), true)
		f.traced("0 #1 started")
	})
	run(t, "after the run has ended", func(f *fixture) {
		f.end()
		equal(f, "the life", f.start(serve).Life(), nil)
	})
	run(t, "a new launcher is for the next life", func(f *fixture) {
		p := f.start(serve)
		p.SetLauncher(process.Func(func(ctx context.Context, life *process.Life) error {
			life.Log("v2")
			return serve(ctx, life)
		}))
		p.Kill(time.Second)
		f.pass(time.Minute)
		f.traced("0 #1 started", "0 #1 killed", "1 #2 started", "1 #2 v2")
	})
}

func TestKill(t *testing.T) {
	run(t, "nothing more is heard of that life", func(f *fixture) {
		var called error
		p := f.start(func(ctx context.Context, life *process.Life) error {
			<-ctx.Done()
			called = callVault(life)
			life.Log("last words")
			panic(called)
		})
		equal(f, "it was running", p.Kill(0), true)
		equal(f, "it was running the second time", p.Kill(time.Second), false)
		f.pass(time.Hour)
		equal(f, "its call failed", called != nil, true)
		f.ended(p.Life(), process.ErrKilled)
		f.traced("0 #1 started", "0 #1 killed")
		f.state(p, "down: killed")
	})
	run(t, "it comes back after the delay, which does not grow", func(f *fixture) {
		p := f.start(serve)
		for range 2 {
			p.Kill(5 * time.Second)
			f.pass(10 * time.Second)
		}
		f.traced("0 #1 started", "0 #1 killed", "5 #2 started", "10 #2 killed", "15 #3 started")
	})
	run(t, "by a fault in a request", func(f *fixture) {
		f.start(serve).Life().Actor.Kill()
		f.pass(time.Minute)
		f.traced("0 #1 started", "0 #1 killed", "1 #2 started")
	})
	run(t, "before its code has begun", func(f *fixture) {
		p := f.New(process.Spec{Name: "op", Launcher: process.Func(serve)})
		p.Start()
		p.Kill(0)
		f.pass(time.Minute)
		f.traced("0 #1 killed")
	})
	run(t, "a start forgets the pending restart", func(f *fixture) {
		p := f.start(serve)
		p.Kill(time.Minute)
		p.Start()
		f.pass(time.Second)
		p.Kill(0)
		f.pass(time.Hour)
		f.traced("0 #1 started", "0 #1 killed", "0 #2 started", "1 #2 killed")
	})
}

func TestStop(t *testing.T) {
	slowly := func(ctx context.Context, life *process.Life) error {
		<-ctx.Done()
		sleep(life.Actor.Alive(), 5*time.Second)
		life.Log(fmt.Sprint("called: ", callVault(life)))
		return errBroken
	}
	run(t, "it keeps its connections, may exit with an error, and stays down", func(f *fixture) {
		p := f.start(slowly)
		p.Stop()
		f.pass(time.Hour)
		f.ended(p.Life(), errBroken)
		f.traced("0 #1 started", "0 #1 asked to stop", "5 #1 called: <nil>", "5 #1 exited: broken")
	})
	run(t, "it forgets the pending restart", func(f *fixture) {
		p := f.start(serve)
		p.Kill(time.Second)
		p.Stop()
		f.pass(time.Hour)
		equal(f, "starting", p.Activity().Starting, false)
		f.traced("0 #1 started", "0 #1 killed")
	})
	run(t, "a kill while it shuts down does not bring it back", func(f *fixture) {
		p := f.start(slowly)
		p.Stop()
		f.pass(time.Second)
		p.Life().Actor.Kill()
		f.pass(time.Hour)
		f.traced("0 #1 started", "0 #1 asked to stop", "1 #1 killed")
	})
}

func TestAControllerMustNotExit(t *testing.T) {
	cutOff := fmt.Errorf("no lease: %w", process.ErrCutOff)
	for name, c := range map[string]struct {
		err             error
		fault, starting bool
		want            []result.Check
	}{
		"with success":             {want: []result.Check{result.CheckExit}},
		"with an error":            {err: errBroken, want: []result.Check{result.CheckExit}},
		"at a fault":               {err: errBroken, fault: true, want: []result.Check{result.CheckExit}},
		"as it starts":             {err: errBroken, starting: true, want: []result.Check{result.CheckExit}},
		"at a fault, as it starts": {err: errBroken, fault: true, starting: true},
		"cut off by no fault":      {err: cutOff, want: []result.Check{result.CheckExit}},
		"cut off by a fault":       {err: cutOff, fault: true},
		"with a check of its own":  {err: result.BadInput("no such program"), want: []result.Check{result.CheckBadInput}},
	} {
		run(t, name, func(f *fixture) {
			if c.fault {
				f.Layer.AddRule(wire.Rule{Match: wire.Match{Actor: "op"}, Fault: f.Layer.Declare("a fault", 1, 0), Effect: wire.NetworkError, Count: 1})
			}
			p := f.start(func(_ context.Context, life *process.Life) error {
				if !c.starting {
					life.MarkReady()
				}
				equal(f, "its call failed", callVault(life) != nil, c.fault)
				return c.err
			})
			f.ended(p.Life(), c.err)
			equal(f, "running", p.Running(), false)
			equal(f, "about to start again", p.Activity().Starting, true)
			if failure := f.failed(c.want...); failure.Check == result.CheckExit {
				equal(f, "who failed", failure.Actor, "op")
			}
		})
	}
}

func TestRestartsBackOffAsAKubeletsDo(t *testing.T) {
	run(t, "up to five minutes", func(f *fixture) {
		var starts []int
		f.start(func(context.Context, *process.Life) error {
			starts = append(starts, f.second(time.Now()))
			return errBroken
		})
		f.pass(30 * time.Minute)
		equal(f, "the starts", fmt.Sprint(starts), "[0 1 3 7 15 31 63 127 255 511 811 1111 1411 1711]")
		f.failed(slices.Repeat([]result.Check{result.CheckExit}, len(starts))...)
	})
}

func TestOneShot(t *testing.T) {
	once := func(main process.Func) process.Spec { return process.Spec{Name: "op", Launcher: main, OneShot: true} }
	run(t, "succeeds", func(f *fixture) {
		p := f.startSpec(once(exitWith(nil)))
		f.pass(time.Hour)
		f.traced("0 #1 started", "0 #1 exited")
		f.state(p, "exited: with success")
	})
	run(t, "fails, which is for its step to judge", func(f *fixture) {
		p := f.startSpec(once(exitWith(errBroken)))
		f.pass(time.Hour)
		f.ended(p.Life(), errBroken)
		f.traced("0 #1 started", "0 #1 exited: broken")
		f.state(p, "exited: broken")
	})
	run(t, "works until it is killed, and does not come back", func(f *fixture) {
		f.pass(3 * time.Second)
		p := f.startSpec(once(serve))
		f.state(p, "blocked: it has not ended")
		equal(f, "working since", f.second(p.Activity().WorkingSince), 3)
		p.Kill(time.Second)
		f.pass(time.Hour)
		equal(f, "working since", f.second(p.Activity().WorkingSince), -1)
		f.traced("3 #1 started", "3 #1 killed")
	})
	run(t, "must not panic", func(f *fixture) {
		f.startSpec(once(func(context.Context, *process.Life) error { panic("oops") }))
		f.failed(result.CheckPanic)
	})
}

func TestAControllerMustNotPanic(t *testing.T) {
	run(t, "as it starts", func(f *fixture) {
		f.start(func(context.Context, *process.Life) error { panic("oops") })
		first := <-f.failures
		equal(f, "the first check", first.Check, result.CheckPanic)
		equal(f, "names the value", strings.HasSuffix(first.Message, ": oops"), true)
		equal(f, "has the stack", strings.Contains(first.Stack, "process_test.go"), true)
		f.failed(result.CheckExit)
	})
	run(t, "as it stops", func(f *fixture) {
		f.start(func(ctx context.Context, _ *process.Life) error {
			<-ctx.Done()
			panic("oops")
		}).Stop()
		f.pass(0)
		f.failed(result.CheckPanic)
	})
}

func TestAProcessIsStartingUntilItIsReadyAndItsWorkersRun(t *testing.T) {
	run(t, "in each life", func(f *fixture) {
		p := f.start(func(ctx context.Context, life *process.Life) error {
			life.ExpectWorkers(-1)
			sleep(ctx, 2*time.Second)
			life.MarkReady()
			sleep(ctx, 2*time.Second)
			life.ExpectWorkers(1)
			<-ctx.Done()
			return nil
		})
		after := func(seconds time.Duration, starting bool, readyAt int) {
			f.t.Helper()
			f.pass(seconds * time.Second)
			equal(f, "starting", p.Activity().Starting, starting)
			equal(f, "ready at", f.second(p.Activity().ReadyAt), readyAt)
		}
		after(1, true, -1)
		after(2, true, -1)
		after(2, false, 4)
		p.Kill(5 * time.Second)
		after(1, true, 4)
		after(9, false, 14)
		p.Kill(time.Second)
		after(2, true, 14)
		p.Kill(0)
		after(9, false, 14)
	})
}
