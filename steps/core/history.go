package core

import (
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

var historyStatements = []vocab.Definition{{
	Topic: "Statements", Statement: replaced{}, Sentence: `{object} has been replaced`, Example: `within 2m Pod "db-0" has been replaced`,
	Doc: "Another object has its name now than before the last changes and faults.",
}, {
	Topic: "Statements", Statement: allReplaced{}, Sentence: `every {selection} has been replaced`, Example: `within 5m every Pod labelled "app=db" has been replaced`,
	Doc: "All that there were before the last changes and faults are gone, and there are at least as many others.",
}, {
	Topic: "Statements", Statement: unchanged{}, Sentence: `{object} is unchanged`, Example: `for 5m Secret "db" is unchanged`,
	Doc: "It is the same object, and the same in all but its status: since before the last changes and faults, or from now if another goal has come between.",
}, {
	Topic: "Statements", Statement: allUnchanged{}, Sentence: `every {selection} is unchanged`, Example: `for 5m every Pod labelled "app=db" is unchanged`,
	Doc: "The same of each such object. None may go, and a new one is held to how it was first seen.",
}, {
	Topic: "Statements", Statement: abstains{Verb: "creates"}, Sentence: `{actor} creates no {object:objects}`, Example: `for 5m "db" creates no Job`,
	Doc: "Within a time frame, and since before the changes and faults that lead up to it.",
}, {
	Topic: "Statements", Statement: abstains{Verb: "deletes"}, Sentence: `{actor} deletes no {object:objects}`, Example: `for 5m "db" deletes no Pod "db-*"`,
	Doc: "The same for deletions and evictions.",
}, {
	Topic: "Statements", Statement: abstains{Verb: "writes"}, Sentence: `{actor} writes no {object:objects}`, Example: `for 5m "db" writes no Secret`,
	Doc: "The same for any write that the cluster takes, even one that changes nothing.",
}}

var abstentionKinds = []plan.Kind{{
	Topic: "Recovery and its checks", Role: plan.Assertion, Action: abstains{Verb: "creates"}, Sentence: `{actor} creates no {object:objects}`,
	Example: `"db" creates no Job`, Doc: "Holds for the whole scenario, before this step and after it. Refused requests do not count.",
}, {
	Topic: "Recovery and its checks", Role: plan.Assertion, Action: abstains{Verb: "deletes"}, Sentence: `{actor} deletes no {object:objects}`,
	Example: `"db" deletes no PersistentVolumeClaim`, Doc: "The same for deletions and evictions. What the garbage collector deletes does not count.",
}, {
	Topic: "Recovery and its checks", Role: plan.Assertion, Action: abstains{Verb: "writes"}, Sentence: `{actor} writes no {object:objects}`,
	Example: `"db" writes no Secret "given-by-user"`, Doc: "The same for any write.",
}}

type replaced struct{ Object ref.Object }

func (replaced) LooksBack()                                  {}
func (s replaced) Follows() ref.Object                       { return s.Object }
func (s replaced) Claim(w *world.World) (claim.Claim, error) { return claim.Replaced(w.View, s.Object) }

type allReplaced struct{ Selection ref.Selection }

func (allReplaced) LooksBack()            {}
func (s allReplaced) Follows() ref.Object { return s.Selection.Object("", "") }
func (s allReplaced) Claim(w *world.World) (claim.Claim, error) {
	return claim.AllReplaced(w.View, s.Selection)
}

type unchanged struct{ Object ref.Object }

func (unchanged) LooksBack()            {}
func (s unchanged) Follows() ref.Object { return s.Object }
func (s unchanged) Claim(w *world.World) (claim.Claim, error) {
	return constancy(w).Unchanged(w.View, s.Object)
}

type allUnchanged struct{ Selection ref.Selection }

func (allUnchanged) LooksBack()            {}
func (s allUnchanged) Follows() ref.Object { return s.Selection.Object("", "") }
func (s allUnchanged) Claim(w *world.World) (claim.Claim, error) {
	return constancy(w).AllUnchanged(w.View, s.Selection)
}

// startOf is when a statement that nothing happens begins to count.
func startOf(w *world.World) time.Duration {
	if w.View.MarkIsLast {
		return w.View.MarkedAt
	}
	return w.Trace.Now()
}

// constancy allows for a search's faults, which may themselves change or delete anything.
func constancy(w *world.World) claim.Constancy {
	start := startOf(w)
	return claim.Constancy{SinceMark: w.View.MarkIsLast, Excused: func(o ref.Object) bool {
		id := w.View.Identify(o)
		return w.Judge.Lenient() && !slices.ContainsFunc(w.Ledger.Writes(), func(write view.Write) bool {
			return write.At >= start && write.Object == id && !write.Creates && !write.OfStatus
		})
	}}
}

// abstains is an action for the whole scenario, and a statement within a time frame.
type abstains struct {
	Actor, Verb string
	Object      ref.Object
}

func (abstains) LooksBack() {}

func (a abstains) Do(w *world.World) error {
	w.Judge.Invariants.Always(w.Step.Text, a.since(w, 0))
	return checkActor(w, a.Actor)
}

func (a abstains) Claim(w *world.World) (claim.Claim, error) {
	return a.since(w, startOf(w)), checkActor(w, a.Actor)
}

func (a abstains) since(w *world.World, start time.Duration) claim.Claim {
	return claim.Abstains(w.View, w.Ledger, a.Actor, a.Object, func(write view.Write) bool {
		prefix, isPattern := strings.CutSuffix(a.Object.Name, "*")
		named := a.Object.Name == "" || write.Name == a.Object.Name || (isPattern && strings.HasPrefix(write.Name, prefix))
		return named && write.At >= start && (a.Verb == "writes" || (a.Verb == "creates" && write.Creates) || (a.Verb == "deletes" && write.Deletes))
	})
}
