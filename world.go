package righting

import (
	"context"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

// World is one run of one scenario. Call its methods from steps and checks only, unless one says otherwise. Wherever
// a cluster is named, "" is the first. A step should return any error that it gets from the World.
type World struct{ world *world.World }

func wrap(w *world.World) *World { return world.State(w, func() *World { return &World{w} }) }

// WorldOf returns the World in the context of a godog step or hook; see [Suite.Godog]. It is nil for any other context
// that does not come from [World.Context].
func WorldOf(ctx context.Context) *World {
	if w := world.Of(ctx); w != nil {
		return wrap(w)
	}
	return nil
}

// State returns the scenario's one value of a type, zero at first. Steps keep their own state in it.
func State[T any](w *World) *T { return world.State(w.world, func() *T { return new(T) }) }

// Context ends when the scenario does.
func (w *World) Context() context.Context { return w.world.Ctx }

// Defect reports whether a registered defect is on.
func (w *World) Defect(name string) bool {
	on, err := w.world.Config.Defect(name)
	if err != nil {
		w.world.Fail(err)
	}
	return on
}

// Secret redacts a value of four bytes or more in every output. Any goroutine may call it.
func (w *World) Secret(value string) { w.world.Trace.Secrets.Add(value) }

// Wait lets the world run for d, or until done reports true, and says whether it did. done may be nil.
func (w *World) Wait(d time.Duration, done func() bool) (bool, error) { return w.world.Wait(d, done) }

// AddClusters starts a cluster for each name.
func (w *World) AddClusters(nodes int, names ...string) error {
	return w.world.Targets.AddClusters(nodes, names...)
}

// OfflineFor says how long a cluster has been offline, or 0 if it is not.
func (w *World) OfflineFor(cluster string) time.Duration {
	c, err := w.world.View.Cluster(cluster)
	if err != nil {
		w.world.View.Reject(err)
		return 0
	}
	return w.world.Wire.AwayFor(c.Name)
}

// Serve puts your fake of an outside service behind the fault layer, at http://name/ and https://name/. Controllers
// reach it with [Process.HTTPClient].
func (w *World) Serve(name string, handler http.Handler) error {
	return w.world.Targets.Serve(name, handler)
}

// Apply applies YAML or JSON manifests as the user.
func (w *World) Apply(cluster string, manifests []byte) error {
	parsed, err := manifest.Parse("manifests", 1, manifests)
	if err != nil {
		return err
	}
	return w.world.User.Apply(cluster, parsed, w.world.User.ApplyOne)
}

// Client returns the user's own client, for steps. Its writes are traced, and no fault touches it.
func (w *World) Client(cluster string, scheme *runtime.Scheme) (client.Client, error) {
	reach, err := w.world.User.Config(cluster)
	if err != nil {
		return nil, err
	}
	return client.New(reach, client.Options{Scheme: scheme})
}

// Get returns an object as of the change being judged, or nil. The name may be "namespace/name". Do not change it.
func (w *World) Get(cluster, kind, name string) *unstructured.Unstructured {
	return w.world.View.LookUp(ref.NewObject(cluster, kind, name)).Object
}

// List is Get for every object of a kind, in order of namespace and name. Do not change the slice either.
func (w *World) List(cluster, kind string) []*unstructured.Unstructured {
	return w.world.View.List(cluster, kind)
}

// Always adds an invariant for the rest of the scenario. holds is as for [Suite.Check].
func (w *World) Always(guarantee string, holds func() error) {
	w.world.Judge.Invariants.Always(guarantee, holds)
}

// Fault declares a fault of your own making. Call fired, from any goroutine, when it does its harm: if it never does,
// the scenario is inconclusive.
func (w *World) Fault(description string) (fired func()) {
	declared := w.world.Wire.Declare(description, w.world.Step.Line, w.world.Step.Index)
	return func() { declared.Fire(description) }
}

// Start starts a controller under a name. The step that calls it ends once the controller is ready, or after a minute.
func (w *World) Start(name string, c Controller) error {
	return w.world.Controllers.Start(name, name, vocab.Controller(c).Launchable())
}

// Run starts a program that is meant to end, such as an installer, and does not wait for it. Its context ends when a
// step stops or kills it. Once it has ended, another may take its name.
func (w *World) Run(name string, main func(context.Context, *Process) error) (*Program, error) {
	life, err := w.world.Controllers.RunOnce(name, func(ctx context.Context, life *process.Life) error { return main(ctx, &Process{life}) })
	if err != nil {
		return nil, err
	}
	return &Program{life}, nil
}
