package chaos

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/result"
)

var (
	quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	digits = regexp.MustCompile(`\d+`)
	// sourceLine is a place in code, without the folders that differ between machines.
	sourceLine = regexp.MustCompile(`[^/\s]+\.go:\d+`)
)

// symptom is what must be the same for two failures to be one, though their traces differ.
func symptom(t trial, f *result.Failure) string {
	scenario := t.base.job.Scenario.Name
	switch f.Check {
	case result.CheckPanic:
		return fmt.Sprintf("%s at %s", f.Check, sourceLine.FindString(f.Message))
	case result.CheckHotLoop, result.CheckHang, result.CheckExit:
		return fmt.Sprintf("%s by %s in %q", f.Check, digits.ReplaceAllString(quoted.FindString(f.Message), "N"), scenario)
	case result.CheckEndState, result.CheckLeftovers:
		kind, _, _ := strings.Cut(f.Found, " ")
		return fmt.Sprintf("%s of %s in %q", f.Check, kind, scenario)
	case result.CheckInvariant:
		return fmt.Sprintf("%s (%s) in %q", f.Check, f.Wanted, scenario)
	}
	return fmt.Sprintf("unmet goal (%s) in %q", f.Wanted, scenario)
}

// isUnmetGoal reports whether a failure says only that the system is stuck, as many different bugs can leave it.
func isUnmetGoal(f *result.Failure) bool {
	return slices.Contains([]result.Check{result.CheckStep, result.CheckConverges, result.CheckStaysRecovered}, f.Check)
}

// cause is what a finding's failures have in common.
type cause struct {
	symptom string
	// An unmet goal is another bug only if both the family of faults and the state that it was left in differ.
	trigger trigger
	state   string
}

func causeOf(t trial, f *result.Failure) cause {
	c := cause{symptom: symptom(t, f)}
	if isUnmetGoal(f) {
		c.trigger, c.state = t.trigger(), digits.ReplaceAllString(f.Found, "")
	}
	return c
}

func (c cause) explains(other cause) bool {
	return c.symptom == other.symptom && (c.trigger == other.trigger || c.state == other.state)
}

func (c cause) String() string {
	if c.trigger == "" {
		return c.symptom
	}
	return fmt.Sprintf("%s, after %s", c.symptom, c.trigger)
}
