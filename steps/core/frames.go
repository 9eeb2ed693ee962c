package core

import (
	"errors"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/judge"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

var frameKinds = []plan.Kind{{
	Topic: "Time frames", Role: plan.Goal, Action: within{},
	Sentence: `within {limit:duration} {statement}`, Example: `within 5m Database "orders" exists`,
	Doc: "The statement comes true in that time. One that is still true from before a change or a fault counts only once that has had its effect.",
}, {
	Topic: "Time frames", Role: plan.Goal, Action: throughout{},
	Sentence: `for {for:duration} {statement}`, Example: `for 10m Database "orders" has status.phase "Ready"`,
	Doc: "The statement is true now, and after every change in that time.",
}, {
	Topic: "Time frames", Role: plan.Assertion, Action: invariant{},
	Sentence: `it always holds that {statement}`, Example: `it always holds that Database "orders" satisfies "self.status.primaries <= 1"`,
	Doc: "An invariant, from here to the end. It waits for something to judge; from then on, an object that is gone breaks it too.",
}, {
	Topic: "Time frames", Role: plan.Assertion, Action: invariant{Never: true},
	Sentence: `it never happens that {statement}`, Example: `it never happens that Database "orders" has status.phase "Failed"`,
	Doc: "An invariant that the statement is false.",
}, {
	Topic: "Time frames", Role: plan.Goal, Action: now{}, Sentence: `{statement}`, Example: `Database "orders" exists`, Doc: "The statement is true now.",
}}

// goalOf makes the goal of the current step, and notes the objects and namespaces that it speaks of.
func goalOf(w *world.World, frame plan.Action, statement vocab.Statement) (judge.Goal, error) {
	holds, err := statement.Claim(w)
	if err != nil {
		return judge.Goal{}, err
	}
	subjects := plan.Find[ref.Object](frame)
	for _, selection := range plan.Find[ref.Selection](frame) {
		subjects = append(subjects, selection.Object("", ""))
	}
	for _, o := range subjects {
		w.View.Subjects = append(w.View.Subjects, view.Subject{Object: o, Line: w.Step.Line})
		if o.Namespace != "" && o.Namespace != ref.DefaultNamespace {
			_, _ = w.View.Table(o.Cluster, "Namespace") // the statement itself reports a bad cluster
		}
	}
	return judge.Goal{Text: w.Step.Text, Holds: holds}, nil
}

type within struct {
	Limit     time.Duration
	Statement vocab.Statement
}

func (a within) Validate() error {
	if _, isBound := a.Statement.(writeRate); isBound {
		return errors.New(`a bound on writes is true before the first of them, so "within" would prove nothing; write "for"`)
	}
	switch a.Statement.(type) {
	case unchanged, allUnchanged, abstains:
		return errors.New(`this is true until something happens, so "within" would prove nothing; write "for"`)
	}
	return nil
}

func (a within) Forecast(w *world.World) *judge.Forecast {
	ofStatus := slices.ContainsFunc(plan.Find[vocab.Predicate](a), func(p vocab.Predicate) bool { return p.Predicate().OfStatus })
	return &judge.Forecast{
		Claim:         func() (claim.Claim, error) { return a.Statement.Claim(w) },
		OfUsersFields: !ofStatus && len(plan.Find[beingDeleted](a)) == 0 && len(plan.Find[vocab.Args](a)) == 0,
	}
}

func (a within) Do(w *world.World) error {
	g, err := goalOf(w, a, a.Statement)
	if err != nil {
		return err
	}
	g.Limit = a.Limit
	return w.Judge.Goals.Within(g)
}

type throughout struct {
	For       time.Duration
	Statement vocab.Statement
}

func (a throughout) Do(w *world.World) error {
	g, err := goalOf(w, a, a.Statement)
	if err != nil {
		return err
	}
	g.Holds = claim.AcceptingStale(g.Holds)
	return w.Judge.Goals.For(g, a.For)
}

type invariant struct {
	Statement vocab.Statement
	Never     bool
}

func (a invariant) Do(w *world.World) error {
	g, err := goalOf(w, a, a.Statement)
	switch {
	case err != nil:
	case a.Never:
		w.Judge.Invariants.Never(g.Text, g.Holds)
	default:
		w.Judge.Invariants.Always(g.Text, g.Holds)
	}
	return err
}

type now struct{ Statement vocab.Statement }

func (a now) Do(w *world.World) error {
	g, err := goalOf(w, a, a.Statement)
	if err != nil {
		return err
	}
	// A field is what it is now, but a condition that is left from an older spec says nothing of this one.
	if len(plan.Find[hasCondition](a)) == 0 {
		g.Holds = claim.AcceptingStale(g.Holds)
	}
	return w.Judge.Goals.Now(g)
}
