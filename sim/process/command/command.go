// Package command runs a program, in any language, as an actor of a scenario. The program reaches clusters, services
// and datastores on loopback, through the same fault layer as a controller in Go.
//
// It is internal to Righting: its exports are no promise.
package command

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/righting-harness/righting/sim/process/loopback"
	"github.com/righting-harness/righting/sim/process/pod"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// Reach is how one actor calls things through the fault layer.
type Reach interface {
	Transport(target string) http.RoundTripper
	Dial(ctx context.Context, address string) (net.Conn, error)
}

// Program is a command and its place in a scenario.
type Program struct {
	Launcher
	// StepEnv is what the scenario has set; it is taken as it is, and wins over Env.
	StepEnv map[string]string
	// Cluster and Namespace are those of its kubeconfig.
	Cluster, Namespace string

	Reach Reach
	// Log is told each line of output.
	Log func(line string)
	// Secrets is told each credential that the program is given.
	Secrets *trace.Secrets
	// Ready, if set, is told when the program has finished starting.
	Ready func()
	// Webhooks is told the way to the program's webhook server, if it has a {{webhookPort}}, once that listens.
	Webhooks func(http.RoundTripper)
	// CutOff, if set, is told when the program has exited for want of its cluster: it could not renew its lease, or
	// got no answer as it started.
	CutOff func()
}

// Run starts the program, and returns when it and all that it started are gone. When stop ends it gets SIGTERM, and
// when kill ends SIGKILL. The error is nil for exit status 0, and otherwise holds the last lines of output.
func (p Program) Run(stop, kill context.Context) error {
	scratch, err := os.MkdirTemp("", "righting-command-")
	if err != nil {
		return result.FailureOf(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	var watcher sync.WaitGroup
	defer watcher.Wait()
	alive, end := context.WithCancel(kill)
	defer end()
	s := &surroundings{Program: p, alive: alive, scratch: scratch, activity: &Activity{}, values: map[Placeholder]string{}}
	cmd, err := s.command()
	if err != nil {
		return result.FailureOf(err)
	}
	if p.Ready != nil {
		watcher.Go(s.awaitStart)
	}
	var last, aboutPort Tail
	err = group{cmd: cmd, scratch: scratch, log: func(line string) {
		if last.Add(line); aboutPort == nil && SaysPortIsTaken(line) {
			aboutPort.Add(line)
		}
		p.Log(line)
	}}.run(stop, kill)
	if _, unstarted := errors.AsType[*startError](err); unstarted {
		return result.Errorf(result.CheckBadInput, "%s: %q cannot be started in %s (%v); build it first, or correct the command", p.Place, p.Command[0], p.Dir, err)
	}
	if p.CutOff != nil && s.activity.CutOff() {
		p.CutOff()
	}
	if err == nil {
		return nil
	}
	// A long stack must not hide that the cause may be another run.
	if !slices.ContainsFunc(last, SaysPortIsTaken) {
		last = append(aboutPort, last...)
	}
	return last.Explain(err)
}

func (s *surroundings) command() (cmd *exec.Cmd, err error) {
	// The program's key is its own, so that it cannot pass for the harness.
	if s.identity, err = loopback.NewIdentity(); err != nil {
		return nil, err
	}
	var prepared pod.Command
	if s.Prepare != nil {
		if prepared, err = s.Prepare(Start{s.alive, s.scratch, s.activity}); err != nil {
			return nil, err
		}
	}
	words := slices.Concat(s.Command, s.Args)
	for i, word := range words {
		if words[i], err = Expand(word, s.value); err != nil {
			return nil, err
		}
	}
	words = slices.Insert(words, len(s.Command), prepared.Args...)
	for _, word := range words {
		s.Secrets.AddDSN(word)
	}
	cmd = exec.Command(words[0], words[1:]...)
	cmd.Dir = s.Dir
	cmd.Env, err = s.environment(prepared.Env)
	s.Secrets.AddEnviron(cmd.Env)
	return cmd, err
}

func (s *surroundings) awaitStart() {
	if port, serves := s.values[Placeholder{Type: WebhookPort}]; serves {
		server := awaitWebhooks(s.alive, port, s.identity)
		if server == nil {
			return
		}
		s.Webhooks(server)
	}
	began := time.Now()
	if poll(s.alive, func() bool { return s.activity.Started(began) }) {
		s.Ready()
	}
}

// Build runs a controller's build command in the user's own environment. place is the file and line that give it.
func Build(ctx context.Context, name, place, dir string, words []string) error {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	var last Tail
	err := RunToEnd(ctx, cmd, last.Add)
	if err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var secrets trace.Secrets
	secrets.AddEnviron(os.Environ())
	return result.Errorf(result.CheckBadInput, "%s: the build of %q failed; mend it or its command: %s",
		place, name, secrets.Redact(last.Explain(err).Error()))
}
