package oracle

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/judge"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
)

var leftoverKinds = []plan.Kind{{
	Topic: topic, Role: plan.Assertion, Action: NoLeftovers{}, Sentence: `nothing is left after a deletion`, Example: `nothing is left after a deletion`,
	Doc: `What "I delete" deleted is gone, with all that a controller made for it (check no-leftovers). An object was made for its owners ` +
		"or, with none, for the object whose reconcile created it, or for an earlier one that it is named, labelled or annotated after.",
}, {
	Topic: topic, Role: plan.Assertion, Action: NoLeftovers{BeyondCleanRuns: true},
	Sentence: `a deletion leaves no more than in a run without faults`, Example: `a deletion leaves no more than in a run without faults`,
	Doc: "Nothing is left after a deletion, but for what clean runs leave too.",
}, {
	Topic: topic, Role: plan.Setting, Action: MayRemain{}, Sentence: `{kind} may be left after a deletion`,
	Example: `PersistentVolumeClaim may be left after a deletion`, Doc: "For what a controller keeps on purpose.",
}}

// MayRemain exempts a kind.
type MayRemain struct{ Kind string }

// Do implements plan.Action.
func (a MayRemain) Do(w *world.World) error {
	w.Exempt.MayRemain = append(w.Exempt.MayRemain, world.Exemption{Kind: a.Kind})
	return nil
}

// NoLeftovers demands that what the user deleted is gone, with all that was made for it.
type NoLeftovers struct{ BeyondCleanRuns bool }

// Do implements plan.Action.
func (a NoLeftovers) Do(w *world.World) error {
	if a.BeyondCleanRuns && w.Config.Baseline == nil { // this is such a run
		return nil
	}
	return awaitEnd(w, result.CheckLeftovers, func() error { return a.find(w) })
}

func (a NoLeftovers) find(w *world.World) error {
	if len(w.User.Deleted) == 0 {
		return nil
	}
	for _, d := range w.User.Deleted {
		if object := w.View.LookUp(d.Object).Object; object != nil && object.GetUID() == d.UID {
			return judge.AboutKind{Kind: object.GetKind(), Err: claim.Gone(w.View, d.Object)()}
		}
	}
	surplus := sync.OnceValue(func() (ids []ref.Object) {
		for _, d := range differences(w, everywhere) {
			ids = append(ids, d.Surplus...)
		}
		return ids
	})
	var left []endstate.Difference
	for _, id := range endstate.Leftovers(lives(w)) {
		if !exempts(w.View, slices.Concat(w.Exempt.MayRemain, w.Exempt.MayDiffer), id, "") && (!a.BeyondCleanRuns || slices.Contains(surplus(), id)) {
			left = append(left, endstate.Difference{ID: id, Text: "is left, though what it was made for has been deleted"})
		}
	}
	return describe(w, left)
}

// lives describes each object that was written or deleted.
func lives(w *world.World) []endstate.Life {
	ids, deletions := w.Ledger.Objects(), map[ref.Object][]world.Deletion{}
	for _, d := range w.User.Deleted {
		id := w.View.Identify(d.Object)
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		deletions[id] = append(deletions[id], d)
	}
	all := make([]endstate.Life, len(ids))
	for i, id := range ids {
		object, record := w.View.Peek(id), w.Ledger.Record(id)
		life := endstate.Life{ID: id, Exists: object != nil, WrittenByController: record.WrittenByController}
		if creation := record.Creation; creation != nil {
			life.Made, life.Reconcile = creation.Role == trace.Controller, creation.Reconcile
			if object == nil {
				object = &unstructured.Unstructured{}
				_ = object.UnmarshalJSON(creation.Object) // the server sent it
			}
		}
		if object != nil {
			life.UIDs, life.CreatedAt = []string{string(object.GetUID())}, object.GetCreationTimestamp().Time
			life.Tags = slices.AppendSeq(slices.Collect(maps.Values(object.GetLabels())), maps.Values(object.GetAnnotations()))
			for _, owner := range object.GetOwnerReferences() {
				life.Owners = append(life.Owners, string(owner.UID))
			}
		}
		life.Deleted = deletions[ref.Object{Cluster: id.Cluster, Kind: "Namespace", Name: id.Namespace}] != nil
		for _, d := range slices.Backward(deletions[id]) {
			life.UIDs, life.CreatedAt, life.Deleted = append(life.UIDs, string(d.UID)), d.Created, true
		}
		life.Deleted = life.Deleted && !slices.ContainsFunc(deletions[id], func(d world.Deletion) bool { return d.Orphans })
		all[i] = life
	}
	return all
}
