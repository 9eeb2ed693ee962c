package chaos

import (
	"cmp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/steps"
)

// base is a scenario that passed without faults, and the faults that can be added to it.
type base struct {
	job   steps.Job
	clock clock
	// sweep holds one fault for each place and sort. extra holds those that only random runs use.
	sweep, extra []fault
	dropped      int
}

// asBase gives a scenario's steps their keywords, and marks its own faults, so that runs without the search's keep them.
func asBase(job steps.Job) steps.Job {
	own := slices.Clone(job.Scenario.Steps)
	for i, keyword := range job.Plan.Keywords {
		if own[i].Keyword = keyword; job.Plan.Faults[i] && !strings.HasPrefix(own[i].Text, steps.InEveryRun) {
			own[i].Text = steps.InEveryRun + own[i].Text
		}
	}
	job.Scenario.Steps = own
	return job
}

// survey reads clean runs for the places where a fault could matter.
type survey struct {
	*base
	*steps.Survey
	// requests are those of controllers and the user in the first run, each with the step that was under way.
	requests []request
	// everywhere holds the calls that all the runs made. A name outside it is generated, and no address for a fault.
	everywhere map[trace.Call]bool
	// starts are the steps at which the user begins to act. What comes before the first is set-up, and is left alone.
	starts []int
}

type request struct {
	trace.Event
	step int
}

func (b *base) explore(clean []steps.Outcome) {
	s := &survey{base: b, Survey: clean[0].Survey, everywhere: commonCalls(clean)}
	own := b.job.Scenario.Steps
	for i, step := range own {
		if step.Keyword == "When" && (i == 0 || own[i-1].Keyword != "When") {
			s.starts = append(s.starts, i)
		}
	}
	if len(s.starts) == 0 {
		s.starts = []int{max(0, slices.IndexFunc(own, func(step feature.Step) bool { return step.Keyword == "Then" }))}
	}
	step := -2 // the run's first step is the search's own
	for _, e := range clean[0].Trace.Events {
		if e.Type == trace.Step {
			step++
		} else if e.Type == trace.Request && e.Kind != "Event" && e.Kind != "Lease" {
			s.requests = append(s.requests, request{e, step})
		}
	}
	// Those that find bugs soonest go first.
	s.mistakes()
	places := s.requestPlaces()
	s.deletions()
	s.outages(places)
	for _, p := range places {
		s.requestFaults(p)
	}
	s.watches()
}

func commonCalls(runs []steps.Outcome) map[trace.Call]bool {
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
	c.Verb, c.Subresource, c.StreamingList = "", "", false
	return c
}

// startOf is the step before which a fault is armed to meet a request, or -1 for a request of the set-up.
func (s *survey) startOf(r request) int {
	start := -1
	for _, at := range s.starts {
		if at <= r.step {
			start = at
		}
	}
	return start
}

// end is the place after the scenario's last step, where its goals hold.
func (s *survey) end() int { return len(s.job.Scenario.Steps) }

// cluster names a cluster for a step, which need not if there is only one.
func (s *survey) cluster(name string) string {
	if slices.ContainsFunc(s.Targets, func(t steps.Target) bool { return t.Sort == "cluster" && t.Name != name }) {
		return name
	}
	return ""
}

func (s *survey) killable(actor string) bool {
	return slices.Contains(s.Controllers, actor) || slices.Contains(s.Programs, actor)
}

// add puts a fault in the sweep, unless it is there.
func (s *survey) add(f fault) {
	if f.trigger = cmp.Or(f.trigger, byFailure); !slices.Contains(s.sweep, f) {
		s.sweep = append(s.sweep, f)
	}
}

func (s *survey) addExtra(f fault) {
	f.trigger = byFailure
	s.extra = append(s.extra, f)
}
