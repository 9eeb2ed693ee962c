package world

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/view"
)

const (
	// StartLimit is how long a step waits for its controllers to be ready. One that is not yet is left to go on trying.
	StartLimit       = time.Minute
	defaultHangLimit = 10 * time.Minute
	// CureForActor goes with an unknown controller, before and during a run.
	CureForActor = `start it with: the controller "NAME" is running`
)

// Controller is a program that is meant to keep running.
type Controller struct {
	process.Launcher
	// Cluster is the one that it manages; "" is the first. Home is the one that it runs in; "" is Cluster.
	Cluster, Home string
	// AsPod starts it as the pod of its installed workload would. Workload names that, where several could be its own.
	AsPod    bool
	Workload string
}

// Controllers are a run's processes.
type Controllers struct {
	parts
	// All are in the order of their first starts.
	All         []*process.Process
	Permissions *Permissions
	Environment *Environment
	// HangLimit is the longest that a reconcile may take, in nanoseconds.
	HangLimit atomic.Int64

	host     *process.Host
	ledger   *view.Ledger
	webhooks *Webhooks
	targets  *Targets
	ownPods  *ownPods
	starting []*process.Process
}

func newControllers(p parts, ledger *view.Ledger, hooks *Webhooks, targets *Targets, user *User) *Controllers {
	cs := &Controllers{
		parts: p, ledger: ledger, webhooks: hooks, targets: targets, ownPods: &ownPods{parts: p, user: user, webhooks: hooks},
		Environment: &Environment{run: p.run, values: map[string]string{}},
		Permissions: &Permissions{parts: p, installed: map[string][]ref.Manifest{}, stated: map[string]bool{}},
	}
	cs.HangLimit.Store(int64(defaultHangLimit))
	cs.host = &process.Host{
		Context: p.run.Ctx, Sched: p.run.Sched, Trace: p.run.Trace, Layer: p.wire, Fail: p.run.Fail, Note: p.run.Note, Seed: p.config.Seed, Coverage: p.config.Coverage,
		HangLimit: func() time.Duration { return time.Duration(cs.HangLimit.Load()) },
	}
	return cs
}

// Start starts one replica of a controller. The first has the controller's own name.
func (cs *Controllers) Start(name, replica string, c Controller) error {
	cluster, err := cs.view.Cluster(c.Cluster)
	if err != nil {
		return err
	}
	home, err := cs.view.Cluster(cmp.Or(c.Home, cluster.Name))
	if err != nil {
		return err
	}
	id, err := cs.Permissions.identityOf(name, cluster.Name, c.Workload)
	if err = cmp.Or(err, cs.Environment.hideKubeconfig()); err != nil {
		return err
	}
	place := process.Placement{
		Cluster: cluster.Name, Namespace: id.namespace, ActAs: id.actAs, ServeWebhooks: cs.webhooks.routerOf(cluster.Name).Add, Env: cs.Environment.variables,
		Route: router{cs.targets, cluster, id.namespace}.route,
	}
	if id.operator != nil && c.AsPod {
		if place.Pod, err = cs.ownPods.add(cluster, *id.operator, cs.Permissions.installed[cluster.Name]); err != nil {
			return err
		}
	}
	cs.ledger.AddReplica(replica, name)
	_, err = cs.launch(process.Spec{Name: replica, Home: home.Name, Launcher: c.Launcher, Placement: place})
	return err
}

// RunOnce starts a program that is meant to end. It may take the name of one that has.
func (cs *Controllers) RunOnce(name string, main process.Func) (*process.Life, error) {
	return cs.launch(process.Spec{Name: name, OneShot: true, Launcher: main})
}

func (cs *Controllers) launch(spec process.Spec) (*process.Life, error) {
	p := cs.Find(spec.Name)
	switch {
	case spec.Name == "" || spec.Name == UserName:
		return nil, result.BadInput("%q cannot be a controller's name; choose another", spec.Name)
	case p == nil:
		spec.Line = cs.run.Step.Line
		p = cs.host.New(spec)
		cs.All = append(cs.All, p)
	case p.Running() || !p.OneShot || !spec.OneShot:
		return nil, result.BadInput("%q has been started already; give each controller its own name", spec.Name)
	default:
		p.SetLauncher(spec.Launcher)
	}
	cs.Restart(p)
	return p.Life(), nil
}

// Restart begins a new life of a process that is down.
func (cs *Controllers) Restart(p *process.Process) {
	if p.Start(); !p.OneShot {
		cs.starting = append(cs.starting, p)
	}
}

// AwaitStarts waits for the controllers that the last step started.
func (cs *Controllers) AwaitStarts() error {
	starting := cs.starting
	if cs.starting = nil; len(starting) == 0 {
		return nil
	}
	_, err := cs.run.Wait(StartLimit, func() bool {
		for len(starting) > 0 && !starting[0].Activity().Starting {
			starting = starting[1:]
		}
		return len(starting) == 0
	})
	return err
}

// Find returns nil if no such process has been started.
func (cs *Controllers) Find(name string) *process.Process {
	if at := slices.IndexFunc(cs.All, func(p *process.Process) bool { return p.Name == name }); at >= 0 {
		return cs.All[at]
	}
	return nil
}

// Get is Find for a name that a step gives.
func (cs *Controllers) Get(name string) (*process.Process, error) {
	if p := cs.Find(name); p != nil {
		return p, nil
	}
	names := make([]string, len(cs.All))
	for i, p := range cs.All {
		names[i] = p.Name
	}
	return nil, source.Unknown("controller", name, names, CureForActor)
}

// Replicas lists the processes of a controller, or the one of a replica.
func (cs *Controllers) Replicas(name string) []*process.Process {
	return slices.DeleteFunc(slices.Clone(cs.All), func(p *process.Process) bool { return !cs.ledger.Covers(name, p.Name) })
}

// KillAll kills every controller that is running. Each restarts.
func (cs *Controllers) KillAll() {
	for _, p := range cs.All {
		if !p.OneShot {
			p.Kill(process.RestartDelay)
		}
	}
}

// Explain adds what each controller is doing to a failure.
func (cs *Controllers) Explain(failure *result.Failure) {
	for _, p := range cs.All {
		if !slices.ContainsFunc(failure.Controllers, func(s result.ControllerState) bool { return s.Name == p.Name }) {
			failure.Controllers = append(failure.Controllers, p.State())
		}
	}
}

// awaitExits gives up on a process that is hung: its connections are gone, so it can do no harm.
func (cs *Controllers) awaitExits() {
	if cs.run.Sched.Virtual() {
		return
	}
	gone := make(chan struct{})
	go func() {
		cs.host.Wait()
		close(gone)
	}()
	select {
	case <-gone:
	case <-time.After(5 * time.Second):
	}
}
