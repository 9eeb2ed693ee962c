package lockstep

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/command"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
)

// Launcher runs a Main: in lock-step where the run is in virtual time, and else as a command whose ports are its own.
type Launcher struct {
	// Binary is zero until it has been built.
	Binary Binary
	// These are as in command.Launcher.
	Place, Dir string
	Args       []string
	Env        map[string]string
	PassEnv    []string
	// Debug, if set, makes each life in virtual time wait for a debugger, and is told what to attach it to.
	Debug func(life string, pid int)
	// History, if set, has turns that a life need not take again. After a run, ask whether it was Misled.
	History *History
}

// VirtualTime implements process.Launcher.
func (l Launcher) VirtualTime() bool { return l.Binary.NoVirtualTime == "" }

// Launch implements process.Launcher.
func (l Launcher) Launch(running context.Context, life *process.Life) error {
	if life.Sched().Virtual() {
		return l.inLockstep(running, life)
	}
	plain := command.Launcher{Place: l.Place, Dir: l.Dir, Command: []string{l.Binary.Path}, Args: l.Args, Env: l.Env, PassEnv: l.PassEnv}
	if !l.VirtualTime() {
		life.Note("%q cannot run in virtual time: %s", life.Actor.Name, l.Binary.NoVirtualTime)
		return plain.Launch(running, life)
	}
	return (&surroundings{Launcher: l, life: life}).onRealClock(plain).Launch(running, life)
}

func (l Launcher) inLockstep(running context.Context, life *process.Life) error {
	patience, history := Patience, l.History
	if l.Debug != nil {
		patience, history = 0, nil
	}
	turns, err := newPlayer(history, patience)
	if err != nil {
		return result.FailureOf(err)
	}
	end := sync.OnceValue(turns.end)
	defer func() { _ = end() }()
	code := ownCode(l.Binary.Source)
	p, activity := newProgram(life, code), &command.Activity{}
	cmd, err := (&surroundings{Launcher: l, life: life}).inVirtualTime(turns.root(), func() {
		turns.leaveRecord()
		p.tell(frameNudge, 0)
	})
	if err != nil {
		return result.FailureOf(err)
	}
	firstKey, err := turns.begin(cmd)
	if err != nil {
		return result.FailureOf(fmt.Errorf("%s: starting %s: %w", l.Place, l.Binary.Path, err))
	}
	if l.Debug != nil {
		turns.live.awaitDebugger(func(pid int) { l.Debug(life.Actor.String(), pid) })
	}
	p.serve = func(c *conn, o opening) { network{life, activity, &p.stacks}.serve(c, o) }
	serveWebhooks(life, p.dial)
	awaitWebhooks(life, activity, p.listens)
	life.SetBlocked(nil)
	defer context.AfterFunc(running, func() { p.tell(frameSignal, uint32(syscall.SIGTERM)) })()
	go awaitStart(life, activity)

	ended := p.run(turns, firstKey)
	if coverage := life.Coverage(); coverage != nil && errors.Is(ended, process.ErrKilled) {
		coverage.Gather(l.Binary.Path, turns.coverage)
	}
	exit := end()
	if errors.Is(ended, errMisled) {
		life.Fail(result.Errorf(result.CheckHarness, "%q: %v", life.Actor.Name, ended))
	} else if errors.Is(ended, errStalled) {
		life.Fail(code.stallFailure(life, p.output.crash.String()))
	} else if crash := code.crashFailure(life, p.output.crash.String()); crash != nil && exit != nil {
		life.Fail(crash)
	}
	if exit != nil {
		exit = p.output.tail.Explain(exit)
	}
	return command.Ending(running, exit, activity.CutOff() || (exit != nil && strings.Contains(exit.Error(), "timed out waiting for cache")))
}

// awaitStart marks the life ready, by the rule for any command.
func awaitStart(life *process.Life, activity *command.Activity) {
	for began := time.Now(); !activity.Started(began); {
		if sched.Sleep(life.Actor.Alive(), life.Sched(), 100*time.Millisecond, life.Actor.String()+" starting") != nil {
			return
		}
	}
	life.MarkReady()
}
