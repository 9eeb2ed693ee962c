package world

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

// Hosts are machines to install a cluster on, and the load balancer in front of them.
type Hosts struct {
	parts
	Balancer string
	Names    []string
	ByName   map[string]backend.Host
	targets  *Targets
}

// Add starts them. Each is a service, as the load balancer is.
func (h *Hosts) Add(count int, balancer string) error {
	made := make([]backend.Host, count)
	problems := []error{h.each(count, func(ctx context.Context, i int) error {
		name := backend.HostName(i)
		actor := h.wire.Connect(&wire.Actor{Name: name, Life: 1, Role: trace.Controller, Home: name})
		actor.Kill = func() {
			if err := made[i].StopService(h.run.Ctx); err != nil {
				h.run.Fail(err)
			}
		}
		host, err := h.config.Backend.NewHost(ctx, backend.HostSpec{
			Name: name, Network: h.wire.Transport(actor, ""), Changed: h.run.Sched.Wake, Gate: h.run.Sched,
			Dial: func(ctx context.Context, _, address string) (net.Conn, error) {
				return h.wire.Dial(ctx, actor, address)
			},
		})
		if err != nil {
			return fmt.Errorf("starting %s: %w", name, err)
		}
		made[i] = host
		return nil
	})}
	var up []backend.Host
	for i, host := range made {
		if name := backend.HostName(i); host != nil {
			h.closeAtEnd(name, host)
			up, h.Names, h.ByName[name] = append(up, host), append(h.Names, name), host
			problems = append(problems, h.targets.Serve(name, host))
		}
	}
	h.Balancer = balancer
	return errors.Join(append(problems, h.targets.Serve(balancer, h.config.Backend.NewBalancer(up)))...)
}
