package oracle

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/change"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/world"
)

var recoveryKinds = []plan.Kind{{
	Topic: topic, Role: plan.Setting, Action: Retry{}, Sentence: `when it stops and waits, its user does this:`, Example: `when it stops and waits, its user does this:`,
	Doc: "The doc string holds steps. If a goal times out after a fault has fired, they run, and the goal gets its time again. " +
		"They must be harmless when nothing is wrong.",
}, {
	Topic: topic, Role: plan.Setting, Action: Grace{}, Sentence: `deadlines start {for:duration} after the last fault stops`,
	Example: `deadlines start 20m after the last fault stops`,
	Doc:     "Allows for back-off. Once a fault has fired, every Then waits that long before its own time starts to count.",
}, {
	Topic: topic, Role: plan.Assertion, Action: Recovers{}, Sentence: `it recovers, and stays recovered for {for:duration}`,
	Example: `it recovers, and stays recovered for 5m`,
	Doc:     "Once the faults have stopped, all the goals since the last When hold together, and go on holding (checks converges and stays-recovered).",
}}

// Demand says what a search asks of a run.
type Demand struct {
	Grace, Stay time.Duration
	// Goalless is for a scenario that states no goal after its last change. It is judged once it is at rest.
	Goalless bool
	// EndState, Leftovers and History hold the run to clean ones. ButForDetails is for the first.
	EndState, Leftovers, History, ButForDetails bool
	// Honest holds a status to the workloads under it, and MayGiveUp takes a reported failure for an end.
	Honest, MayGiveUp bool
}

// Only drops what a run that fails a check does not need.
func (d Demand) Only(check result.Check) Demand {
	d.EndState, d.Leftovers = d.EndState && check == result.CheckEndState, d.Leftovers && check == result.CheckLeftovers
	d.History, d.Honest = d.History && check == result.CheckHistory, d.Honest && check == result.CheckHonest
	return d
}

// Steps are those that a search puts before and after a scenario.
func (d Demand) Steps() (before, after []plan.Step) {
	add := func(steps *[]plan.Step, wanted bool, keyword plan.Keyword, role plan.Role, action plan.Action) {
		if wanted {
			*steps = append(*steps, plan.Step{Keyword: keyword, Role: role, Action: action})
		}
	}
	add(&before, true, plan.Given, plan.Setting, Grace{d.Grace})
	add(&before, d.Honest, plan.Given, plan.Setting, HonestStatus{})
	add(&before, d.MayGiveUp, plan.Given, plan.Setting, MayGiveUp{})
	add(&after, !d.Goalless, plan.Then, plan.Assertion, Recovers{d.Stay})
	add(&after, d.Goalless && (d.History || d.Leftovers || d.EndState), plan.Then, plan.Pause, change.Rest{})
	add(&after, d.History, plan.Then, plan.Assertion, SameHistory{})
	add(&after, d.Leftovers, plan.Then, plan.Assertion, NoLeftovers{BeyondCleanRuns: true})
	add(&after, d.EndState, plan.Then, plan.Assertion, SameEndState{d.ButForDetails})
	return before, after
}

// IsForFaults reports whether a step says nothing of a run that others are to be compared with.
func IsForFaults(step plan.Step) bool {
	switch a := step.Action.(type) {
	case SameEndState, SameHistory, GoesOn, HonestStatus, MayGiveUp:
		return true
	case NoLeftovers:
		return a.BeyondCleanRuns
	}
	return false
}

// Retry declares what the user does when the system stops and waits.
type Retry struct {
	Block ref.Block
	// Steps are those of the block, once it has been read.
	Steps []plan.Step
}

// Do implements plan.Action.
func (a Retry) Do(w *world.World) error {
	retriesOf(w).declared = true
	w.Judge.Goals.OnStall(func() error {
		before := specsOfUser(w)
		err := plan.Perform(w, blaming(a.Steps))
		// What the user has changed in order to try again is no difference from a clean run.
		for field, value := range specsOfUser(w) {
			if before[field] != value {
				w.Exempt.MayDiffer, retriesOf(w).made = append(w.Exempt.MayDiffer, field), true
			}
		}
		return err
	})
	return nil
}

// blaming wraps the steps of a retry.
func blaming(steps []plan.Step) []plan.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].Action = retryStep{steps[i].Action}
	}
	return steps
}

// retryStep takes a step that cannot be taken for the fault of a program that has never ended.
type retryStep struct{ plan.Action }

func (a retryStep) Do(w *world.World) error {
	err := a.Action.Do(w)
	at := slices.IndexFunc(w.Controllers.All, func(p *process.Process) bool { return p.OneShot && p.Running() })
	if err == nil || at < 0 || result.FailureOf(err).Check != result.CheckHarness {
		return err
	}
	name := w.Controllers.All[at].Name
	return result.Errorf(result.CheckHang, "a program must end, but %q is still running, so its user cannot try again: %v", name, err).By(name)
}

// retries says whether the scenario has declared a retry, and whether one has changed a spec.
type retries struct{ declared, made bool }

func retriesOf(w *world.World) *retries { return world.State(w, func() *retries { return &retries{} }) }

func specsOfUser(w *world.World) map[world.Exemption]string {
	w.View.Refresh()
	specs := map[world.Exemption]string{}
	for _, object := range objectsOfUser(w) {
		fieldpath.Leaves("spec", object.Object["spec"], nil, func(path string, leaf any) {
			specs[world.Exemption{Kind: object.GetKind(), Path: path}] += predicate.Encode(leaf)
		})
	}
	return specs
}

// objectsOfUser are those that the scenario has made, and that a controller has written.
func objectsOfUser(w *world.World) (objects []*unstructured.Unstructured) {
	for _, id := range w.Ledger.Objects() {
		if w.Ledger.MadeByUser(id) && w.Ledger.Record(id).WrittenByController {
			if object := w.View.Peek(id); object != nil {
				objects = append(objects, object)
			}
		}
	}
	return objects
}

// Grace gives controllers time after the last fault.
type Grace struct{ For time.Duration }

// Do implements plan.Action.
func (a Grace) Do(w *world.World) error {
	w.Deadlines.Grace = a.For
	return nil
}

// Recovers demands that the last goals hold together, for a time on end.
type Recovers struct{ For time.Duration }

// Do implements plan.Action.
func (a Recovers) Do(w *world.World) error {
	return w.Judge.Goals.RecoversAndStays(w.Judge.Goals.All(), a.For)
}
