package oracle

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/world"
)

// waitsOnBrokenPod reports whether the controllers have put a StatefulSet right, and Kubernetes will not replace a pod of
// the wrong spec because that pod is not ready. Kubernetes' manual calls the way out a forced rollback.
func waitsOnBrokenPod(w *world.World, all []endstate.Difference) bool {
	wrongSpec := func(d endstate.Difference) bool { return d.ID.Kind == "StatefulSet" && d.Weight() < endstate.OfHealth }
	if len(w.Mistakes.Made) == 0 || slices.ContainsFunc(all, wrongSpec) {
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
