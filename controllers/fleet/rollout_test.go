package fleet

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

// targetsOf makes a target of each letter. o and n are ready on the old and the new deployment, b is broken on the
// old one, w is working on the new one and x has none. Capitals are offline, and P is a W that was promoted while offline.
func targetsOf(letters string) []target {
	var targets []target
	for i, letter := range letters {
		t := target{cluster: fmt.Sprintf("%03d", i), agent: online, deployment: &api.BundleDeployment{}}
		if letter < 'a' {
			t.agent = offline
		}
		id := "old"
		if strings.ContainsRune("nNwWP", letter) {
			id = "new"
		}
		t.deployment.Spec = api.BundleDeploymentSpec{DeploymentID: id, PromotedOffline: letter == 'P'}
		t.deployment.Status.Report = api.Report{DeploymentID: id, AppliedDeploymentID: id, Ready: strings.ContainsRune("oOnN", letter)}
		if letter == 'x' {
			t.deployment = nil
		}
		targets = append(targets, t)
	}
	return targets
}

func TestPromotions(t *testing.T) {
	firstPartitionStuck := strings.Repeat("w", 3) + strings.Repeat("n", 47) + strings.Repeat("b", 1) + strings.Repeat("n", 149)
	for _, test := range []struct {
		name, targets, maxUnavailable string
		partitions                    int32
		want                          []int
	}{
		{"no limit", "oOn", "100%", 0, []int{0, 1}},
		{"one at a time", "ooo", "1", 0, []int{0}},
		{"a percentage rounds down", "ooooo", "50%", 0, []int{0, 1}},
		{"but to at least one", "ooo", "1%", 0, []int{0}},
		{"an update under way holds the slot", "woo", "1", 0, nil},
		{"a broken cluster needs no slot, and holds one", "obo", "1", 0, []int{1}},
		{"as does one that has lost its deployment", "oxo", "1", 0, []int{1}},
		{"a healthy offline cluster waits, and is passed", "Ooo", "1", 0, []int{1}},
		{"a broken offline cluster is promoted, and is passed", "Boo", "1", 0, []int{0, 1}},
		{"it holds no slot afterwards either", "Poo", "1", 0, []int{1}},
		{"silence during an update holds the slot", "Woo", "1", 0, nil},
		{"so does silence after one", "Noo", "1", 0, nil},
		{"a partition has a limit of its own", strings.Repeat("o", 200), "4%", 0, []int{0, 1}},
		{"a later partition waits for one over its limit", firstPartitionStuck, "4%", 0, nil},
		{"unless that is allowed", firstPartitionStuck, "4%", 1, []int{50}},
	} {
		limit, targets := intstr.Parse(test.maxUnavailable), targetsOf(test.targets)
		promote := rollout{id: "new", strategy: api.RolloutStrategy{MaxUnavailable: &limit, MaxUnavailablePartitions: test.partitions}}.promotions(targets)
		var got []int
		for i, target := range targets {
			if promote[target.cluster] {
				got = append(got, i)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: promoted %v, want %v", test.name, got, test.want)
		}
	}
}

func TestThePartitionSizeCanBeSet(t *testing.T) {
	limit, size := intstr.Parse("10%"), intstr.Parse("50%")
	r := rollout{id: "new", strategy: api.RolloutStrategy{MaxUnavailable: &limit, AutoPartitionSize: &size}}
	if got := len(r.promotions(targetsOf(strings.Repeat("o", 200)))); got != 10 {
		t.Errorf("%d were promoted, not a tenth of the first 100", got)
	}
}

func TestTheWorstStateSurvivesTheCap(t *testing.T) {
	sum := newTally()
	for i := range 2 * maxNonReady {
		sum.add(api.Assessment{Cluster: fmt.Sprintf("a%02d", i), State: api.NotReady, Details: []string{"slow"}})
	}
	sum.add(api.Assessment{Cluster: "y", State: api.Ready})
	sum.add(api.Assessment{Cluster: "z", State: api.ErrApplied, Error: "refused"})
	var rollup api.Rollup
	sum.writeTo(&rollup, 1)
	got := fmt.Sprintf("%s %d/%d %d %s", rollup.State, rollup.ReadyClusters, rollup.Summary.DesiredReady, len(rollup.Summary.NonReady), rollup.Conditions[0].Message)
	if want := "ErrApplied 1/22 10 ErrApplied(1) [Cluster z: refused]; NotReady(20) [Cluster a00]; slow"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
