package plan

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
)

// The lengths of a search's faults on the virtual clock.
const (
	Brief   = 30 * time.Second
	Lasting = 2 * time.Minute
	Long    = time.Hour
)

// Family is a group of faults that one fix may mend together. The most particular come last.
type Family int

// The families.
const (
	Failure Family = iota
	Unseen
	Workload
	Deletion
	Edit
	Absence
	Mistake
)

func (f Family) String() string {
	return []string{
		"a failure", "a change that it did not see", "trouble in a workload", "a deletion", "an edit by someone else", "a dependency was missing", "a corrected mistake",
	}[f]
}

// Odds says how often a fault finds a bug.
type Odds int

// The odds.
const (
	Likely Odds = iota - 1
	Usual
	Rare
)

// Placed is a fault, and where it goes in a scenario.
type Placed struct {
	Action Action
	// Meanwhile, if set, is a check to make while it lasts, once the user has acted. It is sound only with no other fault.
	Meanwhile Action
	// Lead is how long it has lasted when the user acts.
	Lead time.Duration
	// Before is the index of the scenario's step that it precedes.
	Before int
	// Immediate says that it acts at once, where others lie in wait.
	Immediate bool
	// Place and Label are its row and column in the coverage map.
	Place, Label string
	Family       Family
	// RandomOnly keeps it out of the sweep.
	RandomOnly bool
	Odds       Odds
	// Passing is as its Kind has it. Routine says that it happens in any healthy cluster, and so excuses nothing.
	Passing, Routine bool
}

// Rated gives the fault its odds.
func (p Placed) Rated(odds Odds) Placed {
	p.Odds = odds
	return p
}

// Key is the same for two faults only if they are the same, in any process.
func (p Placed) Key() string { return fmt.Sprintf("%d %#v %#v", p.Before, p.Action, p.Meanwhile) }

// Survey reads clean runs of a scenario for the places where a fault could matter.
type Survey struct {
	Inventory
	// Steps are the scenario's own. Every index of a step here is into them, also in the fields of the inventory.
	Steps []Step
	// Starts are the steps at which the user begins to act. What comes before the first is set-up, and is left alone.
	Starts []int
	// Requests are those of controllers and the user in the first run, and Places those at which a fault can matter.
	Requests []Request
	Places   []Place
	// Leaders are the controllers that wrote a Lease.
	Leaders []string
	// Placed are the faults that have been added, and Dropped counts the places that cannot matter.
	Placed  []Placed
	Dropped int

	// everywhere holds the calls that all the runs made. A name outside it is generated, and no address for a fault.
	everywhere map[trace.Call]bool
	madeUp     madeUp
	known      map[string]bool
}

// Request is a request, and the step that was under way.
type Request struct {
	trace.Event
	Step int
	// Metadata is that of the object which it left, if any. Pod is that object, if it is one, and must not be changed.
	Metadata Metadata
	Pod      *corev1.Pod
}

// NewSurvey reads the outcomes of clean runs, which took so many steps before the scenario's own.
func NewSurvey(own []Step, before int, clean []Outcome) *Survey {
	s := &Survey{Inventory: *clean[0].Inventory, Steps: own, everywhere: commonCalls(clean), known: map[string]bool{}}
	for i, step := range own {
		if step.Keyword == When && (i == 0 || own[i-1].Keyword != When) {
			s.Starts = append(s.Starts, i)
		}
	}
	if len(s.Starts) == 0 {
		s.Starts = []int{max(0, slices.IndexFunc(own, func(step Step) bool { return step.Keyword == Then }))}
	}
	s.Fields, s.Applied = slices.Clone(s.Fields), slices.Clone(s.Applied)
	for i := range s.Fields {
		s.Fields[i].Step -= before
	}
	for i := range s.Applied {
		s.Applied[i].Step -= before
	}
	step := -1 - before
	for _, e := range clean[0].Trace.Events {
		switch {
		case e.Type == trace.Step:
			step++
		case e.Type != trace.Request, e.Kind == "Event":
		case e.Kind != "Lease":
			s.Requests = append(s.Requests, newRequest(e, step))
		case e.IsWrite() && e.Applied() && slices.Contains(s.Controllers, e.Actor) && !slices.Contains(s.Leaders, e.Actor):
			s.Leaders = append(s.Leaders, e.Actor)
		}
	}
	s.madeUp = madeUpIn(s.Requests)
	s.findPlaces()
	s.spareDefinitions()
	return s
}

// EndOf is the place after the goals that follow a step, where the user next acts.
func (s *Survey) EndOf(step int) int {
	for _, start := range s.Starts[1:] {
		if start > step {
			return start
		}
	}
	return s.End()
}

// Add adds a fault, unless it is there.
func (s *Survey) Add(p Placed) {
	if key := p.Key(); !s.known[key] {
		s.known[key], s.Placed = true, append(s.Placed, p)
	}
}

// LastStart is the step at which the user last begins to act.
func (s *Survey) LastStart() int { return s.Starts[len(s.Starts)-1] }

// End is the place after the scenario's last step, where its goals hold.
func (s *Survey) End() int { return len(s.Steps) }

// StartOf is the step before which a fault is armed to meet a request, or -1 for a request of the set-up.
func (s *Survey) StartOf(r Request) int {
	start := -1
	for _, at := range s.Starts {
		if at <= r.Step {
			start = at
		}
	}
	return start
}

// Cluster names a cluster for a step, which need not if there is only one.
func (s *Survey) Cluster(name string) string {
	if slices.ContainsFunc(s.Targets, func(t world.Target) bool { return t.Type == world.ClusterTarget && t.Name != name }) {
		return name
	}
	return ""
}

// Killable reports whether an actor is a process.
func (s *Survey) Killable(actor string) bool {
	return slices.Contains(s.Controllers, actor) || slices.Contains(s.Programs, actor)
}

func commonCalls(runs []Outcome) map[trace.Call]bool {
	var common map[trace.Call]bool
	for _, run := range runs {
		made := map[trace.Call]bool{}
		for _, e := range run.Trace.Events {
			if name := subjectOf(e.Call); common == nil || common[name] {
				made[name] = true
			}
		}
		common = made
	}
	return common
}

// subjectOf is what a call is about, whatever it does to it.
func subjectOf(c trace.Call) trace.Call {
	return trace.Call{Target: c.Target, Kind: c.Kind, Namespace: c.Namespace, Name: c.Name}
}
