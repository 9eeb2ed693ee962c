package search

import (
	"fmt"
	"regexp"

	"github.com/righting-harness/righting/sim/result"
)

// withoutNumbers makes one of texts that differ only in counts, times and the numbers of replicas.
var withoutNumbers = regexp.MustCompile(`\d+`).ReplaceAllString

// symptom is what must be the same for two failures to be one, though their traces differ.
func symptom(t trial, f *result.Failure) string {
	switch {
	case f.Check.IsUnmetGoal():
		return fmt.Sprintf("unmet goal (%s) in %q", f.Wanted, t.base.name)
	case f.Kind != "":
		return fmt.Sprintf("%s of %s in %q", f.Check, f.Kind, t.base.name)
	case f.Wanted != "":
		return fmt.Sprintf("%s (%s) in %q", f.Check, f.Wanted, t.base.name)
	case f.Source != "":
		return fmt.Sprintf("%s at %s", f.Check, f.Source)
	}
	return fmt.Sprintf("%s by %q in %q", f.Check, withoutNumbers(f.Actor, "N"), t.base.name)
}

// cause is what a finding's failures have in common.
type cause struct {
	symptom string
	// An unmet goal is another bug only if both the family of faults and the state that it was left in differ.
	family, state string
}

func causeOf(t trial, f *result.Failure) cause {
	c := cause{symptom: symptom(t, f)}
	if f.Check.IsUnmetGoal() {
		c.family, c.state = t.family().String(), withoutNumbers(f.Found, "")
	}
	return c
}

func (c cause) explains(other cause) bool {
	return c.symptom == other.symptom && (c.family == other.family || c.state == other.state)
}

func (c cause) String() string {
	if c.family == "" {
		return c.symptom
	}
	return fmt.Sprintf("%s, after %s", c.symptom, c.family)
}
