package steps

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/righting-harness/righting/clusters/hosts"
	"github.com/righting-harness/righting/clusters/hosts/machine"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

const maxHosts = 20

func hostSteps() []definition {
	return []definition{{
		pattern: `{int} host(s) behind the load balancer {string}`, example: `3 hosts behind the load balancer "api"`,
		doc: "Machines to install a cluster on: host-1, host-2 and so on. Each is a service, as the load balancer is, and on kind a container.",
		check: func(s *scope, a Args) error {
			switch {
			case a.Int(0) < 1 || a.Int(0) > maxHosts:
				return fmt.Errorf("a scenario can have 1 to %d hosts, not %d", maxHosts, a.Int(0))
			case !isHostName(a.Text(1)):
				return fmt.Errorf("%q is no name for a load balancer; use lower-case letters, digits and hyphens", a.Text(1))
			case slices.Contains(s.targets, hosts.Name(0)):
				return fmt.Errorf("there is a %s already; ask for all the hosts in one step", hosts.Name(0))
			}
			problems := []error{s.declareTarget(a.Text(1))}
			for i := range a.Int(0) {
				s.actors = append(s.actors, hosts.Name(i))
				problems = append(problems, s.declareTarget(hosts.Name(i)))
			}
			return errors.Join(problems...)
		},
		act: func(w *World, a Args) error { return w.addHosts(a.Int(0), a.Text(1)) },
	}}
}

func isHostName(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }

func (w *World) addHosts(count int, balancer string) error {
	made := make([]hosts.Host, count)
	provider, real := w.runner.Backend.(hosts.Provider)
	group, ctx := errgroup.WithContext(w.ctx)
	for i := range made {
		name := hosts.Name(i)
		actor := w.layer.Connect(&wire.Actor{Name: name, Life: 1, Role: trace.Controller, Home: name})
		// A kill at one of a host's own calls ends its service. The machine stays up.
		actor.Kill = func() {
			if err := made[i].Tamper(w.ctx, machine.Tampering{StopService: true}); err != nil {
				w.fail(err)
			}
		}
		spec := hosts.Spec{Name: name, Network: w.layer.Transport(actor, ""), Changed: w.sched.Wake}
		if !real {
			made[i] = hosts.NewMemory(spec, w.sched, func(ctx context.Context, _, address string) (net.Conn, error) {
				return w.layer.Dial(ctx, actor, address)
			})
			continue
		}
		group.Go(func() error {
			host, err := provider.NewHost(ctx, spec)
			if err != nil {
				return fmt.Errorf("starting %s: %w", name, err)
			}
			made[i] = host
			return nil
		})
	}
	problems := []error{group.Wait()}
	set := State[hosts.Set](w)
	set.Balancer, set.ByName = balancer, map[string]hosts.Host{}
	for i, host := range made {
		if name := hosts.Name(i); host != nil {
			w.closeAtEnd(name, host)
			set.Names, set.ByName[name] = append(set.Names, name), host
			problems = append(problems, w.Serve(name, host))
		}
	}
	return errors.Join(append(problems, w.Serve(balancer, set.BalancerHandler()))...)
}

// closeAtEnd closes a host or a datastore when the scenario ends. If that failed, a container's log is saved first.
func (w *World) closeAtEnd(name string, server io.Closer) {
	w.cleanUp(func(failed bool) {
		if logged, hasLog := server.(logWriter); hasLog && w.job.LogDir != "" && failed {
			if err := w.saveLog(name, logged); err != nil {
				w.note("saving the log of %s: %v", name, err)
			}
		}
		if err := server.Close(); err != nil {
			w.note("closing %s: %v", name, err)
		}
	})
}

type logWriter interface {
	WriteLog(ctx context.Context, to io.Writer) error
}

func (w *World) saveLog(name string, server logWriter) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.ctx), time.Minute)
	defer cancel()
	var log bytes.Buffer
	if err := server.WriteLog(ctx, &log); err != nil {
		return err
	}
	return w.logs().Save(name+".log", log.Bytes())
}
