package scenarios

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/sim/fault"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/runner"
)

// sweptWorkloadFaults lists what a sweep tries, if what the scenario writes to objects named db and web is a controller's doing.
func sweptWorkloadFaults(t *testing.T, steps string) []string {
	t.Helper()
	v, scenario := core.Vocabulary(), story{steps: steps}.scenario(t)
	scope, err := v.Check(scenario, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	outcome := (&runner.Runner{Vocabulary: v, Backend: simulated.New(), T: t}).Run(t.Context(), runner.Job{Scenario: scenario, Seed: 1, Trace: true, Survey: true})
	for i, e := range outcome.Trace.Events {
		if e.Role == trace.Scenario && (e.Name == "db" || e.Name == "web") {
			outcome.Trace.Events[i].Role = trace.Controller
		}
	}
	return workloadFaultsOf(plan.NewSurvey(scope.Steps, 0, []plan.Outcome{outcome}))
}

func workloadFaultsOf(survey *plan.Survey) (faults []string) {
	v := core.Vocabulary()
	for _, kind := range fault.Kinds {
		if kind.Places != nil {
			kind.Places(survey)
		}
	}
	for _, p := range survey.Placed {
		if p.Family == plan.Workload && !p.RandomOnly {
			faults = append(faults, v.Print(p.Action))
		}
	}
	slices.Sort(faults)
	return slices.Compact(faults)
}

func TestASweepTroublesOnlyThePodsThatAControllerAnswersFor(t *testing.T) {
	const given, rest = "Given a cluster \"main\" with 2 nodes\n", "And I wait 1m\nThen Node \"node-1\" exists"
	web := func(more string) string {
		return applying(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
			template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: web}]` + more + `}}}}`)
	}
	ofWeb := []string{
		`I drain node "node-2" for 2m`, `a Pod labelled "app=web" is evicted by its kubelet`, `a Pod labelled "app=web" is preempted`,
		`pods with image "web" cannot pull it for 1h`, `pods with image "web" crash on start for 2m`, `pods with image "web" stay Pending for 2m`,
		`the container of a Pod labelled "app=web" crashes`,
	}
	for name, test := range map[string]struct {
		steps string
		want  []string
	}{
		"the user's own pod":    {aPod("p", ""), nil},
		"a Deployment":          {web(""), append(slices.Clone(ofWeb), `node "node-2" never returns`)},
		"one that needs a node": {web(", nodeSelector: {kubernetes.io/hostname: node-2}"), ofWeb},
		"a StatefulSet, shrunk": {
			aStatefulSet(", replicas: 2, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]") +
				"And I wait 1m\nAnd I set spec.replicas of StatefulSet \"db\" to 1\n",
			[]string{
				`I drain node "node-1" for 2m`, `Pod "db-0" is evicted by its kubelet`, `Pod "db-0" is preempted`, `new claims stay Pending for 1h`,
				`pods with image "x" are slow to end for 2m`, `pods with image "x" cannot pull it for 1h`, `pods with image "x" crash on start for 2m`,
				`pods with image "x" stay Pending for 2m`, `the container of Pod "db-0" crashes`,
			},
		},
	} {
		slices.Sort(test.want)
		if diff := cmp.Diff(test.want, sweptWorkloadFaults(t, given+test.steps+rest)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestASweepAddressesNoPodByWhatTheServerMadeUp(t *testing.T) {
	const made = "job-vvvvv"
	pod := func(name string) trace.Event {
		object := `{"kind": "Pod", "metadata": {"name": "` + name + `", "namespace": "default", "uid": "` + name + `", "labels": {"a": "` + made + `", "b": "worker"}},
			"spec": {"containers": [{"name": "a", "image": "a"}]}, "status": {"phase": "Running"}}`
		return trace.Event{Type: trace.Request, Role: trace.Controller, Created: true, Call: trace.Call{Verb: "create", Kind: "Pod", Namespace: "default", Name: name}, Object: []byte(object)}
	}
	owner := trace.Event{
		Type: trace.Request, Role: trace.Controller, Created: true, Call: trace.Call{Verb: "create", Kind: "Task", Name: made}, Object: []byte(`{"metadata": {"generateName": "job-"}}`),
	}
	events := []trace.Event{{Type: trace.Step}, owner, pod(made + "-0")}
	faults := workloadFaultsOf(plan.NewSurvey([]plan.Step{{Keyword: plan.When}}, 0, []plan.Outcome{{Trace: trace.File{Events: events}, Inventory: &plan.Inventory{}}}))
	if !slices.Contains(faults, `a Pod labelled "b=worker" is preempted`) || strings.Contains(strings.Join(faults, " "), made) {
		t.Errorf("got %q", faults)
	}
}
