// Package worker runs jobs in child processes, one at a time in each. Virtual time and the random sources that make
// it repeatable are process-wide, and a controller can crash or stall its process; the parent must outlive that.
//
// A worker is the same binary, run with the argument Command. It reads JSON from descriptor 3 and answers on 4, so
// that what a controller prints cannot disturb it. When its input closes, as it also does if the parent is killed, it
// cleans up and exits.
package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process/lockstep"
	"github.com/righting-harness/righting/steps/runner"

	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/result"
)

// Command is the hidden subcommand that must call Serve.
const Command = "worker"

// Settings is what a worker is told before its first job.
type Settings struct {
	Backend string
	Config  config.File
	// Manifests are those that its parent has taken long to load.
	Manifests []manifest.Loaded `json:",omitempty"`
	// Lessons is as in runner.Runner.
	Lessons string `json:",omitempty"`
	// Debug makes each Go main wait for a debugger.
	Debug bool `json:",omitempty"`
}

// reply answers one job.
type reply struct {
	Outcome plan.Outcome
	// Say, if set, is a line for the user. The job is then still running.
	Say string `json:",omitempty"`
	// Stalled, if set, is why virtual time stopped. The worker is then exiting.
	Stalled string `json:",omitempty"`
}

// virtualCleanUp is how long an interrupted run on the simulator may take to end. One that spins never does.
const virtualCleanUp = 10 * time.Second

// Serve runs jobs until its input or ctx ends.
func Serve(ctx context.Context, newRunner func(Settings) (*runner.Runner, error)) error {
	const in, out = 3, 4
	syscall.CloseOnExec(in) // or a controller's process would keep the pipes open
	syscall.CloseOnExec(out)
	// A blocking read would keep the worker's one processor from each new job, until the runtime took it back 10 ms later.
	_ = syscall.SetNonblock(in, true) // reading reports a bad descriptor
	requests := json.NewDecoder(os.NewFile(in, "jobs"))
	var settings Settings
	if err := requests.Decode(&settings); err != nil {
		return fmt.Errorf("only righting itself can start a worker: %w", err)
	}
	manifest.Remember(settings.Manifests)
	harness, err := newRunner(settings)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if harness.Backend.Traits().VirtualTime {
		tuneForSimulation()
		context.AfterFunc(ctx, func() { time.AfterFunc(virtualCleanUp, func() { os.Exit(result.ExitInterrupted) }) })
	}
	harness.Lessons, harness.History = settings.Lessons, &lockstep.History{}
	defer harness.History.Close()
	send := replier(os.NewFile(out, "outcomes"))
	harness.Stalled = func(diagnosis string) {
		send(reply{Stalled: diagnosis})
		os.Exit(result.ExitInconclusive)
	}
	if settings.Debug {
		harness.Debug = func(life string, pid int) {
			send(reply{Say: fmt.Sprintf("%s waits for a debugger. In another terminal: dlv attach %d", life, pid)})
		}
	}
	jobs := make(chan runner.Job)
	go func() {
		defer cancel()
		for {
			var job runner.Job
			if requests.Decode(&job) != nil {
				return
			}
			jobs <- job
		}
	}()
	for {
		select {
		case job := <-jobs:
			send(reply{Outcome: harness.Run(ctx, job)})
		case <-ctx.Done():
			return harness.Backend.Close()
		}
	}
}

func replier(file *os.File) func(reply) {
	var mu sync.Mutex
	encoder := json.NewEncoder(file)
	return func(r reply) {
		mu.Lock()
		defer mu.Unlock()
		_ = encoder.Encode(r) // a parent that has gone has closed the input too
	}
}
