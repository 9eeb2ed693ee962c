//go:build envtest

package apitest

import (
	"testing"

	"github.com/righting-harness/righting/clusters/envtest"
	"github.com/righting-harness/righting/sim/backend"
)

// What the other tests demand of sim is what kube-apiserver does.
func TestUpstreamAnswersAreThoseOfTheRealServer(t *testing.T) {
	genuine := envtest.New()
	cluster, err := genuine.NewCluster(t.Context(), backend.Spec{Name: "main"})
	if err != nil {
		t.Fatal(err)
	}
	a := api{t: t, cluster: cluster}
	t.Cleanup(a.close)
	checkAnswers(t, a)
	checkGets(a)
	checkSizeLimit(a)
	checkSelectors(a)
	checkAutoscalers(a)
	checkAccounts(a)
}
