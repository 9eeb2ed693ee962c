package upgrader

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/upgrader/api"
)

// view is what the rules see at one moment. The history is read last, so it is never behind the objects.
type view struct {
	operations []*api.Operation
	tasks      []*api.RuntimeTask
	past       history
}

// viewer is the state behind a scenario's rules.
type viewer struct {
	operations decoded[api.Operation]
	tasks      decoded[api.RuntimeTask]
	memory     memory
}

// onView makes a check of a rule.
func onView(rule func(*memory, view) error) func(*righting.World, righting.Args) error {
	return func(w *righting.World, _ righting.Args) (err error) {
		s := righting.State[viewer](w)
		var v view
		if v.operations, err = decodeAll(w, "Operation", &s.operations); err != nil {
			return err
		}
		if v.tasks, err = decodeAll(w, "RuntimeTask", &s.tasks); err != nil {
			return err
		}
		// A Background may state the rules before its scenarios give the cluster a version.
		if hosts := righting.State[installation](w).hosts; hosts != nil {
			v.past = hosts.history()
		}
		return rule(&s.memory, v)
	}
}

// decoded saves each rule from decoding the same objects again after every change.
type decoded[T any] struct {
	from  []*unstructured.Unstructured
	items []*T
}

func decodeAll[T any](w *righting.World, kind string, last *decoded[T]) ([]*T, error) {
	objects := w.List("", kind)
	if slices.Equal(objects, last.from) {
		return last.items, nil
	}
	items := make([]*T, len(objects))
	for i, object := range objects {
		if known := slices.Index(last.from, object); known >= 0 {
			items[i] = last.items[known]
			continue
		}
		items[i] = new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(withoutHistory(object), items[i]); err != nil {
			return nil, fmt.Errorf("%s %s cannot be read: %w", kind, object.GetName(), err)
		}
	}
	last.from, last.items = slices.Clone(objects), items
	return items, nil
}

// withoutHistory leaves out the managed fields and the timestamps, which are most of the cost of decoding.
func withoutHistory(object *unstructured.Unstructured) map[string]any {
	all, _ := object.Object["metadata"].(map[string]any)
	metadata := map[string]any{"name": all["name"], "uid": all["uid"], "generation": all["generation"], "labels": all["labels"]}
	return map[string]any{"metadata": metadata, "spec": object.Object["spec"], "status": object.Object["status"]}
}
