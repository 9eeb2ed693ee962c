package steps

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/result"
)

// comparison is the part of a World that says what the end of a run is held to.
type comparison struct {
	exempt    []mayDiffer
	permanent []string
	mistakes  []*mistake
	supplied  []Field
	deleted   []deletion
}

type deletion struct {
	ref objectRef
	uid types.UID
}

func comparisonSteps() []definition {
	return []definition{{
		pattern: `nothing is left after a deletion`, example: `nothing is left after a deletion`,
		doc:   "What \"I delete\" deleted is gone, and no controller has left an object that a run without faults lacks (check no-leftovers).",
		check: needBaseline,
		act:   func(w *World, a Args) error { return w.comparedGoal(a, result.CheckLeftovers, w.noLeftovers) },
	}, {
		pattern: `the end state is that of a run without faults`, example: `the end state is that of a run without faults`,
		doc: "Every object that was written is as clean runs leave it, but for what varies among those (check same-end-state). " +
			"Those runs keep the faults that registered steps make.",
		check: needBaseline,
		act:   func(w *World, a Args) error { return w.comparedGoal(a, result.CheckEndState, w.sameEndState) },
	}, {
		pattern: `({path} of ){kind} may differ between runs`, example: `status.attempts of Database may differ between runs`,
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

func needBaseline(s *scope, _ Args) error {
	s.needsBaseline = true
	return nil
}

// comparedGoal waits for a claim about the baseline, which a clean run itself does not have.
func (w *World) comparedGoal(a Args, check result.Check, holds claim) error {
	if w.job.baseline == nil {
		return nil
	}
	return w.within(goal{text: a.step.Text, holds: holds, limit: w.settleTime(), check: check})
}
