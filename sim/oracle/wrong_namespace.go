package oracle

import (
	"fmt"
	"maps"
	"slices"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
)

// wrongNamespace finds a statement that was true only because it looked in the wrong namespace.
func wrongNamespace(w *world.World) Oracle {
	return Oracle{Verdict: func() *result.Failure {
		for _, subject := range w.View.Subjects {
			if problem := lookedAmiss(w, subject.Object); problem != "" {
				return result.Errorf(result.CheckUntested, "%s", problem).At(subject.Line)
			}
		}
		return nil
	}}
}

func lookedAmiss(w *world.World, o ref.Object) string {
	c, _ := w.View.Cluster(o.Cluster) // the statement has been judged
	t := c.Followed(o.Kind)
	if t == nil || !t.Kind.Namespaced {
		return ""
	}
	ever := func(t *view.Table) []view.Key {
		return slices.SortedFunc(slices.Values(slices.AppendSeq(w.Ledger.Keys(c.Name, t.Kind.Kind), maps.Keys(t.UIDs))), view.Key.Compare)
	}
	key := t.KeyOf(o)
	if namespaces := c.Followed("Namespace"); namespaces != nil && key.Namespace != ref.DefaultNamespace {
		var known []string
		for _, namespace := range ever(namespaces) {
			known = append(known, namespace.Name)
		}
		if !slices.Contains(known, key.Namespace) {
			return fmt.Sprint("no such namespace ever existed, so this step proves nothing: ", source.Unknown("namespace", key.Namespace, known, "make it in an earlier step"))
		}
	}
	if _, seen := t.UIDs[key]; seen || o.Name == "" || slices.Contains(ever(t), key) {
		return ""
	}
	for _, other := range ever(t) {
		// A step that names its namespace may mean that an object was not copied there, but hardly of one that was deleted.
		object := t.Row(other).Object
		if other.Name == o.Name && (o.Namespace == "" || object == nil || object.GetDeletionTimestamp() != nil) {
			return fmt.Sprintf("%s never existed in the namespace %q, so this step proves nothing; did you mean %q?", o, key.Namespace, other.Namespace+"/"+other.Name)
		}
	}
	return ""
}
