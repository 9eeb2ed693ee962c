package lockstep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/command"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
)

// Launcher runs a Main: in lock-step where the run is in virtual time, and else as any command.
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
}

// VirtualTime implements process.Launcher.
func (l Launcher) VirtualTime() bool { return l.Binary.NoVirtualTime == "" }

// Launch implements process.Launcher.
func (l Launcher) Launch(running context.Context, life *process.Life) error {
	if life.Sched().Virtual() {
		return l.inLockstep(running, life)
	}
	if !l.VirtualTime() {
		life.Note("%q cannot run in virtual time: %s", life.Actor.Name, l.Binary.NoVirtualTime)
	}
	return command.Launcher{
		Place: l.Place, Dir: l.Dir, Command: append([]string{l.Binary.Path}, l.Args...), Env: l.Env, PassEnv: l.PassEnv,
		// Leader election looks there for its namespace.
		Prepare: func(scratch string) (map[string]string, error) {
			return map[string]string{"RIGHTING_ROOT": scratch}, writeFiles(scratch, map[string]string{accountDir + "/namespace": life.Placement().Namespace()})
		},
	}.Launch(running, life)
}

func (l Launcher) inLockstep(running context.Context, life *process.Life) error {
	scratch, err := os.MkdirTemp("", "righting-main-")
	if err != nil {
		return result.FailureOf(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	cmd, err := (&surroundings{life: life}).command(l, scratch)
	if err != nil {
		return result.FailureOf(err)
	}
	patience := Patience
	if l.Debug != nil {
		patience = 0
	}
	link, err := start(cmd, scratch, patience)
	if err != nil {
		return result.FailureOf(fmt.Errorf("%s: starting %s: %w", l.Place, l.Binary.Path, err))
	}
	if l.Debug != nil {
		link.awaitDebugger(func(pid int) { l.Debug(life.Actor.String(), pid) })
	}
	p, activity := newProgram(life), &command.Activity{}
	p.serve = network{life, activity}.serve
	p.listening = func(port int) {
		if port == webhookPort {
			life.Placement().ServeWebhooks(life.Actor.Alive(), webhookCaller{p})
		}
	}
	life.SetBlocked(nil)
	defer context.AfterFunc(running, func() { p.signal(syscall.SIGTERM) })()
	go awaitStart(life, activity)

	ended, exit := p.run(link), link.end()
	if errors.Is(ended, errStalled) {
		life.Fail(stallFailure(life, p.output.crash.String()))
	} else if crash := crashFailure(life, p.output.crash.String()); crash != nil && exit != nil {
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
