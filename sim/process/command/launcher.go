package command

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/pod"
)

// Launcher runs a command on the real clock.
type Launcher struct {
	// Place is the file and line that give the command.
	Place, Dir string
	// Command and the values of Env may hold placeholders.
	Command []string
	Env     map[string]string
	// PassEnv names the variables that it inherits, beyond the usual.
	PassEnv []string
	// Args come last, after those of its pod.
	Args []string
	// Prepare, if set, readies each start, in place of the usual for a program that starts as a pod.
	Prepare func(Start) (pod.Command, error)
}

// Start is one start of a program.
type Start struct {
	// Alive ends when the program has.
	Alive    context.Context
	Scratch  string
	Activity *Activity
}

// asPod mounts a pod's volumes beneath the scratch folder. A program that is not Righting's build would not find them
// at their own paths, so those are changed wherever its arguments and variables give them.
func asPod(life *process.Life, scratch string) (pod.Command, error) {
	c, err := life.StartAsPod(scratch, func() {})
	var paths []string
	for _, path := range life.Placement().Pod.Mounts() {
		paths = append(paths, regexp.QuoteMeta(path))
	}
	if err != nil || len(paths) == 0 {
		return c, err
	}
	mounted := regexp.MustCompile(`(^|[=,])(` + strings.Join(paths, "|") + `)(/|,|$)`)
	moved := "${1}" + strings.ReplaceAll(scratch, "$", "$$") + "${2}${3}"
	for i, word := range c.Args {
		c.Args[i] = mounted.ReplaceAllString(word, moved)
	}
	for name, value := range c.Env {
		c.Env[name] = mounted.ReplaceAllString(value, moved)
	}
	return c, nil
}

// VirtualTime implements process.Launcher.
func (Launcher) VirtualTime() bool { return false }

// Launch implements process.Launcher.
func (l Launcher) Launch(running context.Context, life *process.Life) error {
	place, alive, cutOff := life.Placement(), life.Actor.Alive(), false
	if l.Prepare == nil && place.Pod != nil {
		l.Prepare = func(s Start) (pod.Command, error) { return asPod(life, s.Scratch) }
	}
	err := Program{
		Launcher: l, StepEnv: place.Env(), Cluster: place.Cluster, Namespace: place.Namespace(), Reach: reach{life},
		Log: life.Log, Secrets: life.Secrets(), Ready: life.MarkReady,
		Webhooks: func(server http.RoundTripper) { place.ServeWebhooks(alive, server) },
		CutOff:   func() { cutOff = true },
	}.Run(running, alive)
	return Ending(running, err, cutOff)
}

// Ending is the result of a life whose program has exited with err.
func Ending(running context.Context, err error, cutOff bool) error {
	if running.Err() != nil {
		return err
	}
	if err == nil {
		err = process.ErrSuccess
	}
	if cutOff {
		return fmt.Errorf("%w: %w", process.ErrCutOff, err)
	}
	return err
}

// reach is a life whose own cluster may know it as a service account.
type reach struct{ *process.Life }

func (r reach) Transport(target string) http.RoundTripper {
	if target == r.Placement().Cluster {
		return r.OwnCluster()
	}
	return r.Life.Transport(target)
}
