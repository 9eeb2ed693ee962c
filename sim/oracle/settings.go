package oracle

import (
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

var settingKinds = []plan.Kind{{
	Topic: topic, Role: plan.Setting, Action: Irreversible{}, Sentence: `a mistake in {path} cannot be undone`,
	Example: `a mistake in spec.storageClass cannot be undone`, Doc: "Chaos makes no mistake in that field, or in any inside it.",
}, {
	Topic: topic, Role: plan.Setting, Action: HangLimit{}, Sentence: `a reconcile may take at most {limit:duration}`,
	Example: `a reconcile may take at most 30s`, Doc: "Changes the limit of the check no-hang from 10m.",
}, {
	Topic: topic, Role: plan.Setting, Action: Waiver{}, Sentence: `the check {check:word} is waived`,
	Example: `the check no-hot-loop is waived`, Doc: fmt.Sprintf("Turns off one of %v.", result.Waivable),
}}

// Irreversible keeps a search's mistakes out of a field.
type Irreversible struct{ Path fieldpath.Path }

// Do implements plan.Action.
func (a Irreversible) Do(w *world.World) error {
	w.Mistakes.Irreversible = append(w.Mistakes.Irreversible, a.Path.String())
	return nil
}

// HangLimit is the longest that a reconcile may take.
type HangLimit struct{ Limit time.Duration }

// Do implements plan.Action.
func (a HangLimit) Do(w *world.World) error {
	w.Controllers.HangLimit.Store(int64(a.Limit))
	return nil
}

// Waiver turns a check off.
type Waiver struct{ Check string }

// Validate refuses what is no check.
func (a Waiver) Validate() error {
	if !slices.Contains(result.Waivable, result.Check(a.Check)) {
		return fmt.Errorf("%s is no check that can be waived; name one of %v", a.Check, result.Waivable)
	}
	return nil
}

// Do implements plan.Action.
func (a Waiver) Do(w *world.World) error {
	w.Waive(result.Check(a.Check))
	return nil
}
