package steps

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/trace"
)

// deletion is an object that the user deleted.
type deletion struct {
	ref  objectRef
	uid  types.UID
	born time.Time
	// orphans says that its dependents were to stay.
	orphans bool
}

// nothingLeft is the claim that what the user deleted is gone, with all that was made for it.
func (w *World) nothingLeft() error {
	return w.noLeftoversAmong(func(endstate.Identity) bool { return true })
}

// noMoreLeft is the same claim, but for what clean runs leave too.
func (w *World) noMoreLeft() error {
	var differences []endstate.Difference
	return w.noLeftoversAmong(func(id endstate.Identity) bool {
		if differences == nil {
			differences = w.differences()
		}
		return slices.ContainsFunc(differences, func(d endstate.Difference) bool { return slices.Contains(d.Surplus, id) })
	})
}

func (w *World) noLeftoversAmong(counts func(endstate.Identity) bool) error {
	if len(w.deleted) == 0 {
		return nil
	}
	for _, d := range w.deleted {
		if object := w.lookUp(d.ref).object; object != nil && object.GetUID() == d.uid {
			return stillThere(d.ref, object)
		}
	}
	var left []endstate.Difference
	for _, id := range endstate.Leftovers(w.lives()) {
		if !w.exempts(w.kept, id, "") && !w.exempts(w.exempt, id, "") && counts(id) {
			left = append(left, endstate.Difference{Identity: id, Text: "is left, though what it was made for has been deleted"})
		}
	}
	return w.describe(left)
}

// lives describes each object that was written or deleted.
func (w *World) lives() []endstate.Life {
	ids, creations := w.ledger.objects()
	deletions := map[endstate.Identity][]deletion{}
	for _, d := range w.deleted {
		id := w.identify(d.ref)
		if _, written := creations[id]; !written && deletions[id] == nil {
			ids = append(ids, id)
		}
		deletions[id] = append(deletions[id], d)
	}
	lives := make([]endstate.Life, len(ids))
	for i, id := range ids {
		object, creation := w.peek(refOf(id)), creations[id]
		_, tended := w.tended.Load(id)
		life := endstate.Life{Identity: id, Exists: object != nil, Tended: tended}
		if creation != nil {
			life.Made, life.Reconcile = creation.Role == trace.Controller, creation.Reconcile
			if object == nil {
				object = &unstructured.Unstructured{}
				_ = object.UnmarshalJSON(creation.Object) // the server sent it
			}
		}
		if object != nil {
			life.UIDs, life.Born = []string{string(object.GetUID())}, object.GetCreationTimestamp().Time
			life.Tags = slices.AppendSeq(slices.Collect(maps.Values(object.GetLabels())), maps.Values(object.GetAnnotations()))
			for _, owner := range object.GetOwnerReferences() {
				life.Owners = append(life.Owners, string(owner.UID))
			}
		}
		life.Deleted = deletions[endstate.Identity{Cluster: id.Cluster, Kind: "Namespace", Name: id.Namespace}] != nil
		for _, d := range slices.Backward(deletions[id]) {
			life.UIDs, life.Born, life.Deleted = append(life.UIDs, string(d.uid)), d.born, true
		}
		life.Deleted = life.Deleted && !slices.ContainsFunc(deletions[id], func(d deletion) bool { return d.orphans })
		lives[i] = life
	}
	return lives
}
