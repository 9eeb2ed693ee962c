package steps

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

const waitPattern = `I wait {duration}`

func userSteps() []definition {
	return []definition{{
		pattern: `I apply {string}( in cluster {cluster})`, example: `I apply "testdata/orders.yaml"`,
		doc: "A server-side apply, with strict field validation, of a file, a folder or a kustomization. The path is relative to the feature file.",
		check: func(s *scope, a Args) error {
			objects, err := s.load(a.Text(0))
			return errors.Join(err, s.checkManifests(a.Text(1), objects))
		},
		act: func(w *World, a Args) error {
			objects, err := w.scope.load(a.Text(0))
			if err != nil {
				return err
			}
			return w.applyAsUser(a.Text(1), objects)
		},
	}, {
		pattern: `I apply( in cluster {cluster}):`, example: `I apply:`, doc: "The same, of the YAML in the doc string.",
		check: func(s *scope, a Args) error {
			objects, err := s.parseBlock(a)
			return errors.Join(err, s.checkManifests(a.Text(0), objects))
		},
		act: func(w *World, a Args) error {
			objects, err := w.scope.parseBlock(a)
			if err != nil {
				return err
			}
			return w.applyAsUser(a.Text(0), objects)
		},
	}, {
		pattern: `I set {path} of {object} to {value}`, example: `I set spec.replicas of Database "orders" to 3`,
		doc: "The value is YAML. Missing parents are created. A field under status is set through that subresource.",
		check: func(_ *scope, a Args) error {
			_, err := stepValue(a.Text(2))
			return err
		},
		act: func(w *World, a Args) error {
			field, err := w.fieldOf(a.values[1].object, a.values[0].path)
			if err != nil {
				return err
			}
			value, err := valueFor(a.Text(2), field)
			if err != nil {
				return err
			}
			return w.setAsUser(a.values[1].object, a.values[0], value)
		},
	}, {
		pattern: `I remove {path} of/from {object}`, example: `I remove metadata.labels.tier of Database "orders"`,
		doc: "Removes a field, or an item of a list. It must be there, unless a fault may have changed that.", act: remove,
	}, {
		pattern: `I delete {object}`, example: `I delete Database "orders"`, doc: "It does not wait. Dependents go in the background.",
		act: deleteWith(metav1.DeletePropagationBackground),
	}, {
		pattern: `I delete {object} in the foreground`, example: `I delete Database "orders" in the foreground`,
		doc: "The object stays until its dependents have gone.", act: deleteWith(metav1.DeletePropagationForeground),
	}, {
		pattern: `I delete {object} and orphan its dependents`, example: `I delete Database "orders" and orphan its dependents`,
		doc: "Its dependents stay.", act: deleteWith(metav1.DeletePropagationOrphan),
	}, {
		pattern: `I delete and recreate {object}`, example: `I delete and recreate Database "orders"`,
		doc: "Waits up to 5m for it to go, then makes it again with the same spec, labels and annotations.", act: recreate,
	}, {
		pattern: waitPattern, example: `I wait 10m`, doc: `A duration may also be spelled "10 minutes".`, keepsGoals: true,
		act: func(w *World, a Args) error {
			_, err := w.Wait(a.Duration(0), nil)
			return err
		},
	}, {
		pattern: `I first get {path} of {object} wrong, as {value}, and correct it after {duration}`,
		example: `I first get spec.image of Database "orders" wrong, as "db:typo", and correct it after 2m`,
		doc:     "A fault. The next step that applies or sets that field gives it this value, waits, and then gives it the right one.",
		fault:   true, act: armMistake,
	}}
}

func (s *scope) parseBlock(a Args) ([]manifest.Object, error) {
	return manifest.Parse(s.scenario.File, a.step.DocString.Line, []byte(a.step.DocString.Content))
}

func (s *scope) checkManifests(cluster string, objects []manifest.Object) error {
	s.declareKinds(objects)
	problems := []error{s.checkCluster(cluster), checkPodCounts(objects)}
	for _, object := range objects {
		if _, known := s.kinds.Find(object.GroupVersionKind()); !known && !s.open {
			problems = append(problems, unservedKind(object, s.kinds))
		}
	}
	return errors.Join(problems...)
}

func remove(w *World, a Args) error {
	ref, path := a.values[1].object, a.values[0].path
	if _, err := w.fieldOf(ref, path); err != nil {
		return err
	}
	live, err := w.fetch(ref)
	if err != nil {
		return err
	}
	if _, present := path.Get(live.Object); !present && !w.retrying && w.layer.FaultState().Fired == 0 {
		return badInput("%s has no %s to remove; check the path", ref, a.Text(0))
	}
	return w.set(ref, path, nil)
}

func deleteWith(propagation metav1.DeletionPropagation) func(*World, Args) error {
	return func(w *World, a Args) error { return w.delete(a.values[0].object, propagation) }
}

func (w *World) delete(ref objectRef, propagation metav1.DeletionPropagation) error {
	live, err := w.fetch(ref)
	if err == nil {
		w.deleted = append(w.deleted, deletion{ref, live.GetUID(), live.GetCreationTimestamp().Time, propagation == metav1.DeletePropagationOrphan})
		_, err = w.requestOn(ref, call{method: http.MethodDelete, body: metav1.DeleteOptions{PropagationPolicy: &propagation}})
	}
	// After a fault the object may rightly be gone already.
	if isNotFound(err) && (w.retrying || w.lenient()) {
		return nil
	}
	return err
}

// recreateLimit is how long the user waits for finalizers before making an object again.
const recreateLimit = 5 * time.Minute

func recreate(w *World, a Args) error {
	ref := a.values[0].object
	old, err := w.fetch(ref)
	if err != nil {
		return err
	}
	if err := w.delete(ref, metav1.DeletePropagationBackground); err != nil {
		return err
	}
	gone := goal{text: fmt.Sprintf("within %v %s is gone, so that it can be recreated", recreateLimit, ref), limit: recreateLimit}
	gone.holds = func() error { return stillThere(ref, w.lookUp(ref).object) }
	if err := w.within(gone); err != nil {
		return err
	}
	fresh := &unstructured.Unstructured{Object: old.DeepCopy().Object}
	delete(fresh.Object, "status")
	delete(fresh.Object, "metadata")
	fresh.SetNamespace(old.GetNamespace())
	fresh.SetName(old.GetName())
	fresh.SetLabels(old.GetLabels())
	fresh.SetAnnotations(old.GetAnnotations())
	return w.apply(ref.cluster, manifest.Object{Unstructured: fresh, File: w.job.Scenario.File, Line: a.step.Line})
}

// set changes one field by a merge patch, which no other writer's change can conflict with.
func (w *World) set(ref objectRef, path fieldpath.Path, value any) error {
	live, err := w.fetch(ref)
	if err != nil {
		return err
	}
	changed, err := path.Set(live.DeepCopy().Object, value)
	if err != nil {
		return badInput("%s cannot be changed so: %v", ref, err)
	}
	patch, err := mergePatch(live.Object, changed)
	if err != nil {
		return err
	}
	c := call{method: http.MethodPatch, contentType: "application/merge-patch+json", body: patch}
	if _, ofStatus := patch["status"]; ofStatus {
		status := c
		status.subresource = "status"
		if _, err := w.requestOn(ref, status); !isNotFound(err) { // else the kind has no such subresource
			return err
		}
	}
	_, err = w.requestOn(ref, c)
	return err
}
