package scenarios

import (
	"fmt"
	"testing"

	"github.com/righting-harness/righting/steps/core"

	"github.com/righting-harness/righting/sim/result"
)

func TestAFateReachesThePodsThatItNamesAndNoOthers(t *testing.T) {
	const twoClusters = "Given a cluster \"a\"\nAnd a cluster \"b\"\n"
	pod := func(name, cluster, image string) string {
		return fmt.Sprintf("\nWhen I apply in cluster %q:\n\"\"\"\n{apiVersion: v1, kind: Pod, metadata: {name: %s}, "+
			"spec: {containers: [{name: app, image: %q}]}}\n\"\"\"\nAnd I wait 2s", cluster, name, image)
	}
	ready := func(name, cluster, status string) string {
		return fmt.Sprintf("\nThen Pod %q in cluster %q has condition Ready=%s", name, cluster, status)
	}
	runStories(t, core.Vocabulary(), map[string]story{
		"every cluster": {steps: twoClusters + `And pods with image "x" crash on start` +
			pod("p", "a", "x") + pod("p", "b", "x") + pod("q", "a", "y") + ready("p", "a", "False") + ready("p", "b", "False") + ready("q", "a", "True")},
		"one cluster": {steps: twoClusters + `And pods with image "x" in cluster "b" never become ready` +
			pod("p", "a", "x") + pod("p", "b", "x") + ready("p", "a", "True") + ready("p", "b", "False")},
		"the next two": {steps: twoClusters + `And the next 2 pods with image "x" are OOM-killed` +
			pod("p", "a", "x") + pod("q", "a", "x") + pod("r", "a", "x") + ready("q", "a", "False") + ready("r", "a", "True")},
		"the next one, of the first cluster": {steps: twoClusters + `And the next pod with image "x" never finishes` +
			pod("p", "b", "x") + pod("p", "a", "x") + ready("p", "b", "True") + ready("p", "a", "False")},
		"for a time": {steps: twoClusters + `And pods with image "x" never become ready for 1m` +
			pod("p", "a", "x") + ready("p", "a", "False") + "\nWhen I wait 59s" + ready("p", "a", "True")},
		"no pod meets it":  {twoClusters + `And pods with image "x" vanish` + pod("p", "a", "y"), result.CheckUnfired, "vanish"},
		"nothing to lift":  {twoClusters + `And pods with image "x" run normally again`, result.CheckBadInput, "no fate is in force"},
		"a count of none":  {twoClusters + `And the next 0 pods with image "x" vanish`, result.CheckBadInput, "count from 1"},
		"before a cluster": {`Given pods with image "x" vanish`, result.CheckBadInput, "no cluster yet"},
	})
}
