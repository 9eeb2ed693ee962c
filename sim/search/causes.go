package search

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
)

// withoutNumbers makes one of texts that differ only in counts, times and the numbers of replicas.
var withoutNumbers = regexp.MustCompile(`\d+`).ReplaceAllString

// cause is what the failures that one fix would mend have in common. It names no seed, scenario or single fault.
type cause struct {
	// what is left wrong, and after says after what family of faults, where that tells bugs apart.
	what, after string
	// nudged says that a touch or a restart puts it right.
	nudged bool
	rank   result.Rank
}

func causeOf(t trial, outcome plan.Outcome) cause {
	f, harm := outcome.Result.Failure, outcome.Harm
	c := cause{what: cmp.Or(harm.What, symptom(f)), rank: cmp.Or(harm.Rank, f.Check.Rank())}
	if !f.Check.IsUnmetGoal() && !f.Check.Compares() {
		return c
	}
	if labels := t.labels(); len(t.faults) > 0 {
		c.after = "after " + t.family().String()
	} else if len(labels) > 0 {
		c.after = "with no fault (" + labels[0] + ")"
	}
	c.nudged = f.Cures != nil && (f.Cures.Touching || f.Cures.Restart)
	switch {
	case c.nudged && t.family() == plan.Edit:
		c.rank = result.RankDrifts
	case !c.nudged && harm.Admitted != "" && t.excuses():
		c.what, c.rank = harm.Admitted+" gives up", result.RankGivesUp
	}
	return c
}

// symptom says what went wrong, where the end of the run does not.
func symptom(f *result.Failure) string {
	switch {
	case f.Check.IsUnmetGoal():
		return fmt.Sprintf("unmet goal (%s)", f.Wanted)
	case f.Kind != "":
		return fmt.Sprintf("%s of %s", f.Check, f.Kind)
	case f.Wanted != "":
		return fmt.Sprintf("%s (%s)", f.Check, f.Wanted)
	case f.Source != "":
		return fmt.Sprintf("%s at %s", f.Check, f.Source)
	}
	return fmt.Sprintf("%s by %q", f.Check, withoutNumbers(f.Actor, "N"))
}

// like reports whether two failures left the same wrong, whatever led to them.
func (c cause) like(other cause) bool { return c.what == other.what && c.nudged == other.nudged }

func (c cause) String() string {
	text := c.what
	if c.after != "" {
		text += " " + c.after
	}
	if c.nudged {
		text += ", until it is nudged"
	}
	return text
}

// id is what the user accepts a finding by.
func (c cause) id() string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(c.String()))) }

// subject is the one word of a cause that says most: a kind, or a check.
func (c cause) subject() string {
	word, _, _ := strings.Cut(c.what, " ")
	return strings.TrimPrefix(word, "no-")
}
