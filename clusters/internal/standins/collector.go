package standins

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/sim/backend"
)

// collectTime passes before each move of the collector. An instant cascade would hide what a controller does while
// it sees half of one.
const collectTime = 20 * time.Millisecond

// collector is the garbage collector. Its keys are the IDs of objects of any kind.
type collector struct{ standIn }

func newCollector(s *Set) *collector {
	g := &collector{}
	g.standIn = s.standIn("garbage-collector", g.sync)
	return g
}

func hasFinalizer(e *control.Entry, finalizer string) bool {
	return e != nil && e.Deleting && slices.Contains(e.GetFinalizers(), finalizer)
}

func awaitsDependents(e *control.Entry) bool {
	return hasFinalizer(e, metav1.FinalizerDeleteDependents)
}

func (g *collector) add(e *control.Entry) { g.queue.AddAfter(e.ID(), collectTime) }

func (g *collector) observe(c change) {
	if c.gone || (awaitsDependents(c.Entry) && !awaitsDependents(c.before)) {
		for _, dependent := range g.cache.Dependents(c.GetUID()) {
			g.add(dependent)
		}
	}
	if c.before != nil {
		for _, ref := range c.before.Owners {
			if owner := g.cache.ByUID(ref.UID); awaitsDependents(owner) {
				g.add(owner)
			}
		}
	}
	suspect := !c.Deleting && slices.ContainsFunc(c.Owners, func(ref metav1.OwnerReference) bool {
		owner := g.knownOwner(c.Entry, ref)
		return owner == nil || awaitsDependents(owner)
	})
	if !c.gone && (suspect || awaitsDependents(c.Entry) || hasFinalizer(c.Entry, metav1.FinalizerOrphanDependents)) {
		g.add(c.Entry)
	}
}

func (g *collector) knownOwner(e *control.Entry, ref metav1.OwnerReference) *control.Entry {
	if owner := g.cache.ByUID(ref.UID); refersTo(e, ref, owner) {
		return owner
	}
	return nil
}

// refersTo goes by kind, namespace and name, as Kubernetes does when it looks an owner up.
func refersTo(e *control.Entry, ref metav1.OwnerReference, owner *control.Entry) bool {
	return owner != nil && owner.Kind.GroupKind() == schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind() &&
		owner.GetName() == ref.Name && (!owner.Kind.Namespaced || owner.GetNamespace() == e.GetNamespace())
}

func (g *collector) sync(ctx context.Context, id string) error {
	switch e := g.cache.ByID(id); {
	case e == nil:
		return nil
	case hasFinalizer(e, metav1.FinalizerOrphanDependents):
		return g.orphanDependents(ctx, e)
	case awaitsDependents(e):
		return g.releaseIfUnblocked(ctx, e)
	case !e.Deleting:
		return g.collect(ctx, e)
	}
	return nil
}

func (g *collector) orphanDependents(ctx context.Context, owner *control.Entry) error {
	if err := g.cache.CatchUp(ctx); err != nil {
		return err
	}
	for _, e := range g.cache.Dependents(owner.GetUID()) {
		if err := g.api.SetOwners(ctx, e.Kind, e, withoutOwner(e.Owners, owner.GetUID())); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return g.dropFinalizer(ctx, owner, metav1.FinalizerOrphanDependents)
}

func (g *collector) releaseIfUnblocked(ctx context.Context, owner *control.Entry) error {
	blocked := func() bool {
		return slices.ContainsFunc(g.cache.Dependents(owner.GetUID()), func(e *control.Entry) bool {
			return slices.ContainsFunc(e.Owners, func(ref metav1.OwnerReference) bool {
				return ref.UID == owner.GetUID() && ref.BlockOwnerDeletion != nil && *ref.BlockOwnerDeletion
			})
		})
	}
	if blocked() {
		return nil
	}
	if err := g.cache.CatchUp(ctx); err != nil || blocked() {
		return err
	}
	return g.dropFinalizer(ctx, owner, metav1.FinalizerDeleteDependents)
}

func (s standIn) dropFinalizer(ctx context.Context, e *control.Entry, finalizer string) error {
	return s.api.SetFinalizers(ctx, e.Kind, e, filter(e.GetFinalizers(), func(f string) bool { return f != finalizer }))
}

// collect deletes an object that no living owner wants, and otherwise drops its references to the dead ones.
func (g *collector) collect(ctx context.Context, e *control.Entry) error {
	var living []metav1.OwnerReference
	awaited := false
	served, err := g.set.config.Cluster.Kinds(ctx)
	if err != nil {
		return err
	}
	for _, ref := range e.Owners {
		kind, found := served.Find(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
		if (!found && !g.wentWithItsKind(e, ref)) || (kind.Namespaced && !e.Kind.Namespaced) {
			return nil // an owner that cannot be looked up keeps its dependents for ever
		}
		owner := g.knownOwner(e, ref)
		alive := owner != nil && !awaitsDependents(owner)
		if owner == nil && !refersTo(e, ref, g.cache.Retired(ref.UID)) {
			if alive, err = g.exists(ctx, kind, e.GetNamespace(), ref); err != nil {
				return err
			}
		}
		if awaited = awaited || awaitsDependents(owner); alive {
			living = append(living, ref)
		}
	}
	if len(living) == len(e.Owners) {
		return nil
	}
	if len(living) > 0 {
		return g.api.SetOwners(ctx, e.Kind, e, living)
	}
	options, dependents := propagating(metav1.DeletePropagationBackground), g.cache.Dependents(e.GetUID())
	switch finalizers := e.GetFinalizers(); {
	case awaited && slices.ContainsFunc(dependents, awaitsDependents):
		// The owners may form a circle, in which each would wait for the next.
	case awaited && len(dependents) > 0, slices.Contains(finalizers, metav1.FinalizerDeleteDependents):
		options = propagating(metav1.DeletePropagationForeground)
	case slices.Contains(finalizers, metav1.FinalizerOrphanDependents):
		options = propagating(metav1.DeletePropagationOrphan)
	}
	options.Preconditions = &metav1.Preconditions{UID: new(e.GetUID()), ResourceVersion: new(e.GetResourceVersion())}
	return g.api.Delete(ctx, e.Kind, e, options)
}

// wentWithItsKind reports whether an owner was deleted while the version in a reference was still served.
func (g *collector) wentWithItsKind(e *control.Entry, ref metav1.OwnerReference) bool {
	owner := g.cache.Retired(ref.UID)
	if !refersTo(e, ref, owner) {
		return false
	}
	_, stillServed := g.cache.Kind(owner.Kind.GroupKind())
	return !stillServed || owner.GetAPIVersion() == ref.APIVersion
}

// exists asks the API server about an owner that the cache lacks.
func (g *collector) exists(ctx context.Context, kind backend.Kind, namespace string, ref metav1.OwnerReference) (bool, error) {
	found, err := g.api.Identify(ctx, kind, namespace, ref.Name)
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return found.UID == ref.UID, err
}
