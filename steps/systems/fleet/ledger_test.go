package fleet

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// The correct controller never breaks a rule, and its defects break only some. These histories break each.

func deployment(cluster, wanted, status string) string {
	return fmt.Sprintf(`{kind: BundleDeployment, metadata: {name: web, namespace: %s, uid: u, generation: 2}, spec: {cluster: %[1]s, deploymentID: %s}, status: {%s}}`,
		cluster, wanted, status)
}

func rollup(kind, status string) string {
	return fmt.Sprintf(`{kind: %s, metadata: {name: web}, status: {%s}}`, kind, status)
}

func readyOn(id string) string {
	return fmt.Sprintf("report: {deploymentID: %s, appliedDeploymentID: %[1]s, ready: true}", id)
}

func replay(t *testing.T, history ...string) *reportHistory {
	t.Helper()
	l := newReportHistory()
	for _, manifest := range history {
		o := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(manifest), &o.Object); err != nil {
			t.Fatal(err)
		}
		if err := l.update(o.GetKind(), []*unstructured.Unstructured{o}); err != nil {
			t.Fatal(err)
		}
	}
	return l
}

func TestLedgerRules(t *testing.T) {
	failed := deployment("a", "v1", "report: {deploymentID: v1, error: refused, modifiedStatus: [changed]}")
	entry := func(fields string) string {
		return "summary: {desiredReady: 1, counts: {ErrApplied: 1}, nonReady: [{bundle: web, " + fields + "}]}"
	}
	for name, test := range map[string]struct {
		history []string
		breach  string
	}{
		"a roll-up that lags": {[]string{failed, deployment("a", "v2", ""), rollup("GitRepo", entry("cluster: a, deploymentID: v1, error: refused"))}, ""},
		"an old error":        {[]string{failed, rollup("GitRepo", entry("cluster: a, deploymentID: v2, error: refused"))}, "never reported for deployment v2"},
		"an old detail":       {[]string{failed, rollup("Cluster", entry("cluster: a, deploymentID: v2, details: [changed]"))}, "never reported for deployment v2"},
		"another's error":     {[]string{failed, rollup("Bundle", entry("cluster: b, deploymentID: v1, error: refused"))}, `the agent of "b" never reported`},
		"an old display that claims to be current": {[]string{failed, deployment("a", "v2",
			"display: {bundle: web, cluster: a, deploymentID: v1, error: refused}, conditions: [{type: Ready, observedGeneration: 2}]")}, "never reported for deployment v2"},
		"Ready as reported":      {[]string{deployment("a", "v1", readyOn("v1")+", display: {deploymentID: v1, state: Ready}")}, ""},
		"Ready on an old report": {[]string{deployment("a", "v2", readyOn("v1")+", display: {deploymentID: v2, state: Ready}")}, "its agent never reported deployment v2"},
		"too many Ready": {[]string{deployment("a", "v1", readyOn("v1")),
			rollup("Bundle", "deploymentID: v1, summary: {desiredReady: 2, counts: {Ready: 2}}")}, "counts 2 as Ready, but 1 agents"},
		"Ready with no report": {[]string{rollup("GitRepo", "summary: {desiredReady: 1, counts: {Ready: 1}}")}, "only 0 were ever reported"},
		"a lost name":          {[]string{rollup("Bundle", "summary: {desiredReady: 1, counts: {Pending: 1}}")}, "names 0 that are not ready"},
		"a lost count":         {[]string{rollup("ClusterGroup", "summary: {desiredReady: 2, counts: {Pending: 1}}")}, "desiredReady is 2"},
		"offline and ready":    {[]string{rollup("Cluster", "liveness: {offline: true}, readyClusters: 1")}, "is marked offline"},
	} {
		l := replay(t, test.history...)
		got := errors.Join(l.staleText, l.unearnedReady, l.offlineReady, l.badCounts)
		if (got == nil) != (test.breach == "") || (got != nil && !strings.Contains(got.Error(), test.breach)) {
			t.Errorf("%s: got %v, want %q", name, got, test.breach)
		}
	}
}

func TestLedgerMeasuresTheDip(t *testing.T) {
	healthy := func(cluster, id string) string { return deployment(cluster, id, readyOn(id)) }
	promoted := func(cluster string) string { return deployment(cluster, "v2", readyOn("v1")) }
	for name, test := range map[string]struct{ history, want []string }{
		"in turn":      {[]string{healthy("a", "v1"), healthy("b", "v1"), promoted("a"), healthy("a", "v2"), promoted("b")}, []string{"a"}},
		"together":     {[]string{healthy("a", "v1"), healthy("b", "v1"), promoted("a"), promoted("b")}, []string{"a", "b"}},
		"already down": {[]string{healthy("a", "v1"), deployment("b", "v1", ""), promoted("a"), promoted("b")}, []string{"a"}},
	} {
		if got := replay(t, test.history...).mostUnavailable; !slices.Equal(got, test.want) {
			t.Errorf("%s: %q were down at once, want %q", name, got, test.want)
		}
	}
}
