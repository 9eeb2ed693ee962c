package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

const (
	maxNonReady = 10
	// maxMessage is the API server's limit for a condition.
	maxMessage = 32768
)

var worstFirst = []api.State{
	api.ErrApplied, api.Offline, api.WaitCheckIn, api.WaitApplied, api.Modified, api.OutOfSync, api.Pending, api.NotReady, api.Ready,
}

func rank(state api.State) int { return slices.Index(worstFirst, state) }

// tally gathers assessments for one roll-up.
type tally struct {
	counts   map[api.State]int32
	nonReady []api.Assessment
	// clusters holds the worst state of each cluster.
	clusters map[string]api.State
}

func newTally() *tally {
	return &tally{counts: map[api.State]int32{}, clusters: map[string]api.State{}}
}

func (t *tally) add(a api.Assessment) {
	t.counts[a.State]++
	if a.State != api.Ready {
		t.nonReady = append(t.nonReady, a)
	}
	t.addCluster(a.Cluster, a.State)
}

// addCluster counts a cluster, which may be offline without having a single bundle.
func (t *tally) addCluster(name string, state api.State) {
	if worst, known := t.clusters[name]; !known || rank(state) < rank(worst) {
		t.clusters[name] = state
	}
}

// addSummary counts what another roll-up has counted.
func (t *tally) addSummary(summary api.Summary) {
	for state, count := range summary.Counts {
		t.counts[state] += count
	}
	t.nonReady = append(t.nonReady, summary.NonReady...)
}

// writeTo replaces all of a roll-up, so that no old text survives.
func (t *tally) writeTo(rollup *api.Rollup, generation int64) {
	slices.SortFunc(t.nonReady, func(a, b api.Assessment) int {
		return cmp.Or(rank(a.State)-rank(b.State), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Bundle, b.Bundle))
	})
	*rollup = api.Rollup{
		State:                api.Ready,
		DesiredReadyClusters: int32(len(t.clusters)),
		Summary:              api.Summary{Counts: t.counts, NonReady: t.nonReady[:min(maxNonReady, len(t.nonReady))]},
		Conditions:           rollup.Conditions,
	}
	for _, count := range t.counts {
		rollup.Summary.DesiredReady += count
	}
	for _, state := range t.clusters {
		if state == api.Ready {
			rollup.ReadyClusters++
		}
		if rank(state) < rank(rollup.State) {
			rollup.State = state
		}
	}
	setReady(&rollup.Conditions, generation, rollup.State, t.message())
}

// message gives each state but Ready with its count and its first example: `State(count) [Cluster name: error]; details`.
func (t *tally) message() string {
	var parts []string
	for _, state := range worstFirst {
		at := slices.IndexFunc(t.nonReady, func(a api.Assessment) bool { return a.State == state })
		if at < 0 {
			continue
		}
		example := t.nonReady[at]
		subject := "Cluster " + example.Cluster
		if example.Error != "" {
			subject += ": " + example.Error
		}
		parts = append(parts, fmt.Sprintf("%s(%d) [%s]", state, t.counts[state], subject))
		parts = append(parts, example.Details...)
	}
	return strings.Join(parts, "; ")
}

func setReady(conditions *[]metav1.Condition, generation int64, state api.State, message string) {
	status := metav1.ConditionFalse
	if state == api.Ready {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type: api.ConditionReady, Status: status, ObservedGeneration: generation, Reason: string(state),
		Message: strings.ToValidUTF8(message[:min(maxMessage, len(message))], ""),
	})
}

// currentReady returns the Ready condition, unless it is about an older spec.
func currentReady(conditions []metav1.Condition, generation int64) *metav1.Condition {
	if ready := meta.FindStatusCondition(conditions, api.ConditionReady); ready != nil && ready.ObservedGeneration == generation {
		return ready
	}
	return nil
}
