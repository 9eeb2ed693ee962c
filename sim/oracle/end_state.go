package oracle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/judge"
	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
)

var endStateKinds = []plan.Kind{{
	Topic: topic, Role: plan.Assertion, Action: SameEndState{},
	Sentence: `the end state is that of a run without faults`, Example: `the end state is that of a run without faults`,
	Doc: "Every object that was written is as clean runs leave it, but for what varies among those, and for history such as counters (check same-end-state). " +
		"Those runs keep the faults that registered steps make.",
}, {
	Topic: topic, Role: plan.Assertion, Action: SameEndState{ButForDetails: true},
	Sentence: `the end state is that of a run without faults, but for details`, Example: `the end state is that of a run without faults, but for details`,
	Doc: "The same, without labels, annotations, and all of a status but its phase and conditions.",
}, {
	Topic: topic, Role: plan.Setting, Action: MayDiffer{}, Sentence: `({path} of ){kind} may differ between runs`,
	Example: `status.lastBackup of Database may differ between runs`, Doc: "Leaves a field, or all objects of a kind, out of the comparison with clean runs.",
}}

// Compares reports whether an action needs to know how clean runs end.
func Compares(action plan.Action) bool {
	return len(plan.Find[SameEndState](action))+len(plan.Find[SameHistory](action))+len(plan.Find[GoesOn](action)) > 0 ||
		slices.Contains(plan.Find[NoLeftovers](action), NoLeftovers{BeyondCleanRuns: true})
}

// SameEndState demands that the run ends as clean ones do.
type SameEndState struct{ ButForDetails bool }

// Do implements plan.Action.
func (a SameEndState) Do(w *world.World) error {
	if w.Config.Baseline == nil { // this is such a run
		return nil
	}
	return awaitEnd(w, result.CheckEndState, func() error {
		return describe(w, slices.DeleteFunc(differences(w, everywhere), func(d endstate.Difference) bool {
			return a.ButForDetails && d.Weight() == endstate.OfDetail
		}))
	})
}

// MayDiffer exempts a field, or with no path the objects of a kind.
type MayDiffer struct {
	Path fieldpath.Path
	Kind string
}

// Do implements plan.Action. It refuses a path that no cluster which serves the kind allows.
func (a MayDiffer) Do(w *world.World) error {
	w.Exempt.MayDiffer = append(w.Exempt.MayDiffer, world.Exemption{Kind: a.Kind, Path: a.Path.String()})
	var refusal error
	for _, c := range w.View.Clusters() {
		if kind, err := c.Resolve(a.Kind); err == nil {
			if _, err = view.SchemaOf(kind).At(a.Path, kindschema.Covering); err == nil {
				return nil
			}
			refusal = cmp.Or(refusal, result.BadInput("%v", err))
		}
	}
	return refusal
}

func awaitEnd(w *world.World, check result.Check, holds claim.Claim) error {
	return w.Judge.Goals.Await(judge.Goal{Text: w.Step.Text, Holds: holds, Limit: w.Rest.LastWrites(), Check: check})
}

// EndStateAfter lets the world run for d, and describes it then.
func EndStateAfter(w *world.World, d time.Duration) (endstate.State, error) {
	if err := w.Sleep(d); err != nil {
		return nil, err
	}
	endState(w, everywhere) // follows every kind, so that the second look sees one moment
	w.View.Refresh()
	return endState(w, everywhere), w.Failed()
}

func everywhere(ref.Object) bool { return true }

// endState describes the objects that were written, and those of the baseline, as they are now.
func endState(w *world.World, within func(ref.Object) bool) endstate.State {
	ids := w.Ledger.Objects()
	if w.Config.Baseline != nil {
		ids = append(ids, w.Config.Baseline.Objects()...)
	}
	state, roles := endstate.State{}, map[string]endstate.Roles{}
	for _, id := range ids {
		if !within(id) {
			continue
		}
		object := w.View.Peek(id)
		if _, described := state[id]; described || object == nil {
			continue
		}
		if roles[id.Cluster] == nil {
			roles[id.Cluster] = rolesIn(w.View, id.Cluster)
		}
		described := endstate.Object{
			Fields: fieldsOf(w, id, object), Owner: endstate.Owner(object), Prefix: endstate.GeneratedPrefix(object.GetName(), object.GetGenerateName()),
			Finished: endstate.IsFinishedWork(object),
		}
		described.Roles = roles[id.Cluster].Apply(described.Fields)
		if record := w.Ledger.Record(id); record.Creation != nil {
			at := record.Creation.At
			described.Created, described.Recreated, described.MadeAt = true, record.Removed, at
			described.Record = endstate.IsFailedAttempt(object) || slices.ContainsFunc(w.Mistakes.Made, func(m *world.Mistake) bool {
				return at >= m.From && endstate.RecordsMistake(object, m.Wrong, at <= m.From+m.Lasts)
			})
		}
		state[id] = described
	}
	return state
}

