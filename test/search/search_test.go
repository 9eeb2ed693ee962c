package search

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/search"
	"github.com/righting-harness/righting/test/internal/sweep"
)

func suite() *righting.Suite {
	s := righting.New()
	for name, setup := range map[string]func(ctrl.Manager) error{
		"copier": copier, "historian": historian, "tagger": tagger, "guard": guard, "swallower": swallower, "flagger": flagger,
		"good": onDb(good), "drops-conflict": onDb(dropsConflict), "password": onDb(password), "diarist": onDb(diarist), "reviser": onDb(reviser),
		"swallows": onDb(swallows), "sets-once": onDb(setsOnce), "resets": onDb(resets), "generates": onDb(generates),
		"wipes": onDb(wipes), "deploys": onDb(deploys(false)), "boasts": onDb(deploys(true)), "quits": onDb(quits),
		"needs": onDb(needs(false)), "forgets": onDb(needs(true)), "discovers": discovers, "lags": onDb(lags),
		"migrates": onDb(migrates(false)), "repeats": onDb(migrates(true)), "asks": onDb(asks), "strays": onDb(strays), "rests": onDb(rests),
		"litters": onDb(litters), "peeks": onDb(peeks), "in-order": onDb(inOrder), "stateful": onDb(hosts("StatefulSet")), "stateless": onDb(hosts("Deployment")),
	} {
		s.Controller(name, righting.Controller{Setup: setup})
	}
	s.Controller("leaks", righting.Controller{
		Setup: onDb(leaks), Options: func() ctrl.Options { return ctrl.Options{LeaderElection: true, LeaderElectionID: "leaks"} },
	})
	return s
}

// A scenario's name ends in ": " and what its failure must say, if it is to fail.
func expected(name string) string {
	_, text, _ := strings.Cut(name, ": ")
	return text
}

func TestTheChecksOfARunsEnd(t *testing.T) {
	runner, jobs := sweep.Load(t, suite(), "testdata/ends.feature", "")
	for _, job := range jobs {
		t.Run(job.Scenario.Name, func(t *testing.T) {
			runner.T = t
			got, want := runner.Run(t.Context(), job).Result, expected(job.Scenario.Name)
			verdict := result.Passed
			if want != "" {
				verdict = result.Failed
			}
			if message := cmp.Or(got.Failure, &result.Failure{}).Message; got.Verdict != verdict || !strings.Contains(message, want) {
				t.Errorf("got %s: %s", got.Verdict, message)
			}
		})
	}
}

// mostRuns ends the sweep of a correct controller. The tag sweeps lifts it.
var mostRuns = 50

func TestTheSweep(t *testing.T) {
	runner, jobs := sweep.Load(t, suite(), "testdata/sweeps.feature", "")
	for i, job := range jobs {
		t.Run(job.Scenario.Name, func(t *testing.T) {
			runner.T = t
			want := expected(job.Scenario.Name)
			enough := func(s *sweep.Sweep) bool { return s.Says(want) || want == "" && s.Runs >= mostRuns }
			sweep.Until(t, runner, jobs[i:i+1], search.Options{Sweep: true}, enough).Expect(want)
		})
	}
}

func TestTheRankOfWhatAMistakeLeaves(t *testing.T) {
	for name, want := range map[string]result.Rank{
		"lags": result.RankCosmetic, "asks": result.RankGivesUp, "migrates": result.RankCosmetic, "rests": result.RankWrong,
	} {
		t.Run(name, func(t *testing.T) {
			runner, jobs := sweep.Load(t, suite(), "testdata/ranks.feature", "^"+name+"$")
			mistaken := func(f result.Finding) bool { return strings.Contains(f.Cause, "after a corrected mistake") }
			found := sweep.Until(t, runner, jobs, search.Options{Sweep: true}, func(s *sweep.Sweep) bool { return slices.ContainsFunc(s.Findings, mistaken) })
			if at := slices.IndexFunc(found.Findings, mistaken); at < 0 || found.Findings[at].Rank != want {
				t.Errorf("got %+v", found.Findings)
			}
		})
	}
}

func TestAReproductionFailsForItsOwnBug(t *testing.T) {
	runner, jobs := sweep.Load(t, suite(), "testdata/ranks.feature", "^strays$")
	sweep.Until(t, runner, jobs, search.Options{Sweep: true}, func(s *sweep.Sweep) bool {
		return slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return f.Cause == "ConfigMap of Db ends wrong after a corrected mistake" })
	}).Expect(`found: ConfigMap "d-conf" has data.size`)
}

// With one cause for both, to accept this finding would hide that of the test above.
func TestWhatIsLeftOverHasACauseOfItsOwn(t *testing.T) {
	runner, jobs := sweep.Load(t, suite(), "testdata/ranks.feature", "^litters$")
	mistaken := func(f result.Finding) bool { return strings.Contains(f.Cause, "after a corrected mistake") }
	found := sweep.Until(t, runner, jobs, search.Options{Sweep: true}, func(s *sweep.Sweep) bool { return slices.ContainsFunc(s.Findings, mistaken) })
	if at := slices.IndexFunc(found.Findings, mistaken); at < 0 || found.Findings[at].Cause != "ConfigMap of Db is left over after a corrected mistake" {
		t.Errorf("got %+v", found.Findings)
	}
}

func TestWaitsForCachesHaveOneCause(t *testing.T) {
	runner, jobs := sweep.Load(t, suite(), "testdata/ranks.feature", "^peeks$")
	found := sweep.Run(t, runner, jobs).Findings
	if len(found) != 1 || found[0].Cause != "no-hang while a cache fills" || !found[0].Fails() {
		t.Errorf("got %+v", found)
	}
}

func TestABadReleaseThatIsTakenBack(t *testing.T) {
	for name, want := range map[string]result.Rank{"stateful": result.RankInherited, "stateless": ""} {
		t.Run(name, func(t *testing.T) {
			runner, jobs := sweep.Load(t, suite(), "testdata/ranks.feature", "^"+name+"$")
			tried := func(s *sweep.Sweep) bool {
				return slices.ContainsFunc(s.Coverage, func(c result.Coverage) bool { return c.Fault == "bad release" })
			}
			found := sweep.Until(t, runner, jobs, search.Options{Sweep: true}, tried)
			var got result.Rank
			for _, f := range found.Findings {
				got += f.Rank
			}
			if !tried(found) || got != want {
				t.Errorf("tried: %v; got %q of\n%s", tried(found), got, strings.Join(found.Failures, "\n"))
			}
		})
	}
}
