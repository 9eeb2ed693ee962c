// Package life carries a happy path on: it changes, copies, deletes and recreates the objects that a scenario applies.
// It only proposes. A search keeps what the server accepts and a controller acts on.
//
// It is internal to Righting: its exports are no promise.
package life

import (
	"regexp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/sim/change"
	"github.com/righting-harness/righting/sim/fault"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
)

// Life is the first steps of a scenario, and what its user might do next.
type Life struct {
	// At is how many of the scenario's steps come first.
	At int
	// Pause, if any, lets the last writes for those steps land, so that its own Steps do not race with them.
	Pause, Steps []plan.Step
	// Place and Label are its row and column in the coverage map.
	Place, Label string
	Odds         plan.Odds
	// Goalless says that its steps end in no goal.
	Goalless bool
	// Owed says that its goals must be met without faults. Any other life that misses one was no way to go on.
	Owed bool
	// Hostile says that no controller is meant to act on it, but none may break an invariant either.
	Hostile bool
	// Crowded says that it makes neighbours, and is only for the faults that hold up one of those.
	Crowded bool
	// Undone, if set, returns faults to follow those first steps, in which the user makes this change and takes it back. busy
	// is how long controllers work on it.
	Undone func(busy time.Duration) (late, early plan.Placed)
}

// otherNamespace is where copies go.
const otherNamespace = "righting-copy"

// Of proposes lives for a surveyed scenario, and counts those that it leaves out. samples are what other scenarios apply.
func Of(s *plan.Survey, samples []world.Applied) (lives []Life, dropped int) {
	dependencies := s.Dependencies()
	var subjects []world.Applied
	for _, a := range s.Applied {
		at := restAfter(s, a)
		if at < 0 || !s.Reads(a.Object.Kind) {
			continue
		}
		if !slices.ContainsFunc(dependencies, func(d world.Applied) bool { return d.Object == a.Object }) && (a.Custom || s.Tends(a.Object)) {
			subjects = append(subjects, a)
			lives = append(lives, unknownVersions(s, a)...)
		}
		edits, more := editsOf(a, samples, s.Irreversible)
		for _, e := range edits {
			lives = append(lives, changed(s.Steps[:at], a.Object, e))
		}
		dropped += more
	}
	lives = append(lives, endings(s, subjects, dependencies)...)
	pause := lastWrites(s)
	for i := range lives {
		if lives[i].At == s.End() {
			lives[i].Pause = pause
		}
	}
	return lives, dropped
}

// lastWrites is a wait for what controllers still write just after the scenario's goals hold, if they do.
func lastWrites(s *plan.Survey) []plan.Step {
	const soon = 10 * time.Second
	after := slices.IndexFunc(s.Requests, func(r plan.Request) bool { return r.Step >= s.End() })
	if after <= 0 || !slices.ContainsFunc(s.Requests[after:], func(r plan.Request) bool {
		return r.Role == trace.Controller && r.IsWrite() && r.At < s.Requests[after-1].At+soon
	}) {
		return nil
	}
	return []plan.Step{{Keyword: plan.Then, Role: plan.Pause, Action: change.Wait{For: soon}}}
}

// restAfter is the first place at which the goals for an object have been met and it is still there, or -1.
func restAfter(s *plan.Survey, a world.Applied) int {
	at := s.EndOf(a.Step)
	deletedBy := func(at int) bool {
		return slices.ContainsFunc(s.Requests, func(r plan.Request) bool {
			return r.Step < at && r.Role == trace.Scenario && r.Deletes() && (r.Is(a.Object) || r.Kind == "Namespace")
		})
	}
	switch {
	case !deletedBy(at):
		return at
	case a.Step < s.Starts[0] && !deletedBy(s.Starts[0]) && slices.ContainsFunc(s.Steps[:s.Starts[0]], isGoal):
		return s.Starts[0]
	}
	return -1
}

func isGoal(step plan.Step) bool { return step.Role == plan.Goal }

func when(action plan.Action) plan.Step {
	return plan.Step{Keyword: plan.When, Role: plan.Change, Action: action}
}

var rest = plan.Step{Keyword: plan.Then, Role: plan.Pause, Action: change.Rest{}}

func gone(o ref.Object) plan.Step {
	return plan.Step{Keyword: plan.Then, Role: plan.Goal, Action: change.AwaitGone{Limit: 20 * time.Minute, Object: o}}
}

