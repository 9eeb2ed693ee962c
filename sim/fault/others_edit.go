package fault

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/change"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

var othersEditKinds = []plan.Kind{{
	Topic: byOthers, Action: OthersEdit{}, Places: placeOthersEdits, Sentence: `someone else sets {path} of {object} to {value}`,
	Example: `someone else sets spec.replicas of StatefulSet "orders" to 0`, Doc: "A fault: an edit of what a controller is meant to keep as it is.",
}}

// OthersEdit changes a field behind a controller's back.
type OthersEdit change.Set

// Do implements plan.Action.
func (a OthersEdit) Do(w *world.World) error {
	value, err := predicate.Value(a.Value, nil)
	if err != nil {
		return result.BadInput("%v", err)
	}
	fault := w.DeclareFault()
	if w.View.Refresh(); w.View.Peek(a.Object) == nil {
		return nil // so the fault never fires
	}
	if err := w.User.Set(a.Object, a.Path, value); err != nil {
		return err
	}
	fault.Fire(fmt.Sprintf("%s of %s was changed", a.Path, a.Object))
	return nil
}

// editable matches the fields of a child that a person edits by hand.
var editable = regexp.MustCompile(`^(Deployment|StatefulSet|DaemonSet) spec\.(replicas|template\.spec\.containers\[0\]\.image)$|^ConfigMap data[.\[]`)

// placeOthersEdits edits only what repeats a value of the user's. Any other field may be meant to be left to others.
func placeOthersEdits(s *plan.Survey) {
	if s.UserDeletes(0, s.End()) {
		return
	}
	for _, child := range s.ChildrenAt(s.End()) {
		fieldpath.Leaves("", child.Content.Object, nil, func(at string, leaf any) {
			right := predicate.Encode(leaf)
			if !editable.MatchString(child.Object.Kind+" "+at) || !slices.ContainsFunc(s.Fields, func(f world.Field) bool {
				return f.Value != "" && strings.Trim(f.Value, `"`) == strings.Trim(right, `"`) && (at != "spec.replicas" || countField.MatchString(f.Path))
			}) {
				return
			}
			path, _ := fieldpath.Parse(at) // Leaves spelled it
			wrong := wrongValues(right)
			s.Add(plan.Placed{
				Action: OthersEdit{path, child.Object, wrong[len(wrong)-1]}, Before: s.End(), Immediate: true,
				Place: at + " of " + child.Object.String(), Label: "edited", Family: plan.Edit, Odds: plan.Likely,
			})
		})
	}
}

var countField = regexp.MustCompile(`(?i)replicas$|(^|\.)(size|instances|members|nodes|count|shards)$`)

// IsCount reports whether a whole number at a path is likely to say how many pods there are.
func IsCount(path string) bool { return countField.MatchString(path) }
