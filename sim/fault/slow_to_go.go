package fault

import (
	"errors"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/world"
)

var slowToGoKinds = []plan.Kind{{
	Topic: byOthers, Action: SlowToGo{}, Places: placeSlowChildren, Sentence: `someone else keeps a finalizer on {object} for {for:duration}`,
	Example: `someone else keeps a finalizer on Service "orders" for 2m`, Doc: "A fault: a deletion of the object cannot end in that time.",
}}

const othersFinalizer = "righting.test/held-by-someone-else"

// SlowToGo holds up the deletion of an object.
type SlowToGo struct {
	Object ref.Object
	For    time.Duration
}

// Do implements plan.Action.
func (a SlowToGo) Do(w *world.World) error {
	fault := w.DeclareFault()
	held, err := a.edit(w, func(all []string) []string { return append(all, othersFinalizer) })
	if !held {
		return err
	}
	fault.Last(a.For, func() {
		w.Later(func() error {
			defer fault.End()
			_, err := a.edit(w, func(all []string) []string {
				return slices.DeleteFunc(all, func(name string) bool { return name == othersFinalizer })
			})
			return err
		})
	})
	fault.Fire(a.Object.String() + " got a finalizer")
	return nil
}

// edit changes the finalizers, and reports whether the server took that. It does not for an object that is gone or going.
func (a SlowToGo) edit(w *world.World, change func([]string) []string) (bool, error) {
	live, err := w.User.Get(a.Object)
	if err == nil {
		err = w.User.Set(a.Object, fieldpath.Path{{Key: "metadata"}, {Key: "finalizers"}}, change(live.GetFinalizers()))
	}
	if _, refused := errors.AsType[world.Refusal](err); refused {
		return false, nil
	}
	return err == nil, err
}

// placeSlowChildren holds one child of each kind while the user deletes something.
func placeSlowChildren(s *plan.Survey) {
	for _, start := range s.Starts {
		if !s.UserDeletes(start, s.EndOf(start)) {
			continue
		}
		kinds := map[string]bool{}
		for _, child := range slices.Backward(s.ChildrenAt(start)) {
			if !kinds[child.Object.Kind] {
				kinds[child.Object.Kind] = true
				s.Add(plan.Placed{
					Action: SlowToGo{child.Object, plan.Lasting}, Before: start, Immediate: true, Place: child.Object.String(), Label: "slow to go", Odds: plan.Likely,
				})
			}
		}
	}
}
