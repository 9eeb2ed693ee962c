package fleet

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/righting-harness/righting"
)

const readyFleet = `
Given a fleet management cluster
And I commit "web/settings.yaml" to Git:
  """
  {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
  """
And I apply:
  """
  apiVersion: fleet.righting.test/v1alpha1
  kind: ClusterGroup
  metadata: {name: prod}
  spec: {selector: {}}
  ---
  apiVersion: fleet.righting.test/v1alpha1
  kind: GitRepo
  metadata: {name: shop}
  spec: {repo: "http://git/apps.git", paths: [web], targets: [{clusterGroup: prod}], pollingInterval: 10m}
  """
And agents check in every 1m
And Fleet manages the clusters "a, b" labelled "env=prod"
And within 1m every level shows Ready
`

func resultOf(t *testing.T, steps string) righting.Result {
	t.Helper()
	path := filepath.Join(t.TempDir(), "one.feature")
	if err := os.WriteFile(path, []byte("Feature: f\nScenario: s\n"+steps+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := righting.New()
	Register(s)
	return s.Results(t, path)[0]
}

func TestFalseStatementsFail(t *testing.T) {
	for steps, want := range map[string]string{
		`Then every level shows Offline`:                         `GitRepo "shop": it shows Ready`,
		`Then Cluster "a" shows Ready with "trouble"`:            `it shows Ready with ""`,
		`Then Bundle "shop-web" counts 1 of 2 clusters as ready`: "it counts 2 of 2",
		`Then no level mentions "shop-web"`:                      `BundleDeployment "cluster-a/shop-web": its status says "shop-web"`,
		`Then every cluster but "a" runs "web:1"`:                `cluster "b" runs no Deployment`,
		"When \"fleet\" is stopped\nAnd I set spec.paused of GitRepo \"shop\" to true\nThen every level shows Ready": "nothing yet for generation 2",
		"When cluster \"a\" goes offline\nThen for 3m no cluster that has been offline for 90s is counted as ready":  `cluster "a" is long offline`,
	} {
		if got := resultOf(t, readyFleet+steps); got.Verdict != "failed" || !strings.Contains(got.Message, want) {
			t.Errorf("%s\n%s: %s\nwant it failed, with %s", steps, got.Verdict, got.Message, want)
		}
	}
}

func TestBadInputIsExplained(t *testing.T) {
	const fleet = "Given a fleet management cluster\nAnd "
	for steps, want := range map[string]string{
		`Given Fleet manages the cluster "a" labelled "env=prod"`:                                                             "there is no fleet yet",
		fleet + `Fleet manages the cluster "A" labelled "env=prod"`:                                                           `cannot have the namespace "cluster-A"`,
		fleet + `Fleet manages the cluster "a" labelled "prod"`:                                                               "labels are written like env=prod",
		fleet + `the clock of cluster "a" is 1h ahead`:                                                                        "is not one of the clusters that Fleet manages",
		readyFleet + `And it never happens that Cluster "a" shows Ofline`:                                                     "there is no state Ofline",
		fleet + `I commit a change from "a" to "b" in "web/no.yaml"`:                                                          "is not in Git",
		fleet + "a cluster counts as offline after 1m of silence\n" + `And Fleet manages the cluster "a" labelled "env=prod"`: "allow a longer silence",
		fleet + `Fleet manages the cluster "a" labelled "env=prod"` + "\nAnd agents check in every 1m":                        "already running",
	} {
		if got := resultOf(t, steps+"\nThen every summary adds up"); got.Check != "bad-input" || !strings.Contains(got.Message, want) {
			t.Errorf("%s\n%s: %s\nwant bad-input, with %s", steps, got.Check, got.Message, want)
		}
	}
}
