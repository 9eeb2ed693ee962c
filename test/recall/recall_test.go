//go:build sweeps

package recall

import (
	"flag"
	"maps"
	"slices"
	"testing"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/examples/bugs"
	bugcontrollers "github.com/righting-harness/righting/examples/bugs/controllers"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/search"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/systems/autopilot"
	"github.com/righting-harness/righting/steps/systems/bootstrap"
	"github.com/righting-harness/righting/steps/systems/fleet"
	"github.com/righting-harness/righting/steps/systems/installer"
	"github.com/righting-harness/righting/steps/systems/upgrader"
	"github.com/righting-harness/righting/steps/vocab"
	"github.com/righting-harness/righting/test/internal/sweep"
	"github.com/righting-harness/righting/test/miniatures"
	"github.com/righting-harness/righting/test/miniatures/controllers"
)

var (
	randomRuns = flag.Int("random", 200, "how many random runs to make of each reference system")
	randomSeed = flag.Uint64("seed", 1, "the seed of those")
)

// subject is a program in two forms, and its happy path.
type subject struct {
	name string
	load func(t *testing.T, buggy bool) (*runner.Runner, []runner.Job)
}

func reported() (all []subject) {
	for _, name := range slices.Sorted(maps.Keys(controllers.ByName)) {
		all = append(all, subject{"miniatures/" + name, func(t *testing.T, buggy bool) (*runner.Runner, []runner.Job) {
			return sweep.Load(t, miniatures.Suite(name, buggy), "../miniatures/testdata/features/happy/"+name+".feature", "")
		}})
	}
	for _, name := range slices.Sorted(maps.Keys(bugcontrollers.ByName)) {
		all = append(all, subject{"examples/" + name, func(t *testing.T, buggy bool) (*runner.Runner, []runner.Job) {
			return sweep.Load(t, bugs.Suite(name, buggy), "testdata/examples.feature", "^"+name+"$")
		}})
	}
	return all
}

var systems = map[string]func(*righting.Suite){
	"autopilot": autopilot.Register, "bootstrap": bootstrap.Register, "fleet": fleet.Register, "installer": installer.Register, "upgrader": upgrader.Register,
}

func suiteOf(system string) *righting.Suite {
	suite := righting.New()
	systems[system](suite)
	return suite
}

// reference is a system, whose buggy form has a defect.
func reference(system, name string) subject {
	return subject{"systems/" + name, func(t *testing.T, buggy bool) (*runner.Runner, []runner.Job) {
		harness, jobs := sweep.Load(t, suiteOf(system), "../../features/"+system, "")
		jobs = slices.DeleteFunc(jobs, func(job runner.Job) bool { return !job.Scenario.HasTag("@chaos") })
		for i := range jobs {
			if buggy {
				jobs[i].Defects = []string{name}
			}
		}
		return harness, jobs
	}}
}

// missed are the bugs that the sweep does not find. docs/speed.md says why.
var missed = []string{
	"examples/stale_deletion", "systems/bootstrap/no-datastore-check", "systems/bootstrap/no-controller-preflight",
}

func TestTheSweepFinds(t *testing.T) {
	all := reported()
	for _, system := range slices.Sorted(maps.Keys(systems)) {
		for _, defect := range (*vocab.Vocabulary)(suiteOf(system)).Defects() {
			all = append(all, reference(system, defect.Name))
		}
	}
	for _, s := range slices.DeleteFunc(all, func(s subject) bool { return slices.Contains(missed, s.name) }) {
		t.Run(s.name, func(t *testing.T) {
			harness, jobs := s.load(t, true)
			correct, _ := s.load(t, false)
			sweep.Finds(t, harness, correct, jobs)
		})
	}
}

func TestTheSweepPasses(t *testing.T) {
	all := reported()
	for _, system := range slices.Sorted(maps.Keys(systems)) {
		all = append(all, reference(system, system))
	}
	for _, s := range all {
		t.Run(s.name, func(t *testing.T) {
			harness, jobs := s.load(t, false)
			expectNothing(t, sweep.Run(t, harness, jobs))
		})
	}
}

func TestRandomRunsPass(t *testing.T) {
	for _, system := range slices.Sorted(maps.Keys(systems)) {
		t.Run(system, func(t *testing.T) {
			harness, jobs := reference(system, system).load(t, false)
			expectNothing(t, sweep.Until(t, harness, jobs, search.Options{Runs: *randomRuns, Seed: *randomSeed}, func(*sweep.Sweep) bool { return false }))
		})
	}
}

// expectNothing allows only the note that a program has given up and said so, which some correct forms do by design.
func expectNothing(t *testing.T, found *sweep.Sweep) {
	t.Logf("%d runs", found.Runs)
	for i, f := range found.Findings {
		if f.Rank != result.RankGivesUp {
			t.Errorf("%s, %s, in %d runs\n%s", f.Rank, f.Cause, f.Count, found.Failures[i])
		}
	}
}
