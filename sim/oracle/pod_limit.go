package oracle

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

// podCountField says for each kind of workload which field of its spec asks for pods.
var podCountField = map[string]string{
	"Deployment": "replicas", "ReplicaSet": "replicas", "StatefulSet": "replicas", "ReplicationController": "replicas", "Job": "parallelism",
}

// podLimit ends the run at a write that asks for too many pods, before they are made.
func podLimit(*world.World) Oracle {
	return Oracle{Observe: func(write wire.Observation) error {
		var object unstructured.Unstructured
		if podCountField[write.Kind] == "" || write.Subresource == "status" || len(write.Object) == 0 || object.UnmarshalJSON(write.Object) != nil {
			return nil
		}
		switch err := TooManyPods(write.Kind, &object); {
		case err == nil:
			return nil
		case write.Role == trace.Scenario:
			return result.BadInput("%v; ask for fewer", err)
		default:
			return result.Errorf(result.CheckUnmodelled, "as %q wrote it, %v; have the scenario ask for fewer", write.Actor, err)
		}
	}}
}

// TooManyPods judges a workload of a kind, or its Scale.
func TooManyPods(kind string, object *unstructured.Unstructured) error {
	field, isWorkload := podCountField[kind]
	if !isWorkload || !slices.Contains([]string{"", "apps", "batch", "autoscaling"}, object.GroupVersionKind().Group) {
		return nil
	}
	count, _, _ := unstructured.NestedNumberAsFloat64(object.Object, "spec", field)
	if completions, limited, _ := unstructured.NestedNumberAsFloat64(object.Object, "spec", "completions"); limited {
		count = min(count, completions)
	}
	if count <= backend.MaxPods {
		return nil
	}
	return fmt.Errorf("%s asks for %.0f pods in spec.%s, and a cluster can have up to %d",
		ref.Object{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}, count, field, backend.MaxPods)
}
