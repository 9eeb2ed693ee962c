package righting

import (
	"context"
	"net"
	"net/http"

	managers "github.com/righting-harness/righting/sim/process/manager"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting/sim/process"
)

// Process is one life of a controller or a program. All that it hands out goes through the fault layer, and stops
// working when the process is killed. It is safe for concurrent use.
type Process struct{ life *process.Life }

// ProcessOf returns the process of a manager that [Controller].Setup was given. It panics for any other manager.
func ProcessOf(mgr manager.Manager) *Process {
	life := managers.LifeOf(mgr)
	if life == nil {
		panic("righting.ProcessOf needs the manager that Controller.Setup was given")
	}
	return &Process{life}
}

// HTTPClient reaches the scenario's services, by the host name in each URL.
func (p *Process) HTTPClient() *http.Client { return &http.Client{Transport: p.life.Transport("")} }

// Dial reaches the scenario's datastores, by the host name in the address. It ignores the network.
func (p *Process) Dial(ctx context.Context, _, address string) (net.Conn, error) {
	return p.life.Dial(ctx, address)
}

// Config reaches one of the scenario's clusters, by name.
func (p *Process) Config(cluster string) *rest.Config { return p.life.Config(cluster) }

// Logger writes to the trace.
func (p *Process) Logger() logr.Logger { return managers.Logger(p.life) }

// Alive ends when the process is killed or has exited, but not when it is only asked to stop.
func (p *Process) Alive() context.Context { return p.life.Actor.Alive() }

// Program is one run of what [World.Run] started.
type Program struct{ life *process.Life }

// Result reports whether the program has ended, and with what error.
func (p *Program) Result() (ended bool, err error) { return p.life.Result() }

// ErrKilled is the result of a program that was killed.
var ErrKilled = process.ErrKilled
