package command

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/righting-harness/righting/sim/process"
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
	// Prepare, if set, may put files in the scratch folder of a start, and returns more variables.
	Prepare func(scratch string) (map[string]string, error)
}

// VirtualTime implements process.Launcher.
func (Launcher) VirtualTime() bool { return false }

// Launch implements process.Launcher.
func (l Launcher) Launch(running context.Context, life *process.Life) error {
	place, alive, cutOff := life.Placement(), life.Actor.Alive(), false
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
		err = errors.New("exit status 0")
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
