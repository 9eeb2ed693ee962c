// Package world holds the parts of one run of one scenario: its clusters, servers, controllers and user, and what
// watches and judges them. No part points back at the World.
//
// It is internal to Righting: its exports are no promise.
package world

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/hotloop"
	"github.com/righting-harness/righting/sim/judge"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/webhooks"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/run"
	"github.com/righting-harness/righting/sim/shipped"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/wire"
)

// Input reads the manifests that steps give.
type Input interface {
	Load(path string) ([]ref.Manifest, error)
	// LoadShipped takes files of values for a Helm chart, and passes over what is remote.
	LoadShipped(path string, values []string) ([]ref.Manifest, error)
	Parse(ref.Block) ([]ref.Manifest, error)
}

// Config is what is known of a run before it starts.
type Config struct {
	Backend     backend.Backend
	Seed        uint64
	VirtualTime bool
	Input       Input
	// Controllers are those that a step may start by name.
	Controllers map[string]Controller
	// Defect reports whether a registered defect is on.
	Defect func(name string) (bool, error)
	// Clusters are those that steps will ask for, and Actors the controllers that they name.
	Clusters []backend.Spec
	Actors   []string
	// Baseline is how runs without faults end, if a step compares with those.
	Baseline *endstate.Baseline
	// Survey asks that the fields which the user supplies are noted.
	Survey bool
	// Coverage, if set, is told which code the controllers reach.
	Coverage *process.Coverage
	// Keep and LogDir are for the clusters and servers of a failed run.
	Keep   bool
	LogDir string
}

// StartsPods reports whether a controller that the steps name starts as the pod of its workload.
func (c Config) StartsPods() bool {
	return slices.ContainsFunc(c.Actors, func(name string) bool { return c.Controllers[name].AsPod })
}

// World is everything that one run has made. Unless a part says otherwise, it belongs to the goroutine that takes the steps.
type World struct {
	*run.Run
	Config      Config
	Wire        *wire.Layer
	View        *view.View
	Ledger      *view.Ledger
	Deadlines   *judge.Deadlines
	Judge       *judge.Judge
	Targets     *Targets
	Datastores  *Datastores
	Hosts       *Hosts
	Webhooks    *Webhooks
	Controllers *Controllers
	User        *User
	Mistakes    *Mistakes
	Outages     *Outages
	PodRules    *PodRules
	Rest        *Rest
	// Exempt is what the scenario leaves out of the checks of its end.
	Exempt Exemptions
	// Observers are told of each request, on the goroutine that made it. Add them before the first step.
	Observers []func(wire.Observation)

	states sync.Map
	// installed has a key for each ref.Object that an installation made.
	installed sync.Map
}

// Exemptions are kinds, or with a path one of their fields.
type Exemptions struct{ MayDiffer, MayRemain []Exemption }

// Exemption with no path is of whether such objects exist.
type Exemption struct{ Kind, Path string }

type contextKey struct{}

// Of returns the World of a run's context, or nil.
func Of(ctx context.Context) *World {
	w, _ := ctx.Value(contextKey{}).(*World)
	return w
}

// New makes a world with nothing in it. A virtual one must be made inside a bubble.
func New(outer context.Context, config Config) *World {
	r := run.New(outer, config.Seed, config.VirtualTime)
	w := &World{Run: r, Config: config, View: view.New(r), Ledger: view.NewLedger()}
	r.Ctx, r.CatchUp = context.WithValue(r.Ctx, contextKey{}, w), w.View.CatchUp
	w.Wire = wire.New(r.Ctx, r.Sched, r.Trace, w.observe)
	p := parts{r, w.Wire, w.View, config}
	w.Deadlines = &judge.Deadlines{Wire: w.Wire}
	w.Webhooks = &Webhooks{parts: p, routers: map[string]*webhooks.Router{}, addresses: map[string][]shipped.WebhookAddress{}}
	w.Targets = &Targets{parts: p, webhooks: w.Webhooks, prepared: map[string]backend.Cluster{}}
	w.User = &User{parts: p, deadlines: w.Deadlines, actor: w.Wire.Connect(&wire.Actor{Name: UserName, Role: trace.Scenario})}
	w.Mistakes = &Mistakes{parts: p, user: w.User}
	w.Outages = &Outages{parts: p, deadlines: w.Deadlines}
	w.PodRules = &PodRules{parts: p, deadlines: w.Deadlines}
	w.Hosts = &Hosts{parts: p, targets: w.Targets, ByName: map[string]backend.Host{}}
	w.Datastores = &Datastores{parts: p, targets: w.Targets, user: w.User, hosts: w.Hosts, byName: map[string]*Datastore{}}
	w.Controllers = newControllers(p, w.Ledger, w.Webhooks, w.Targets, w.User)
	w.Rest = &Rest{parts: p, ledger: w.Ledger, controllers: w.Controllers, outages: w.Outages, Loops: []*hotloop.Counter{&w.Controllers.host.Reconciles}}
	w.Judge = judge.New(r, w.View, w.Ledger, w.Deadlines, w.Rest)
	return w
}

