package oracle

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
)

// success is the phase or the condition of work that is over.
var success = []string{"Completed", "Complete", "Succeeded"}

// isIncidental reports whether finished work rightly depends on the way there. Each change of the user's may call for more
// of it, and what a controller has made for its own ends may try as often as it needs.
func isIncidental(w *world.World, state endstate.State, d endstate.Difference) bool {
	// What serves for good may say that it has completed too, as a rollout does.
	if itself := d.ID.Kind + "/" + d.ID.Name; d.IsStageNotSeen() && succeeded(w, itself) != nil {
		_, running := state.WorkOf(itself)
		return !running
	}
	owner := succeeded(w, d.Owner)
	switch {
	case d.Finished:
		return len(w.Mistakes.Made) > 0 && d.Surplus != nil || owner != nil && wasCorrectedTooLate(w, owner) ||
			!slices.ContainsFunc(w.Ledger.Objects(), func(id ref.Object) bool { return id.Kind+"/"+id.Name == d.Owner && w.Ledger.MadeByUser(id) })
	case owner == nil:
		return false
	}
	finished, running := state.WorkOf(d.Owner)
	return isSpentInput(w, d) || finished && !running && wasCorrectedTooLate(w, owner)
}

// wasCorrectedTooLate reports whether an owner had succeeded by the time that a mistake in it was corrected.
func wasCorrectedTooLate(w *world.World, owner *unstructured.Unstructured) bool {
	var dated struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(owner.Object, &dated) != nil {
		return false
	}
	began := time.Now().Add(-w.Trace.Now())
	return slices.ContainsFunc(w.Mistakes.Made, func(m *world.Mistake) bool {
		// A condition's time has lost its fraction of a second.
		latest := began.Add(m.From + m.Lasts - time.Second)
		return w.View.Peek(m.Object) == owner && slices.ContainsFunc(dated.Status.Conditions, func(c metav1.Condition) bool {
			return slices.Contains(success, c.Type) && c.Status == metav1.ConditionTrue && !c.LastTransitionTime.IsZero() && c.LastTransitionTime.Time.Before(latest)
		})
	})
}

// isSpentInput reports whether a difference is in settings that only ended work has read.
func isSpentInput(w *world.World, d endstate.Difference) bool {
	if d.Path == "" || d.ID.Kind != "ConfigMap" && d.ID.Kind != "Secret" {
		return false
	}
	pods, err := w.View.Table(d.ID.Cluster, "Pod")
	if err != nil {
		return false
	}
	objects := slices.Clone(pods.Objects())
	for _, id := range w.Ledger.Objects() {
		if object := w.View.Peek(id); object != nil && id.Cluster == d.ID.Cluster {
			objects = append(objects, object)
		}
	}
	return endstate.IsSpent(d.ID, objects)
}

// succeeded returns an object such as "Backup/nightly" if it is the user's, and says that its work is over.
func succeeded(w *world.World, kindAndName string) *unstructured.Unstructured {
	for _, o := range objectsOfUser(w) {
		phase, _, _ := unstructured.NestedString(o.Object, "status", "phase")
		if o.GetKind()+"/"+o.GetName() == kindAndName && (slices.Contains(success, phase) || hasCondition(o, success...)) {
			return o
		}
	}
	return nil
}
