package runner_test

import (
	"strings"
	"testing"

	"github.com/righting-harness/righting/sim/result"
)

const held = "When I set metadata.finalizers of ConfigMap \"orders\" to [test.io/hold]\n"

func TestWhatTheUserDoes(t *testing.T) {
	const orders = `Database "orders"`
	trials{
		"set makes parents, and remove removes": {steps: alone + "When I set spec.a.b[0].c of " + orders + " to [1, {x: z}]\nThen " + orders + " has spec.a.b[0].c[1].x z\n" +
			"When I remove spec.ports[name=a] from " + orders + "\nThen " + orders + " has spec.ports [{name: b, port: 2}]\n" +
			"When I remove metadata.labels.tier of " + orders + "\nThen " + orders + " has no metadata.labels"},
		"apply takes a field back": {steps: alone + resize + apply + "Then " + orders + " has spec.replicas 1"},
		"each cluster has its own objects and nodes": {steps: `Given a cluster
			And a cluster "edge" with 3 nodes
			When I apply in cluster "edge":` + block(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`) + `
			Then ConfigMap "a" in cluster "edge" exists
			And ConfigMap "a" is gone
			And the number of Node is 1
			And the number of Node in cluster "edge" is 3
			And every Node in cluster "edge" has condition Ready=True`},
		"delete in the background": {steps: settled + held + "When I delete " + orders + "\nThen " + orders + " is gone\nAnd within 1s ConfigMap \"orders\" is being deleted"},
		"delete in the foreground": {steps: settled + held + "When I delete " + orders + " in the foreground\nThen for 1m " + orders + " is being deleted\n" +
			"When I remove metadata.finalizers of ConfigMap \"orders\"\nThen within 1m " + orders + " is gone"},
		"delete and orphan": {steps: settled + "When I delete " + orders + " and orphan its dependents\nThen within 1s " + orders + " is gone\nAnd for 1m ConfigMap \"orders\" exists"},
		"recreate": {
			steps: alone + setStatus("{phase: Old}") + "When I delete and recreate " + orders + "\nThen " + orders + " has no status\nAnd " + orders + " has metadata.labels.tier gold",
			shows: []string{"test delete Database/orders 200", "test patch Database/orders 201"},
		},
		"recreate what will not go": {steps: settled + held + `When I delete and recreate ConfigMap "orders"`, check: result.CheckStep, says: "still being deleted"},
		"wait":                      {steps: "When I wait 1.5 minutes\nAnd I wait 1h30s\nAnd a cluster\nThen Node \"node-1\" exists", shows: []string{" 90s step", " 3720s step"}},
		"a mistake, corrected": {
			steps: running + "And I first get spec.replicas of " + orders + " wrong, as 7, and correct it after 2m\nAnd it always holds that " + orders + " exists" +
				apply + "Then " + orders + " has status.replicas 7\nAnd within 1s " + orders + " has status.replicas 1",
			shows: []string{" 120s test patch Database/orders 200"},
		},
		"a mistake in set": {
			steps: settled + "And I first get spec.replicas of " + orders + " wrong, as 7, and correct it after 2m" + resize + "Then " + orders + " has status.replicas 7" + resized,
		},
		"a mistake that no step makes": {steps: installed + "And I first get spec.typo of " + orders + " wrong, as 7, and correct it after 2m <--" + apply, check: result.CheckUnfired},
	}.run(t)
}

func TestBadInputNamesItsFileLineAndCure(t *testing.T) {
	all := trials{
		"no cluster": {steps: `Then Pod "a" is gone`, check: result.CheckBadInput, says: "begin with: Given a cluster"},
		"a manifest of an unknown kind": {
			steps: alone + "When I apply:" + block(`{apiVersion: v1, kind: ConfigMop, metadata: {name: a}} <--`), check: result.CheckBadInput, says: `did you mean "ConfigMap"`,
		},
		"a manifest with an unknown field": {
			steps: alone + "When I apply:" + block(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, date: {}} <--`), check: result.CheckBadInput, says: "date",
		},
	}
	for step, says := range map[string]string{
		`within 5m Database "orders" exist`:                                 `the nearest is: within 5m Database "orders" exists`,
		`Databse "orders" is gone`:                                          `did you mean "Database"`,
		`Database "orders" in cluster "mian" is gone`:                       `did you mean "main"`,
		`Database "a/b/c" is gone`:                                          "is no object's name",
		`Node "default/node-1" is gone`:                                     "has no namespace",
		`the number of Node in namespace "default" is 0`:                    "has no namespace",
		`the number of Pod labelled "a b" is 0`:                             "no label selector",
		`the number of Pod is at lest 0`:                                    "is no bound",
		`the number of Pod is at least -1`:                                  "negative",
		`within 0s Pod "a" is gone`:                                         "out of range",
		`I wait 400 days`:                                                   "out of range",
		`Database "orders" has condition Ready=true`:                        "is no condition",
		`Database "orders" has no spec..a`:                                  "is no field path",
		`Database "orders" has spec.a [`:                                    "cannot be read",
		`Database "orders" satisfies "slef.a"`:                              "the object is called self",
		`Database "orders" satisfies "1 + 1"`:                               "make it a comparison",
		`Database "orders" satisfies "self.spec.replicas"`:                  "make it a comparison",
		`it never happens that Database "orders" satisfies "self.kind > 1"`: "convert one side",
		`either Database "orders" exists or Databse "a" exists`:             "unknown kind",
		`Database "orders" matches:`:                                        "needs a doc string",
		`Database "orders" matches: <--` + block("{}"):                      "anything would match",
		`Database "orders" exists` + block("a: b"):                          "takes no doc string",
		`I set spec.replicas.a of Database "orders" to 1`:                   "is not an object",
		`I set spec.a of Database "typo" to 1`:                              "not found",
		`I remove spec.typo of Database "orders"`:                           "has no spec.typo to remove",
		`I delete Database "typo"`:                                          "not found",
		`I apply "typo.yaml"`:                                               "typo.yaml",
		`a cluster`:                                                         "taken",
		`a cluster "Edge"`:                                                  "lower-case",
		`the controller "bd" is running`:                                    `did you mean "db"`,
		`"bd" is killed`:                                                    `did you mean "db"`,
		`"db" is started`:                                                   "is running",
		`the next create of Pod by "db" fails with 418`:                     "no error that can be injected",
		`the 0th create of Pod by "db" hangs`:                               "count from 1st",
		`the next update of the status of Pod itself by "db" hangs`:         "drop one",
		`the next get of service "vault" by "db" hangs`:                     "unknown service",
		`service "main" goes offline`:                                       "unknown service",
		`node "node-2" goes offline`:                                        "has no node",
		`cluster "main" comes back`:                                         "is not away",
		`the check step is waived`:                                          "no check that can be waived",
		`Databse may differ between runs`:                                   "unknown kind",
		`I wait 1s` + "\nWhen I apply \"config/default\"\nThen it recovers, and stays recovered for 1m": "no goal",
		`when it stops and waits, its user does this:` + block("When I shrug <--"):                      "undefined step",
		`cluster "main" goes offline` + resize:                                                          "the user cannot reach it",
	} {
		name, _, _ := strings.Cut(step, "\n")
		all[name+says] = trial{steps: running + apply + "Then " + step, check: result.CheckBadInput, says: says}
	}
	all.run(t)
}

func TestAllBadInputIsReportedAtOnce(t *testing.T) {
	runner, job, _ := trial{steps: "Given a cluster\nThen Pd \"a\" exists\nAnd \"bd\" is killed\nAnd I wait"}.prepare(t)
	if _, err := runner.Check(job.Scenario); err == nil || !strings.Contains(err.Error(), "test.feature:4: ") || !strings.Contains(err.Error(), "test.feature:6: ") {
		t.Errorf("got %v", err)
	}
}

func TestAKnownBugPassesOnlyWhileItFails(t *testing.T) {
	for statement, want := range map[string]result.Verdict{`Pod "a" exists`: result.Passed, `Pod "a" is gone`: result.Failed, `Pd "a" exists`: result.Inconclusive} {
		runner, job, _ := trial{steps: "Given a cluster\nThen " + statement}.prepare(t)
		job.Scenario.Tags = []string{"@known-bug"}
		if got := runner.Run(t.Context(), job).Result.Verdict; got != want {
			t.Errorf("%s: got %s, want %s", statement, got, want)
		}
	}
}
