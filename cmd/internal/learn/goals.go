package learn

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/cmd/internal/project"
	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
)

// Goals are what clean runs of a sample agree on.
type Goals struct {
	// Subject is the object that the sample is chiefly about, and Writer the controller that reports on it, if one does.
	Subject ref.Object
	Writer  string
	// Statements come true Within that time.
	Statements []string
	Within     time.Duration
	// Summary says it all in a line.
	Summary string
}

// healthy are the usual types of a condition that is True when all is well, the most telling first.
var healthy = []string{"Ready", "Available", "Healthy", "Synced", "Reconciled", "Succeeded", "Complete", "Completed"}

var (
	troubledState = regexp.MustCompile(`(?i)fail|error|degraded|invalid|unknown|unhealthy|not.?ready|pending|waiting|progressing|initiali[sz]ing|creating|provisioning`)
	troubledType  = regexp.MustCompile(`(?i)fail|error|degraded|invalid|stalled`)
)

// mostGoals keeps a scenario short. What they leave out is still compared with clean runs.
const mostGoals = 3

// subjectsIn finds a sample's subjects among the objects of a run, the last first.
func subjectsIn(ending *plan.Ending, sample project.Sample) (subjects []plan.Ended) {
	for _, m := range sample.Subjects() {
		if at := slices.IndexFunc(ending.Objects, func(o plan.Ended) bool { return o.ByUser && o.Kind == m.GetKind() && o.Name == m.GetName() }); at >= 0 {
			subjects = append(subjects, ending.Objects[at])
		}
	}
	// What was applied last may have waited for the rest.
	slices.SortStableFunc(subjects, func(a, b plan.Ended) int { return b.Order - a.Order })
	return subjects
}

// madeFor lists what controllers have made since the first of some subjects was.
func madeFor(ending *plan.Ending, subjects []plan.Ended) []plan.Ended {
	return slices.DeleteFunc(slices.Clone(ending.Objects), func(o plan.Ended) bool { return o.ByUser || o.Order < subjects[len(subjects)-1].Order })
}

func conditionOf(o plan.Ended) (plan.Condition, bool) {
	for _, wanted := range healthy {
		if at := slices.IndexFunc(o.Conditions, func(c plan.Condition) bool { return c.Type == wanted }); at >= 0 {
			return o.Conditions[at], true
		}
	}
	return plan.Condition{}, false
}

const notActedOn = "is not acted on: the operator writes nothing for it"

// whyUnsettled is empty for a run that ended at rest, with the sample dealt with.
func whyUnsettled(sample project.Sample, ending *plan.Ending, callsUnserved bool) string {
	if ending == nil {
		return "did not run to its end"
	}
	subjects := subjectsIn(ending, sample)
	if len(subjects) == 0 {
		return "leaves no object of a known name"
	}
	reports := false
	for _, o := range subjects {
		c, found := conditionOf(o)
		if at := slices.IndexFunc(o.Conditions, func(c plan.Condition) bool { return troubledType.MatchString(c.Type) && c.Status == "True" }); at >= 0 {
			c, found = o.Conditions[at], true
		} else if c.Status == "True" {
			found = false
		}
		if found {
			return strings.TrimSuffix(fmt.Sprintf("leaves %s with %s=%s: %s", o.Object, c.Type, c.Status, c.Message), ": ")
		}
		for _, key := range slices.Sorted(maps.Keys(o.States)) {
			if troubledState.MatchString(o.States[key]) {
				return fmt.Sprintf("leaves %s with the %s %q", o.Object, key, o.States[key])
			}
		}
		reports = reports || o.Writer != ""
	}
	if callsUnserved && !slices.ContainsFunc(subjects, func(o plan.Ended) bool { return len(signs(o)) > 0 }) {
		return "waits for an answer that nothing gives"
	}
	if !ending.Settled {
		return "never comes to rest"
	}
	if !reports && len(madeFor(ending, subjects)) == 0 && !project.IsBuiltin(sample.Subjects()[0]) {
		return notActedOn
	}
	return ""
}

// signs lists the predicates that say an object is well, each with its short form.
func signs(o plan.Ended) (predicates [][2]string) {
	c, found := conditionOf(o)
	if found {
		predicates = append(predicates, [2]string{"has condition " + c.Type + "=True", c.Type + "=True"})
	}
	// The field with the shortest name speaks for the whole.
	for _, key := range slices.SortedFunc(maps.Keys(o.States), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }) {
		predicates = append(predicates, [2]string{"has status." + key + " " + ref.Quote(o.States[key]), key + " " + o.States[key]})
	}
	for _, c := range o.Conditions {
		if c.Status == "True" && conditionType.MatchString(c.Type) {
			predicates = append(predicates, [2]string{"has condition " + c.Type + "=True", c.Type + "=True"})
		}
	}
	return predicates
}

var conditionType = regexp.MustCompile(`^[\w./-]+$`)

func agreed(sample project.Sample, outcomes []plan.Outcome) Goals {
	inAll := func(holds func(*plan.Ending) bool) bool {
		return !slices.ContainsFunc(outcomes, func(o plan.Outcome) bool { return !holds(o.Ending) })
	}
	alike := func(o plan.Ended, also func(plan.Ended) bool) bool {
		return inAll(func(e *plan.Ending) bool {
			return slices.ContainsFunc(e.Objects, func(other plan.Ended) bool { return other.Object == o.Object && also(other) })
		})
	}
	subjects := subjectsIn(outcomes[0].Ending, sample)
	g := Goals{Subject: subjects[0].Object, Within: 2 * time.Minute}
	var summary []string
	for _, o := range subjects {
		for _, sign := range signs(o) {
			if alike(o, func(other plan.Ended) bool { return slices.Contains(signs(other), sign) }) {
				if len(g.Statements) == 0 {
					g.Subject, g.Writer, summary = o.Object, o.Writer, []string{sign[1]}
				}
				g.Statements = append(g.Statements, o.String()+" "+sign[0])
				break
			}
		}
	}
	made := madeFor(outcomes[0].Ending, subjects)
	counts := map[string]int{}
	for _, o := range made {
		if counts[o.Kind]++; g.Writer == "" && !o.Generated && !ref.LooksGenerated(o.Name) && alike(o, func(plan.Ended) bool { return true }) {
			g.Statements = append(g.Statements, o.String()+" exists")
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		summary = append(summary, numbers.Count(counts[kind], kind))
	}
	if len(g.Statements) == 0 && subjects[0].Writer != "" {
		g.Statements = []string{fmt.Sprintf("%s has written since %s was created", ref.Quote(subjects[0].Writer), g.Subject)}
	}
	g.Statements = g.Statements[:min(mostGoals, len(g.Statements))]
	for _, o := range outcomes {
		// A run ends a minute after its last change.
		g.Within = max(g.Within, (time.Duration(o.Result.ClockSeconds)*time.Second).Truncate(time.Minute)+time.Minute)
	}
	g.Summary = g.Subject.String() + ": " + cmp.Or(strings.Join(summary, ", "), "it is written to")
	return g
}
