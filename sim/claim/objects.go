package claim

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/view"
)

// Exists holds while there is such an object.
func Exists(v *view.View, o ref.Object) Claim {
	return func() error {
		if v.LookUp(o).Object == nil {
			return NotFound.errorf("%s does not exist", o)
		}
		return nil
	}
}

// Gone holds while there is no such object.
func Gone(v *view.View, o ref.Object) Claim {
	return func() error {
		switch object := v.LookUp(o).Object; {
		case object == nil:
			return nil
		case object.GetDeletionTimestamp() != nil:
			return fmt.Errorf("%s is still being deleted", o)
		}
		return fmt.Errorf("%s exists, and is not being deleted", o)
	}
}

// Predicate is something that can be true of one object.
type Predicate struct {
	// For makes the test, once the kind is known.
	For func(predicate.Kind) (predicate.Test, error)
	// OfStatus says that it speaks of the status, and Volatile that it may look at more than its object, such as the time.
	OfStatus, Volatile bool
}

// Has holds while an object exists, and a predicate is true of it.
func Has(v *view.View, o ref.Object, p Predicate) (Claim, error) {
	test, err := p.testOf(v, o)
	return func() error {
		row := v.LookUp(o)
		if row.Object == nil {
			return Absent.errorf("%s does not exist", o)
		}
		return test(row)
	}, err
}

type rowTest func(view.Row) error

var reasons = map[predicate.Reason]Reason{
	predicate.NoStatus: Absent, predicate.Unevaluable: Unevaluable, predicate.Unseen: UnknownField, predicate.Mistyped: Mistyped,
}

func (p Predicate) testOf(v *view.View, kind ref.Object) (rowTest, error) {
	described, err := others{v, kind.Cluster}.Kind(kind)
	if err != nil {
		return nil, err
	}
	test, err := p.For(described)
	if err != nil {
		return nil, result.BadInput("%v", err)
	}
	// answered has the names that have had an answer, so that an object which is made again is not taken for a new one.
	answered := map[view.Key]bool{}
	return func(row view.Row) error {
		answer := test(row.Object)
		d, _ := errors.AsType[predicate.Inconclusive](answer)
		switch {
		case d.Reason == predicate.Invalid:
			return result.BadInput("%v", answer)
		case d.Reason == predicate.NoStatus && !answered[row.Key]:
			return NewObject.errorf("%v", answer)
		}
		if answered[row.Key] = true; answer != nil {
			return qualified{answer, reasons[d.Reason]}
		}
		if current, allOfIt := row.WithoutStale(); current != nil && ((allOfIt && p.OfStatus) || test(current) != nil) {
			return Stale.errorf("that is left from before generation %d, and has not been written since", row.Object.GetGeneration())
		}
		return nil
	}, nil
}

// Emitted holds once there is an Event with a reason about an object, and not about an earlier one of its name.
func Emitted(v *view.View, reason string, o ref.Object) (Claim, error) {
	t, err := v.Table(o.Cluster, o.Kind)
	if err != nil {
		return nil, err
	}
	events, err := v.Table(o.Cluster, "Event")
	key := t.KeyOf(o)
	return func() error {
		var seen []string
		uid := string(t.UIDs[key])
		for _, event := range events.Objects() {
			about, _, _ := unstructured.NestedStringMap(event.Object, "involvedObject")
			isThisOne := uid == "" || slices.Contains([]string{"", uid, o.Name}, about["uid"]) // a kubelet gives its node's name for a UID
			if isThisOne && about["kind"] == t.Kind.Kind && t.KeyOf(ref.Object{Namespace: about["namespace"], Name: about["name"]}) == key {
				seen = append(seen, fmt.Sprint(event.Object["reason"]))
			}
		}
		if slices.Contains(seen, reason) {
			return nil
		}
		v.LookUp(o)
		slices.Sort(seen)
		return fmt.Errorf("the Events of %s have the reasons %q", o, slices.Compact(seen))
	}, err
}
