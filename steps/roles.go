package steps

import (
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/input/feature"
)

// keywords gives each step's keyword. Where none is a When or a Then, as in a list of "*" steps, it infers them: the
// set-up lasts until all that the first goal needs has been started, the user's later actions are When, and goals Then.
func (s *scope) keywords() []string {
	own := s.scenario.Steps
	keywords := make([]string, len(own))
	for i, step := range own {
		keywords[i] = step.Keyword
	}
	if slices.ContainsFunc(own, func(step feature.Step) bool { return step.Keyword != "Given" }) || slices.Contains(s.bindings, nil) {
		return keywords
	}
	acts := func(b *binding) bool { return strings.HasPrefix(b.text, "I ") && !b.keepsGoals && !b.fault }
	setUp := 0
	for i, b := range s.bindings {
		if b.isGoal() && slices.ContainsFunc(s.bindings[setUp:i], acts) {
			break
		}
		if !acts(b) && !b.keepsGoals && !b.fault {
			setUp = i + 1
		}
	}
	begun := false
	for i := setUp; i < len(own); i++ {
		switch b := s.bindings[i]; {
		case b.isGoal() && begun:
			keywords[i] = "Then"
		case !b.keepsGoals && !b.fault:
			keywords[i], begun = "When", true
		case begun:
			keywords[i] = keywords[i-1]
		}
	}
	if last := len(own) - 1; !begun && setUp <= last {
		keywords[setUp+max(0, slices.IndexFunc(s.bindings[setUp:], (*binding).isGoal))] = "Then"
	}
	return keywords
}

// isGoal reports whether a step judges a statement, and is no invariant.
func (b *binding) isGoal() bool {
	return slices.Contains(b.placeholders, "statement") && !strings.HasPrefix(b.pattern, "it ")
}
