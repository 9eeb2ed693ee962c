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
	"net/http"
	"strconv"
	"time"

	"github.com/righting-harness/righting/clusters/datastore"
	"github.com/righting-harness/righting/clusters/hosts/machine"
	"github.com/righting-harness/righting/sim/sched"
)

// Source holds the program that a host container runs, as hostd/ and machine/, for building its image.
//
//go:embed hostd/main.go hostd/kine.go
//go:embed machine/commands.go machine/control.go machine/machine.go machine/service.go machine/state.go machine/tokens.go
var Source embed.FS

// Name names hosts, counting from 0: host-1, host-2 and so on.
func Name(index int) string { return "host-" + strconv.Itoa(index+1) }

// Host is one running host. As a handler it serves the commands of package machine.
type Host interface {
	http.Handler
	// State never blocks. It shows the effect of every command that has been answered.
	State() machine.State
	Tamper(ctx context.Context, how machine.Tampering) error
	Close() error
}

// Spec describes a host.
type Spec struct {
	Name string
	// Network carries the host's calls to load balancers.
	Network http.RoundTripper
	// Changed is told that State has changed. It must not block.
	Changed func()
}

// Provider is a backend that runs hosts as containers, which reach its datastores by name.
type Provider interface {
	// NewHost is called concurrently. ctx bounds the creation only.
	NewHost(ctx context.Context, spec Spec) (Host, error)
}

// Set is a scenario's hosts.
type Set struct {
	// Balancer is the name of the load balancer in front of them.
	Balancer string
	Names    []string
	ByName   map[string]Host
}

// connectLimit is how long the in-memory store waits for a login.
const connectLimit = 10 * time.Second

// NewMemory returns a host in this process. In place of kine, its service logs in to the datastore through dial.
func NewMemory(spec Spec, gate sched.Gate, dial datastore.DialFunc) Host {
	key := spec.Name + " runs its service"
	return machine.New(machine.Surroundings{
		Changed: spec.Changed,
		Call:    func(ctx context.Context, call machine.Call) error { return callBalancer(ctx, spec.Network, call) },
		Sleep:   func(ctx context.Context, d time.Duration) error { return sched.Sleep(ctx, gate, d, key) },
		Store: func(ctx context.Context, dataSource string, up func(), _ func(string)) error {
			attempt, cancel := context.WithTimeout(ctx, connectLimit)
			defer cancel()
			if err := datastore.Ping(attempt, dataSource, dial); err != nil {
				return err
			}
			if err := gate.Park(ctx, key); err != nil {
				return err
			}
			up()
			<-ctx.Done()
			return nil
		},
	})
}
