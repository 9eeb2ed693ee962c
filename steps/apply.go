package steps

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/result"
)

// A real API server takes a moment to serve a new CRD, and tells nobody when its discovery does.
const (
	crdLimit = time.Minute
	crdPoll  = 20 * time.Millisecond
)

// Apply applies YAML or JSON manifests as the user.
func (w *World) Apply(cluster string, manifests []byte) error {
	objects, err := manifest.Parse("manifests", 1, manifests)
	if err != nil {
		return err
	}
	return w.applyAll(objects, func(object manifest.Object) error { return w.apply(cluster, object) }, cluster)
}

func (w *World) applyAsUser(cluster string, objects []manifest.Object) error {
	return w.applyAll(objects, func(object manifest.Object) error { return w.applyFallibly(cluster, object) }, cluster)
}

// applyAll applies namespaces and CRDs first, and waits until the new kinds are served.
func (w *World) applyAll(objects []manifest.Object, apply func(manifest.Object) error, cluster string) error {
	var first, rest []manifest.Object
	var kinds backend.Kinds
	for _, object := range objects {
		switch gvk := object.GroupVersionKind(); {
		case gvk == crdKind:
			kinds, first = append(kinds, definedKinds(object.Unstructured)...), append(first, object)
		case gvk.Group == "" && gvk.Kind == "Namespace":
			first = append(first, object)
		default:
			rest = append(rest, object)
		}
	}
	for _, object := range first {
		if err := w.apply(cluster, object); err != nil {
			return err
		}
	}
	if err := w.awaitKinds(cluster, kinds); err != nil {
		return err
	}
	for _, object := range rest {
		if err := apply(object); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) awaitKinds(cluster string, wanted backend.Kinds) error {
	c, err := w.cluster(cluster)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(crdLimit); len(wanted) > 0; {
		served, err := c.Kinds(w.ctx)
		wanted = slices.DeleteFunc(wanted, func(k backend.Kind) bool {
			_, found := served.Find(k.GroupVersionKind)
			return found
		})
		if len(wanted) == 0 {
			break
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("cluster %q does not serve %s %v after its CRD was applied (last error: %v)", c.name, wanted[0].Kind, crdLimit, err)
		}
		if _, err := w.Wait(crdPoll, nil); err != nil {
			return err
		}
	}
	return nil
}

// apply applies one object.
func (w *World) apply(cluster string, object manifest.Object) error {
	c, err := w.cluster(cluster)
	if err != nil {
		return err
	}
	kinds, err := c.served(w.ctx)
	if err != nil {
		return err
	}
	kind, served := kinds.Find(object.GroupVersionKind())
	if !served {
		if _, builtin := builtinKinds().Find(object.GroupVersionKind()); builtin && w.runner.Backend.Traits().VirtualTime {
			return w.notModelled(object.GroupVersionKind().String())
		}
		return unservedKind(object, kinds)
	}
	request := call{method: http.MethodPatch, contentType: "application/apply-patch+yaml", query: "&force=true", body: object.Object}
	if object.GetName() == "" {
		request = call{method: http.MethodPost, body: object.Object}
	}
	_, err = w.request(c, kind.Path(cmp.Or(object.GetNamespace(), defaultNamespace), object.GetName()), request)
	if err != nil && result.FailureOf(err).Check == result.CheckBadInput {
		return fmt.Errorf("%s:%d: %w", object.File, object.Line, err)
	}
	return err
}

func unservedKind(object manifest.Object, kinds backend.Kinds) error {
	if other, found := kinds.Resolve(object.GetKind()); found && other.Kind == object.GetKind() {
		return badInput("%s:%d: %s is not served as %s; use apiVersion %s", object.File, object.Line, other.Kind, object.GetAPIVersion(), other.GroupVersion())
	}
	return badInput("%s:%d: %v", object.File, object.Line, unknownKind(object.GetKind(), kinds))
}