func changed(first []plan.Step, o ref.Object, e edit) Life {
	l := Life{At: len(first), Place: e.path.String() + " of " + o.String(), Label: e.label, Odds: e.odds, Goalless: true}
	if l.Steps = []plan.Step{when(change.Remove{Path: e.path, Object: o})}; e.value != "" {
		l.Steps = []plan.Step{when(change.Set{Path: e.path, Object: o, Value: e.value})}
	}
	if fault.CountsEdits(first) {
		return l
	}
	l.Undone = func(busy time.Duration) (late, early plan.Placed) {
		back := func(label string, after time.Duration, odds plan.Odds) plan.Placed {
			return plan.Placed{
				Action: fault.Detour{Path: e.path, Object: o, Value: e.value, After: after}, Immediate: true,
				Place: l.Place, Label: label, Family: plan.Mistake, Odds: odds,
			}
		}
		const tick = 10 * time.Millisecond
		return back("changed back", plan.Lasting, plan.Likely), back("changed back early", max((busy/2).Round(tick), tick), plan.Usual)
	}
	return l
}

var version = regexp.MustCompile(`^"(v?\d+)\.\d+(\.\d+)?"$`)

// unknownVersions applies an object with a version that was never released.
func unknownVersions(s *plan.Survey, a world.Applied) (lives []Life) {
	if !slices.ContainsFunc(s.Steps[:a.Step], func(step plan.Step) bool { return step.Role == plan.Assertion }) || a.Step < s.Starts[0] {
		return nil // nothing would judge it
	}
	fieldpath.Leaves("spec", decode(a.Content)["spec"], nil, func(at string, leaf any) {
		path, err := fieldpath.Parse(at)
		if right := predicate.Encode(leaf); err == nil && version.MatchString(right) {
			mistake := plan.Step{Keyword: plan.When, Role: plan.Fault, Action: fault.Mistake{Path: path, Object: a.Object, Value: version.ReplaceAllString(right, `"$1.999$2"`)}}
			lives = append(lives, Life{
				At: a.Step, Steps: []plan.Step{mistake, s.Steps[a.Step]}, Place: at + " of " + a.Object.String(), Label: "unknown version", Goalless: true, Hostile: true,
			})
		}
	})
	return lives
}

// endings are the ways in which objects go.
func endings(s *plan.Survey, subjects, dependencies []world.Applied) (lives []Life) {
	if len(subjects) == 0 {
		return nil
	}
	// What is applied last is the likeliest to need the others, and not to be needed.
	last := subjects[len(subjects)-1]
	at, o := restAfter(s, last), last.Object
	add := func(label string, odds plan.Odds, steps ...plan.Step) {
		lives = append(lives, Life{At: at, Steps: steps, Place: o.String(), Label: label, Odds: odds, Goalless: true, Owed: true})
	}
	deleted := func(o ref.Object) plan.Step {
		return when(change.Delete{Object: o, Propagation: metav1.DeletePropagationBackground})
	}
	if !s.UserDeletes(at, s.End()) {
		add("deleted", plan.Likely, deleted(o), gone(o))
	}
	add("deleted in the foreground", plan.Likely, when(change.Delete{Object: o, Propagation: metav1.DeletePropagationForeground}), gone(o))
	// One act of the user's, so that a fault can hide all of it. The pause is for the garbage collector.
	again := []plan.Step{deleted(o), gone(o), {Role: plan.Pause, Action: change.Wait{For: fault.Collected}}, s.Steps[last.Step]}
	for i := range again {
		again[i].Keyword = plan.When
	}
	add("recreated", plan.Likely, again...)
	if goals := goalsOf(s, last, at); len(goals) > 0 {
		l := &lives[len(lives)-1]
		l.Steps, l.Goalless = append(l.Steps, goals...), false
	}
	var first []plan.Step
	for _, d := range dependencies {
		if d.Step < at && restAfter(s, d) >= 0 {
			first = append(first, deleted(d.Object))
		}
	}
	if len(first) > 0 {
		add("deleted after what it needs", plan.Usual, append(first, deleted(o), gone(o))...)
	}
	if o.Cluster == "" && slices.ContainsFunc(s.Requests, func(r plan.Request) bool { return r.Is(o) && r.Namespace != "" }) {
		namespace := ref.Object{Kind: "Namespace", Name: otherNamespace}
		add("namespace deleted", plan.Likely, when(change.Copy{Namespace: otherNamespace}), rest, deleted(namespace), gone(namespace))
		pause := plan.Step{Keyword: plan.When, Role: plan.Pause, Action: change.Wait{For: time.Minute}}
		lives = append(lives, Life{
			At: at, Steps: []plan.Step{when(change.Copy{Namespace: otherNamespace}), pause, when(change.Copy{Namespace: otherNamespace + "-2"}), rest},
			Place: o.String(), Label: "copied twice", Goalless: true, Crowded: true,
		})
	}
	return lives
}

// goalsOf returns the goals that follow from applying an object, and from nothing else that the user does.
func goalsOf(s *plan.Survey, a world.Applied, at int) []plan.Step {
	after := s.Steps[a.Step+1 : at]
	if slices.ContainsFunc(after, func(step plan.Step) bool { return !isGoal(step) || step.Keyword != plan.Then }) {
		return nil
	}
	return after
}
