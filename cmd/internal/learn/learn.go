// Package learn runs an operator's samples without faults, and writes scenarios that demand what those runs agree on.
//
// It is internal to Righting: its exports are no promise.
package learn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/righting-harness/righting/cmd/internal/project"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
)

// Teacher runs an operator.
type Teacher struct {
	Script
	// Run runs the one scenario of a feature. It is called concurrently.
	Run func(feature string, seed uint64) plan.Outcome
}

// Lesson is what was learnt of one sample.
type Lesson struct {
	project.Sample
	// After are the samples that have to be applied before it.
	After []project.Sample
	// LeftOut, if set, says why it is of no use. Notes are those of its last run.
	LeftOut string
	Notes   []string
	Goals
}

const (
	// cleanRuns is how many must agree on a goal.
	cleanRuns = 3
	// A search has only so much time, so of the samples that settle it gets a few of each kind.
	keptOfAKind, kindsTried = 2, 8
)

// Learn tries the samples of each kind until enough have settled, and returns a lesson for each that it has tried.
func (t Teacher) Learn() []Lesson {
	groups := t.Project.Samples
	if slices.ContainsFunc(groups, func(samples []project.Sample) bool { return len(samples) > 1 }) {
		groups = groups[:min(kindsTried, len(groups))]
	}
	lessons := make([][]Lesson, len(groups))
	each := func(learn func(i int)) {
		var all sync.WaitGroup
		for i := range groups {
			all.Go(func() { learn(i) })
		}
		all.Wait()
	}
	each(func(i int) {
		for _, sample := range groups[i] {
			kept := Kept(lessons[i])
			inKeptFolder := slices.ContainsFunc(kept, func(l Lesson) bool { return strings.HasPrefix(sample.Path, l.Path+"/") })
			hopeless := len(kept) == 0 && slices.ContainsFunc(lessons[i], Lesson.speaksForItsKind)
			if wanted := keptOfAKind - min(i, 1); len(kept) < wanted && !inKeptFolder && !hopeless {
				lessons[i] = append(lessons[i], t.lesson(sample, nil))
			}
		}
	})
	// A sample of one kind often refers to that of another, as a backup does to its database.
	var settled []project.Sample
	for _, tried := range lessons {
		if kept := Kept(tried); len(kept) > 0 {
			settled = append(settled, kept[0].Sample)
		}
	}
	each(func(i int) {
		if len(settled) > 0 && len(Kept(lessons[i])) == 0 && !callsUnserved(lessons[i][0].Notes) {
			if again := t.lesson(groups[i][0], settled); again.LeftOut == "" {
				lessons[i][0] = again
			}
		}
	})
	return slices.Concat(lessons...)
}

// Kept returns the lessons that were not left out.
func Kept(lessons []Lesson) []Lesson {
	return slices.DeleteFunc(slices.Clone(lessons), func(l Lesson) bool { return l.LeftOut != "" })
}

func (t Teacher) lesson(sample project.Sample, after []project.Sample) Lesson {
	l := Lesson{Sample: sample, After: slices.Concat(sample.Needs, after)}
	quick := t.try(l, time.Second)
	// An operator that polls may have good news only after a quiet minute.
	if t.VirtualTime && strings.HasPrefix(quick.LeftOut, "leaves ") && !callsUnserved(quick.Notes) {
		return t.try(l, 3*time.Minute)
	}
	return quick
}

// try gives each run so much time, and then what it takes to come to rest.
func (t Teacher) try(l Lesson, wait time.Duration) Lesson {
	var outcomes []plan.Outcome
	for seed := range uint64(cleanRuns) {
		outcome := t.Run(t.trial(l, wait), seed+1)
		l.Notes = outcome.Result.Notes
		if l.LeftOut = cmp.Or(whyFailed(outcome.Result.Failure), whyUnsettled(l.Sample, outcome.Ending, callsUnserved(l.Notes))); l.LeftOut != "" {
			return l
		}
		outcomes = append(outcomes, outcome)
	}
	if l.Goals = agreed(l.Sample, outcomes); len(l.Statements) == 0 {
		l.LeftOut = "ends differently from run to run"
	}
	return l
}

// speaksForItsKind reports whether the other samples of the kind would be left out for the same reason.
func (l Lesson) speaksForItsKind() bool {
	return callsUnserved(l.Notes) || l.LeftOut == notActedOn || strings.Contains(l.LeftOut, "which virtual time cannot run")
}

func callsUnserved(notes []string) bool { return slices.ContainsFunc(notes, unserved.MatchString) }

func whyFailed(f *result.Failure) string {
	if f == nil {
		return ""
	}
	if _, reason, refused := strings.Cut(f.Message, "the API server refused it: "); refused {
		return "is refused: " + strings.TrimSuffix(reason, "; correct the step or the manifest")
	}
	if f.Check.Verdict() == result.Failed {
		return fmt.Sprintf("fails %s with no fault: %s", f.Check, f.Message)
	}
	return "cannot be tried: " + f.Message
}
