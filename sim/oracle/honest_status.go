package oracle

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

var honestyKinds = []plan.Kind{{
	Topic: topic, Role: plan.Setting, Action: HonestStatus{},
	Sentence: `no status claims health that its workloads lack`, Example: `no status claims health that its workloads lack`,
	Doc: "An applied object that first became Ready or Available once its Deployments and StatefulSets had a ready pod " +
		"does not stay so for 5m while one of them has none (check honest-status).",
}}

// honestyLimit is how long a status may lag behind a workload.
const honestyLimit = 5 * time.Minute

// HonestStatus holds the health that objects report to that of their workloads.
type HonestStatus struct{}

// Do implements plan.Action.
func (HonestStatus) Do(w *world.World) error {
	line, claims := w.Step.Line, map[string]*healthClaim{}
	catchUp := w.CatchUp
	w.CatchUp = func() {
		catchUp()
		for _, applied := range w.Mistakes.Applied {
			if !applied.Custom {
				continue
			}
			object := w.View.Peek(applied.Object)
			if object == nil {
				continue
			}
			uid := string(object.GetUID())
			claims[uid] = cmp.Or(claims[uid], &healthClaim{})
			if down := claims[uid].judge(w, applied.Object, object); down != "" {
				failure := result.Errorf(result.CheckHonest, "a status must not claim health that its workloads lack, but %s has for %v, while %s has no ready pod",
					applied.Object, honestyLimit, down)
				failure.Kind = object.GetKind()
				w.FailAt(line, failure)
			}
		}
	}
	return nil
}

// healthClaim follows one object.
type healthClaim struct {
	// waited says that it did not claim health while a workload was still starting, and hasty that it did.
	waited, hasty, wasUp bool
	falseSince           time.Time
}

// judge names the workload about which the object has been wrong for too long, if any.
func (h *healthClaim) judge(w *world.World, o ref.Object, object *unstructured.Unstructured) string {
	down, claims := workloadDown(w, o, object), hasCondition(object, "Ready", "Available")
	switch {
	case !h.wasUp && down != "":
		h.waited, h.hasty = h.waited || !claims, h.hasty || claims
	case !h.wasUp:
		h.wasUp = claims && h.waited
	case h.hasty, down == "", !claims, w.Wire.AwayFor(w.View.Identify(o).Cluster) > 0:
		h.falseSince = time.Time{}
	case h.falseSince.IsZero():
		h.falseSince = time.Now()
	case time.Since(h.falseSince) >= honestyLimit:
		return down
	}
	return ""
}

func workloadDown(w *world.World, o ref.Object, owner *unstructured.Unstructured) string {
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		t, err := w.View.Table(o.Cluster, kind)
		if err != nil {
			continue
		}
		for _, workload := range t.Objects() {
			wanted, _, _ := unstructured.NestedInt64(workload.Object, "spec", "replicas")
			ready, _, _ := unstructured.NestedInt64(workload.Object, "status", "readyReplicas")
			if wanted > 0 && ready == 0 && metav1.IsControlledBy(workload, owner) {
				return ref.Object{Kind: kind, Namespace: workload.GetNamespace(), Name: workload.GetName()}.String()
			}
		}
	}
	return ""
}

// hasCondition reports whether a condition of one of the types is True.
func hasCondition(object *unstructured.Unstructured, types ...string) bool {
	field, _, _ := unstructured.NestedFieldNoCopy(object.Object, "status", "conditions")
	conditions, _ := field.([]any)
	return slices.ContainsFunc(conditions, func(item any) bool {
		condition, _ := item.(map[string]any)
		name, _ := condition["type"].(string)
		return condition["status"] == "True" && slices.Contains(types, name)
	})
}
