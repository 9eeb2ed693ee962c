package fault

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

var childDeletionKinds = []plan.Kind{{
	Topic: inRequests, Action: ChildDeletion{}, Places: placeChildDeletions,
	Sentence: `the {nth} {object:objects} created by {actor} vanishes( at once)( after {after:duration})`,
	Example:  `the next Pod created by "db" vanishes at once`,
	Doc:      `Someone else deletes it, with no grace period: before its creator hears the reply or, with "after 1m", later.`,
}}

// ChildDeletion deletes an object that a controller has made.
type ChildDeletion struct {
	Nth    ref.Nth
	Object ref.Object
	Actor  string
	After  time.Duration
}

// Do implements plan.Action.
func (a ChildDeletion) Do(w *world.World) error {
	match, err := w.Targets.Match(a.Actor, ref.Calls{Verb: "create", Object: a.Object})
	if err != nil {
		return err
	}
	fault, clusters := w.DeclareFault(), slices.Clone(w.View.Clusters())
	w.Wire.AddTrigger(wire.Trigger{Match: match, Skip: int(a.Nth), Act: func(creation trace.Event) {
		at := slices.IndexFunc(clusters, func(c *view.Cluster) bool { return c.Name == creation.Target })
		remove := func() {
			var object unstructured.Unstructured
			if object.UnmarshalJSON(creation.Object) == nil && w.User.DeleteAtOnce(clusters[at], &object) {
				fault.Fire(fmt.Sprintf("%s, made by %s#%d, was deleted", creation.Subject(), creation.Actor, creation.Life))
			}
		}
		switch {
		case at < 0: // a cluster that was added after this step
		case a.After == 0:
			remove()
		default:
			fault.Last(a.After, func() {
				remove()
				fault.End()
			})
		}
	}})
	return nil
}

// placeChildDeletions deletes each object that a controller made: at once, midway through its work, when that is just
// done, and long after.
func placeChildDeletions(s *plan.Survey) {
	const tick = 10 * time.Millisecond
	for i, r := range s.Requests {
		before := s.StartOf(r)
		// A CRD takes the user's own objects with it, which no controller could put back.
		if !r.Created || r.Role != trace.Controller || before < 0 || r.Kind == view.CRD.Kind {
			continue
		}
		match := s.PortableMatchFor(r)
		match.Verb, match.Itself = "create", false
		deletion := ChildDeletion{Nth: s.Nth(i, before, match.Meets), Object: s.CallsOf(match).Object, Actor: r.Actor}
		place := fmt.Sprintf("%s %s created by %s", deletion.Nth, deletion.Object, ref.Quote(r.Actor))
		s.Add(plan.Placed{Action: deletion, Before: before, Place: place, Label: "deleted at once", Family: plan.Deletion})
		busy, deleted := lifeOf(s, i)
		delays := []time.Duration{busy / 2, busy + tick, busy + time.Minute}
		if deleted {
			delays = []time.Duration{busy / 4, busy / 2, busy * 3 / 4}
		}
		for n, delay := range delays {
			deletion.After = max(delay.Round(tick), tick)
			later := plan.Placed{Action: deletion, Before: before, Place: place, Label: "deleted midway", Family: plan.Deletion}
			if n == len(delays)-1 && !deleted {
				later.Label, later.Odds = "deleted later", plan.Likely
			}
			s.Add(later)
		}
	}
}

// lifeOf says for how long after its creation an object went on changing, and whether the last change deleted it.
func lifeOf(s *plan.Survey, creation int) (busy time.Duration, deleted bool) {
	made := s.Requests[creation]
	for _, r := range s.Requests[creation:] {
		if r.IsWrite() && r.Applied() && ref.ObjectOf(r.Call) == ref.ObjectOf(made.Call) && r.Step < s.End() {
			if busy = r.At - made.At; r.Verb == "delete" {
				return busy, true
			}
		}
	}
	return busy, false
}