func (w *World) observe(o wire.Observation) {
	if o.Kind == "Lease" && o.Role == trace.Controller && o.Name != "" {
		w.Controllers.host.NoteLease(o.Actor, ref.ObjectOf(o.Call).String())
	}
	if changed := w.Ledger.Add(o.Event); o.Role == trace.StandIn && !changed {
		return
	}
	defer w.Sched.Wake()
	if o.Created && o.Role == trace.Scenario && w.User.Installing.Load() {
		w.installed.Store(ref.ObjectOf(o.Call), true)
	}
	if o.Role != trace.StandIn {
		for _, observe := range w.Observers {
			observe(o)
		}
	}
}

// Close stops all that the scenario started, and returns the first trouble that a backend reports.
func (w *World) Close(failed bool) error {
	w.Run.Close(failed, w.Controllers.awaitExits)
	return w.Targets.closeClusters(failed)
}

// State returns the run's one value of a type, for a registered step. Any goroutine may call it.
func State[T any](w *World, fresh func() *T) *T {
	key := (*T)(nil)
	state, found := w.states.Load(key)
	if !found {
		state, _ = w.states.LoadOrStore(key, fresh())
	}
	return state.(*T)
}

// parts is what every part works with.
type parts struct {
	run    *run.Run
	wire   *wire.Layer
	view   *view.View
	config Config
}

func (p parts) traits() backend.Traits { return p.config.Backend.Traits() }

// declare makes the current step a fault that must fire.
func (p parts) declare() *wire.Fault {
	return p.wire.Declare(p.run.Step.Text, p.run.Step.Line, p.run.Step.Index)
}

// DeclareFault makes the current step a fault that must fire.
func (w *World) DeclareFault() *wire.Fault { return w.Targets.declare() }

// faultBegun is true from a fault's start, since one that kills a controller may fire only once that is back.
func (p parts) faultBegun() bool {
	faults := p.wire.FaultState()
	return faults.Fired > 0 || faults.Active
}

// unmodelled ends a run that asked for something which the harness only pretends to have.
func (p parts) unmodelled(what string) { p.run.Fail(p.notModelled(what)) }

func (p parts) notModelled(what string) error {
	return result.Errorf(result.CheckUnmodelled, "not modelled on %s: %s; run this scenario on a more real backend", p.traits().Name, what)
}

func (p parts) logs() backend.Logs {
	return backend.Logs{Dir: p.config.LogDir, Redact: p.run.Trace.Secrets.Redact}
}

// closeAtEnd closes a host or a datastore when the scenario ends. If that failed, its log is saved first.
func (p parts) closeAtEnd(name string, server backend.Server) {
	p.run.OnClose(func(failed bool) {
		if failed && p.config.LogDir != "" {
			if err := p.saveLog(name, server); err != nil {
				p.run.Note("saving the log of %s: %v", name, err)
			}
		}
		if err := server.Close(); err != nil {
			p.run.Note("closing %s: %v", name, err)
		}
	})
}

func (p parts) saveLog(name string, server backend.Server) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(p.run.Ctx), time.Minute)
	defer cancel()
	var log bytes.Buffer
	if err := server.WriteLog(ctx, &log); err != nil || log.Len() == 0 {
		return err
	}
	return p.logs().Save(name+".log", log.Bytes())
}
