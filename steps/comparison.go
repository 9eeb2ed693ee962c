package steps

import (
	"sync"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// comparison is the part of a World that says what the end of a run is held to.
type comparison struct {
	// exempt may differ between runs, and kept may outlive a deletion.
	exempt, kept []mayDiffer
	permanent    []string
	// mistakes are those that the user has yet to make.
	mistakes, made []*mistake
	supplied       []Field
	deleted        []deletion
	// tended holds the identity of each object that a controller has written, and removed of each that the scenario
	// or one of its faults has deleted. Any goroutine may use them.
	tended, removed sync.Map
}

// The sentences that the search writes.
const (
	// InEveryRun goes before a fault that runs without faults keep.
	InEveryRun   = "in every run, "
	NoMoreLeft   = "a deletion leaves no more than in a run without faults"
	SameEndState = "the end state is that of a run without faults"
)

const keptFaultPattern = InEveryRun + "{step}"

func comparisonSteps() []definition {
	return []definition{{
		pattern: `nothing is left after a deletion`, example: `nothing is left after a deletion`,
		doc: "What \"I delete\" deleted is gone, with all that a controller made for it (check no-leftovers). An object was made for its owners " +
			"or, with none, for the object whose reconcile created it, or for an earlier one that it is named, labelled or annotated after.",
		act: func(w *World, a Args) error { return w.endGoal(a, result.CheckLeftovers, w.nothingLeft) },
	}, {
		pattern: NoMoreLeft, example: NoMoreLeft,
		doc:   "The same, but what clean runs leave behind too is not held against it.",
		check: needBaseline,
		act:   func(w *World, a Args) error { return w.comparedGoal(a, result.CheckLeftovers, w.noMoreLeft) },
	}, {
		pattern: `{kind} may be left after a deletion`, example: `PersistentVolumeClaim may be left after a deletion`,
		doc: "For what a controller keeps on purpose.",
		act: func(w *World, a Args) error {
			w.kept = append(w.kept, mayDiffer{kind: a.Text(0)})
			return nil
		},
	}, {
		pattern: SameEndState, example: SameEndState,
		doc: "Every object that was written is as clean runs leave it, but for what varies among those, and for history such as counters (check same-end-state). " +
			"Those runs keep the faults that registered steps make.",
		check: needBaseline,
		act:   func(w *World, a Args) error { return w.comparedGoal(a, result.CheckEndState, w.sameEndState) },
	}, {
		pattern: keptFaultPattern, example: InEveryRun + `pods with image "db:2" crash on start`,
		doc:   "A fault that is part of the scenario, so that the runs without faults keep it.",
		fault: true, check: checkKeptFault,
		act: func(w *World, a Args) error {
			inner := a.values[0].nested[0]
			return inner.act(w, inner.args(a.step))
		},
	}, {
		pattern: `({path} of ){kind} may differ between runs`, example: `status.lastBackup of Database may differ between runs`,
		doc: "Leaves a field, or all objects of a kind, out of the comparison with clean runs.",
		act: func(w *World, a Args) error {
			w.exempt = append(w.exempt, mayDiffer{kind: a.Text(1), path: a.Text(0)})
			return w.checkCovering(a.Text(1), a.values[0].path)
		},
	}, {
		pattern: `a mistake in {path} cannot be undone`, example: `a mistake in spec.storageClass cannot be undone`,
		doc: "Chaos makes no mistake in that field, or in any inside it.",
		act: func(w *World, a Args) error {
			w.permanent = append(w.permanent, a.Text(0))
			return nil
		},
	}}
}

// noteWrite is told of each request, on the goroutine that made it.
func (c *comparison) noteWrite(e trace.Event) {
	id := endstate.Identity{Cluster: e.Target, Kind: e.Kind, Namespace: e.Namespace, Name: e.Name}
	switch {
	case len(e.Object) == 0:
	case e.Role == trace.Controller:
		c.tended.Store(id, true)
	case e.Verb == "delete":
		c.removed.Store(id, true)
	}
}

func needBaseline(s *scope, _ Args) error {
	s.needsBaseline = true
	return nil
}

func checkKeptFault(_ *scope, a Args) error {
	if !a.values[0].nested[0].fault {
		return badInput("this step is no fault, so every run takes it anyway; remove %q", InEveryRun)
	}
	return nil
}

// comparedGoal waits for a claim about the baseline, which a clean run itself does not have.
func (w *World) comparedGoal(a Args, check result.Check, holds claim) error {
	if w.job.baseline == nil {
		return nil
	}
	return w.endGoal(a, check, holds)
}

func (w *World) endGoal(a Args, check result.Check, holds claim) error {
	return w.within(goal{text: a.step.Text, holds: holds, limit: w.settleTime(), check: check})
}
