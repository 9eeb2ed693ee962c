package steps

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/clusters/standins"
	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// podCountField says for each kind of workload which field of its spec asks for pods.
var podCountField = map[string]string{
	"Deployment": "replicas", "ReplicaSet": "replicas", "StatefulSet": "replicas", "ReplicationController": "replicas", "Job": "parallelism",
}

// tooManyPods judges a workload of a kind, or its Scale.
func tooManyPods(kind string, object *unstructured.Unstructured) error {
	switch object.GroupVersionKind().Group {
	case "", "apps", "batch", "autoscaling":
	default:
		return nil
	}
	field, isWorkload := podCountField[kind]
	count, _, _ := unstructured.NestedNumberAsFloat64(object.Object, "spec", field)
	if completions, limited, _ := unstructured.NestedNumberAsFloat64(object.Object, "spec", "completions"); limited {
		count = min(count, completions)
	}
	if !isWorkload || count <= standins.MaxPods {
		return nil
	}
	return fmt.Errorf("%s asks for %.0f pods in spec.%s, and a cluster can have up to %d",
		SpellObject("", kind, object.GetNamespace(), object.GetName()), count, field, standins.MaxPods)
}

func checkPodCounts(objects []manifest.Object) error {
	var problems []error
	for _, object := range objects {
		if err := tooManyPods(object.GetKind(), object.Unstructured); err != nil {
			problems = append(problems, badInput("%s:%d: %v; ask for fewer", object.File, object.Line, err))
		}
	}
	return errors.Join(problems...)
}

// limitPods ends the run at a write that asks for too many pods, before they are made.
func (w *World) limitPods(write trace.Event) {
	var object unstructured.Unstructured
	if podCountField[write.Kind] == "" || write.Subresource == "status" || len(write.Object) == 0 || object.UnmarshalJSON(write.Object) != nil {
		return
	}
	switch err := tooManyPods(write.Kind, &object); {
	case err == nil:
	case write.Role == trace.Scenario:
		w.fail(badInput("%v; ask for fewer", err))
	default:
		w.fail(result.Errorf(result.CheckUnmodelled, "as %q wrote it, %v; have the scenario ask for fewer", write.Actor, err))
	}
}
