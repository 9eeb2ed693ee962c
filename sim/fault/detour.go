package fault

import (
	"cmp"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

var detourKinds = []plan.Kind{{
	Topic: byTheUser, Action: Detour{}, Sentence: `I change {path} of {object} to {value}, and change it back after {after:duration}`,
	Example: `I change spec.replicas of Database "orders" to 5, and change it back after 2m`, Doc: "A fault. The step ends when the field is as it was.",
}, {
	Topic: byTheUser, Action: Detour{}, Sentence: `I take {path} out of {object}, and put it back after {after:duration}`,
	Example: `I take spec.backup out of Database "orders", and put it back after 2m`, Doc: "A fault. The step ends when the field is there again.",
}}

// Detour has the user change a field, and think better of it.
type Detour struct {
	Path   fieldpath.Path
	Object ref.Object
	// Value is YAML, and empty to remove the field.
	Value string
	After time.Duration
}

// Do implements plan.Action.
func (a Detour) Do(w *world.World) error {
	other, err := predicate.Value(cmp.Or(a.Value, "null"), nil)
	if err != nil {
		return result.BadInput("%v", err)
	}
	return w.Mistakes.MakeNow(world.Mistake{Object: a.Object, Path: a.Path, Wrong: other, Lasts: a.After})
}
