package runner

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/steps/vocab"
)

// Checked is what checking a scenario tells of it.
type Checked struct {
	// Files are those that its steps read, and Controllers those that they start by name.
	Files, Controllers []string
	VirtualTime        bool
	// Steps have their keywords inferred, where the scenario has no When and no Then.
	Steps []plan.Step
}

// Check reports all the bad input in a scenario that can be found without running it.
func (r *Runner) Check(scenario feature.Scenario) (Checked, error) {
	s, err := r.scopeOf(scenario)
	return Checked{Files: s.Files, Controllers: s.Started, VirtualTime: r.virtual(s), Steps: inferKeywords(s.Steps)}, err
}

func (r *Runner) scopeOf(scenario feature.Scenario) (*vocab.Scope, error) {
	s, err := r.Vocabulary.Check(scenario, r.Bundled, r.controllers(nil))
	return s, errors.Join(r.checkTags(s), err)
}

func (r *Runner) virtual(s *vocab.Scope) bool {
	return r.Backend.Traits().VirtualTime && s.VirtualTime()
}

func (r *Runner) checkTags(s *vocab.Scope) error {
	var problems []error
	add := func(err error) { problems = append(problems, s.Locate(s.Scenario.Line, err)) }
	for _, name := range append(s.Scenario.TagValues("@defect:"), s.Scenario.TagValues("@catches:")...) {
		add(r.Vocabulary.CheckDefect(name))
	}
	for _, check := range s.Scenario.TagValues(failsTag) {
		if known := append([]result.Check{result.CheckStep}, result.Waivable...); !slices.Contains(known, result.Check(check)) {
			add(fmt.Errorf("%s%s names no check; name one of %v", failsTag, check, known))
		}
	}
	for _, seed := range s.Scenario.TagValues("@seed:") {
		if _, err := strconv.ParseUint(seed, 10, 64); err != nil {
			add(fmt.Errorf("@seed:%s is no seed; give a whole number", seed))
		}
	}
	return errors.Join(problems...)
}

// inferKeywords is for steps of which none is a When or a Then, as in a list of "*" steps: the set-up lasts until all
// that the first goal needs has been started, the user's later actions are When, and goals Then.
func inferKeywords(steps []plan.Step) []plan.Step {
	if slices.ContainsFunc(steps, func(s plan.Step) bool { return s.Keyword != plan.Given }) {
		return steps
	}
	steps = slices.Clone(steps)
	setUp := 0
	for i, s := range steps {
		if s.Role == plan.Goal && slices.ContainsFunc(steps[setUp:i], func(s plan.Step) bool { return s.Role == plan.Change }) {
			break
		}
		if s.Role == plan.SetUp {
			setUp = i + 1
		}
	}
	begun := false
	for i := setUp; i < len(steps); i++ {
		switch s := &steps[i]; {
		case s.Role == plan.Goal && begun:
			s.Keyword = plan.Then
		case s.Role == plan.SetUp, s.Role == plan.Change:
			s.Keyword, begun = plan.When, true
		case begun:
			s.Keyword = steps[i-1].Keyword
		}
	}
	if !begun && setUp < len(steps) {
		steps[setUp+max(0, slices.IndexFunc(steps[setUp:], func(s plan.Step) bool { return s.Role == plan.Goal }))].Keyword = plan.Then
	}
	return steps
}