// lastFields has the fields of the version of each object that was last described.
type lastFields map[ref.Object]versionFields

type versionFields struct {
	version *unstructured.Unstructured
	fields  map[string]string
}

// fieldsOf returns a map that must not be changed.
func fieldsOf(w *world.World, id ref.Object, object *unstructured.Unstructured) map[string]string {
	last := *world.State(w, func() *lastFields { return &lastFields{} })
	if last[id].version != object {
		last[id] = versionFields{object, endstate.Fields(object)}
	}
	return last[id].fields
}

func rolesIn(v *view.View, cluster string) endstate.Roles {
	roles := endstate.Roles{}
	c, _ := v.Cluster(cluster) // it holds an object
	for i := range c.Nodes {
		roles[backend.NodeName(i)] = "a node"
	}
	if pods, err := v.Table(cluster, "Pod"); err == nil {
		for _, pod := range pods.Objects() {
			if metav1.GetControllerOfNoCopy(pod) != nil {
				roles.AddPod(pod)
			}
		}
	}
	return roles
}

func exempts(v *view.View, exemptions []world.Exemption, id ref.Object, path string) bool {
	return slices.ContainsFunc(exemptions, func(e world.Exemption) bool {
		return v.Identify(ref.Object{Cluster: id.Cluster, Kind: e.Kind}).Kind == id.Kind && (e.Path == "" || fieldpath.Covers(e.Path, path))
	})
}

// differences has those that say most first.
func differences(w *world.World, within func(ref.Object) bool) []endstate.Difference {
	state := endState(w, within)
	found := w.Config.Baseline.Differences(state, func(id ref.Object, path string) bool {
		return !within(id) || exempts(w.View, w.Exempt.MayDiffer, id, path) || (len(w.Mistakes.Made) > 0 && endstate.IsClaimSize(id.Kind, path))
	})
	found = slices.DeleteFunc(found, func(d endstate.Difference) bool { return isRightlyLeft(w, state, d) })
	for i, d := range found {
		found[i].Incidental = isIncidental(w, state, d)
	}
	endstate.Sort(found)
	return found
}

// isRightlyLeft reports whether a difference is only the mark of what the user or a fault did.
func isRightlyLeft(w *world.World, state endstate.State, d endstate.Difference) bool {
	mistaken := len(w.Mistakes.Made) > 0
	removed := func(kind string) bool { return slices.Contains(removedKinds(w), kind) }
	switch {
	case d.Weight() == endstate.OfDetail && retriesOf(w).made:
		return true
	case d.IsTrigger(): // another spec or another password restarts pods
		return mistaken || removed("Secret")
	case mistaken && strings.HasPrefix(d.Path, "spec.") && w.Ledger.MadeByUser(d.ID):
		return w.View.Peek(d.ID).GetGeneration() == 1 // so it is a default, from a schema that had the mistake
	case d.Path != "" || d.Owner == "":
		return false
	case strings.HasSuffix(d.ID.Kind, "Revision"): // a number is never used again
		return mistaken || removed(d.ID.Kind)
	case d.Surplus == nil: // work that is done is not done again for what someone takes away
		return w.Ledger.Record(d.ID).Removed && (d.Finished || succeeded(w, d.Owner) != nil)
	}
	// A mistake leaves its revision, and to go back to an earlier value makes a new record of that.
	return (d.ID.Kind == "ConfigMap" || d.ID.Kind == "Secret") && slices.ContainsFunc(w.Mistakes.Made, func(m *world.Mistake) bool {
		if made := state[d.ID].MadeAt; made < m.From+m.Lasts {
			return made >= m.From && state.IsOldRevision(d.ID)
		}
		return d.Twin
	})
}

// removedKinds has the kind of each object that the user or a fault has deleted.
func removedKinds(w *world.World) (kinds []string) {
	for _, id := range w.Ledger.Objects() {
		if w.Ledger.Record(id).Removed {
			kinds = append(kinds, id.Kind)
		}
	}
	return kinds
}

// describe turns differences into what was found, and blames their objects.
func describe(w *world.World, differences []endstate.Difference) error {
	if len(differences) == 0 {
		return nil
	}
	var found []string
	for _, d := range differences[:min(len(differences), 3)] {
		o := w.View.Short(d.ID)
		if o.Name != "" {
			w.View.LookUp(o)
		}
		found = append(found, o.String()+" "+d.Text)
	}
	if more := len(differences) - len(found); more > 0 {
		found = append(found, fmt.Sprintf("and %d more", more))
	}
	return judge.AboutKind{Kind: differences[0].ID.Kind, Err: errors.New(strings.Join(found, "; "))}
}
