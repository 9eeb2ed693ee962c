package miniatures

import (
	"maps"
	"slices"
	"testing"

	"github.com/righting-harness/righting/steps/runner"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/test/internal/sweep"
)

const buggy, correct = true, false

var names = slices.Sorted(maps.Keys(miniatures))

// load reads the scenarios that match, of a miniature's file in the folder "known" or "happy".
func load(t *testing.T, name string, form bool, folder, match string) (*runner.Runner, []runner.Job) {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	AddToScheme(scheme)
	suite := righting.New()
	addAlertingService(suite)
	suite.Controller(name, righting.Controller{
		Options: func() ctrl.Options { return ctrl.Options{Scheme: scheme} },
		Setup: func(mgr ctrl.Manager) error {
			e := &Env{Buggy: form, HTTP: righting.ProcessOf(mgr).HTTPClient(), Backend: "http://backend", Client: mgr.GetClient(), live: mgr.GetAPIReader()}
			return miniatures[name](e, mgr)
		},
	})
	return sweep.Load(t, suite, "testdata/features/"+folder+"/"+name+".feature", match)
}

func TestAKnownScenarioTellsTheFormsApart(t *testing.T) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			for form, want := range map[bool]result.Verdict{buggy: result.Failed, correct: result.Passed} {
				harness, jobs := load(t, name, form, "known", "")
				if got := harness.Run(t.Context(), jobs[0]).Result; got.Verdict != want {
					t.Errorf("buggy=%v: got %s, want %s: %v", form, got.Verdict, want, got.Failure)
				}
			}
		})
	}
}

func TestTheSweepFindsTheSecretThatIsNeverMade(t *testing.T) {
	harness, jobs := load(t, "second-secret", buggy, "happy", "changed")
	sweep.Run(t, harness, jobs).Expect(`Secret "sample-tls-internal" is missing`)
}
