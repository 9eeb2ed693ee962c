// Package hosts gives scenarios machines to install a cluster on, and a load balancer in front of them.
//
// A host is an HTTP service, so every command on it passes the fault layer. It runs in memory unless the backend
// provides containers.
//
// It is internal to Righting: its exports are no promise.
package hosts

import (
	"context"
	"embed"
	"io"
	"time"

	"github.com/righting-harness/righting/sim/backend"

	"github.com/righting-harness/righting/clusters/hosts/machine"
	"github.com/righting-harness/righting/clusters/internal/datastore"
	"github.com/righting-harness/righting/sim/sched"
)

// Source holds the program that a host container runs, as hostd/ and machine/, for building its image.
//
//go:embed hostd/main.go hostd/kine.go
//go:embed machine/commands.go machine/control.go machine/machine.go machine/service.go machine/state.go machine/tokens.go
var Source embed.FS

// Host is a backend's host, whose state a reference system's steps can read and change.
type Host interface {
	backend.Host
	// State never blocks. It shows the effect of every command that has been answered.
	State() machine.State
	Tamper(ctx context.Context, how machine.Tampering) error
}

type inMemory struct{ *machine.Machine }

func (h inMemory) StopService(ctx context.Context) error {
	return h.Tamper(ctx, machine.Tampering{StopService: true})
}

func (inMemory) WriteLog(context.Context, io.Writer) error { return nil }

// connectLimit is how long the in-memory store waits for a login.
const connectLimit = 10 * time.Second

// NewMemory returns a host in this process. In place of kine, its service logs in to the datastore through spec.Dial.
func NewMemory(spec backend.HostSpec) Host {
	key := spec.Name + " runs its service"
	return inMemory{machine.New(machine.Surroundings{
		Changed: spec.Changed,
		Call:    func(ctx context.Context, call machine.Call) error { return callBalancer(ctx, spec.Network, call) },
		Sleep:   func(ctx context.Context, d time.Duration) error { return sched.Sleep(ctx, spec.Gate, d, key) },
		Store: func(ctx context.Context, dataSource string, up func(), _ func(string)) error {
			attempt, cancel := context.WithTimeout(ctx, connectLimit)
			defer cancel()
			if err := datastore.Ping(attempt, dataSource, spec.Dial); err != nil {
				return err
			}
			if err := spec.Gate.Park(ctx, key); err != nil {
				return err
			}
			up()
			<-ctx.Done()
			return nil
		},
	})}
}
