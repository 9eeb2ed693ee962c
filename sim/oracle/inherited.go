package oracle

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
)

// limitOfKubernetes names what Kubernetes itself does not let a correction undo, if that explains the differences.
func limitOfKubernetes(w *world.World, all []endstate.Difference) string {
	switch {
	case len(w.Mistakes.Made) == 0:
	case slices.ContainsFunc(all, func(d endstate.Difference) bool {
		return d.ID.Kind == view.CRD.Kind && strings.HasPrefix(d.Path, "status.storedVersions")
	}):
		return "CustomResourceDefinition keeps a version that was stored"
	case waitsOnBrokenPod(w, all):
		return "StatefulSet waits on a broken pod"
	}
	return ""
}

// waitsOnBrokenPod reports whether the controllers have put a StatefulSet right, and Kubernetes will not replace a pod of
// the wrong spec because that pod is not ready. Kubernetes' manual calls the way out a forced rollback.
func waitsOnBrokenPod(w *world.World, all []endstate.Difference) bool {
	wrongSpec := func(d endstate.Difference) bool { return d.ID.Kind == "StatefulSet" && d.Weight() < endstate.OfHealth }
	if slices.ContainsFunc(all, wrongSpec) {
		return false
	}
	for _, c := range w.View.Clusters() {
		for _, set := range w.View.List(c.Name, "StatefulSet") {
			strategy, _, _ := unstructured.NestedString(set.Object, "spec", "updateStrategy", "type")
			wanted, _, _ := unstructured.NestedString(set.Object, "status", "updateRevision")
			// Under OnDelete, to replace pods is the operator's own work.
			if strategy == string(appsv1.RollingUpdateStatefulSetStrategyType) && slices.ContainsFunc(w.View.List(c.Name, "Pod"), func(pod *unstructured.Unstructured) bool {
				return metav1.IsControlledBy(pod, set) && pod.GetLabels()[appsv1.StatefulSetRevisionLabel] != wanted && !hasCondition(pod, "Ready")
			}) {
				return true
			}
		}
	}
	return false
}
