package runner_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/sim/result"
)

var fixture = alone + setStatus(`{phase: Ready, open: true, count: "3", empty: [], message: over quota, conditions: [`+
	`{type: Ready, status: "True", reason: Up, observedGeneration: 2}, {type: Old, status: "True", observedGeneration: 1}]}`) + resize +
	configMap("a, labels: {db: orders}", "data: {k: v}") + configMap("b, labels: {db: orders}", "data: {k: w}")

func TestStatementsThatHold(t *testing.T) {
	trial{steps: fixture + "Then " + strings.Join([]string{
		`Database "orders" exists`,
		`dbs "default/orders" in cluster "main" exists`,
		`databases.db.test "orders" exists`,
		`Database "kube-public/orders" is gone`,
		`Database "orders" has status.phase Ready`,
		`Database "orders" has status.open true`,
		`Database "orders" has status.count "3"`,
		`Database "orders" has spec.ports[1] {port: 2, name: b}`,
		`Database "orders" has spec.ports[name=b].port 2`,
		`Database "orders" has metadata.labels["tier"] "gold"`,
		`Database "orders" has no status.empty`,
		`Database "orders" has no status.absent`,
		`Database "orders" has status.message containing "quota"`,
		`Database "orders" has condition Ready=True`,
		`Database "orders" has condition Ready=True with reason "Up"`,
		`Database "orders" satisfies "self.spec.replicas == 2 && self.status.phase == "Ready""`,
		`Database "orders" matches:` + block(`{spec: {ports: [{}, {name: a}]}, status: {absent: null, empty: []}}`),
		`the number of ConfigMap labelled "db=orders" is 2`,
		`the number of ConfigMap labelled "db=orders" is at least 1`,
		`the number of ConfigMap labelled "db=orders" is at most 2`,
		`the number of Database in namespace "kube-public" is 0`,
		`every ConfigMap labelled "db" satisfies "has(self.data.k)"`,
		`either Database "orders" is gone or Database "orders" has status.message "this or that" or Database "orders" exists`,
	}, "\nAnd ")}.run(t)
}

func TestStatementsThatDoNotHoldSayWhatWasFound(t *testing.T) {
	all := trials{}
	for statement, found := range map[string]string{
		`Database "typo" exists`:                                          `Database "typo" does not exist`,
		`Database "other/orders" exists`:                                  "does not exist",
		`Database "orders" is gone`:                                       "exists, and is not being deleted",
		`Database "orders" is being deleted`:                              "is not being deleted",
		`Database "typo" has no status.phase`:                             "does not exist",
		`Database "orders" has no status.open`:                            "status.open is true",
		`Database "orders" has status.phase "Failed"`:                     `status.phase is "Ready"`,
		`Database "orders" has status.typo "x"`:                           "it has no status.typo",
		`Database "orders" has status.open "true"`:                        "is true, which is not text",
		`Database "orders" has status.count 3`:                            `is the text "3"`,
		`Database "orders" has spec.ports[1] {port: 2}`:                   `spec.ports[1] is {"name"`,
		`Database "orders" has status.message containing "disk"`:          `is "over quota"`,
		`Database "orders" has condition Ready=False`:                     "Ready=True",
		`Database "orders" has condition Ready=True with reason "Down"`:   `with reason "Up"`,
		`Database "orders" has condition Absent=False`:                    "it has no condition Absent",
		`Database "orders" has condition Old=True`:                        "left from before generation 2",
		`Database "orders" satisfies "self.spec.replicas > 2"`:            "it is false; spec.replicas is 2",
		`Database "orders" satisfies "self.spec.typo != 2"`:               "no such key",
		`the number of ConfigMap labelled "db=orders" is 1`:               "the number is 2 [a b]",
		`the number of ConfigMap labelled "db=orders" is at least 3`:      "the number is 2",
		`the number of ConfigMap labelled "db=orders" is at most 1`:       "the number is 2",
		`every ConfigMap labelled "db=orders" has data.k "v"`:             `ConfigMap "b": data.k is "w"`,
		`every ConfigMap labelled "db=none" has no data`:                  "there is no such ConfigMap",
		`either Database "a" exists or Database "b" exists`:               `"a" does not exist, and Database "b" does not`,
		`an Event with reason "Up" was emitted for Database "orders"`:     "have the reasons []",
		`Database "orders" matches:` + block(`spec: {replicas: 1}`):       "spec.replicas is 2",
		`Database "orders" matches:` + block(`spec: {replicas: null}`):    "spec.replicas is 2",
		`Database "orders" matches:` + block(`spec: {ports: []}`):         "spec.ports is",
		`Database "orders" matches:` + block(`spec: {typo: {}}`):          "it has no spec.typo",
		`Database "orders" matches:` + block(`spec: {ports: [{},{},{}]}`): "no item of spec.ports",
	} {
		all[statement] = trial{steps: fixture + "Then " + statement, check: result.CheckStep, says: found}
	}
	all.run(t)
}

// blinks reports the phase Broken for one write, a minute after the Database became Ready.
func blinks(r *round) error {
	if r.status("blinked") == nil && r.status("phase") == "Ready" {
		time.Sleep(time.Minute)
		return errors.Join(r.report(map[string]any{"phase": "Broken", "blinked": true}), r.report(map[string]any{"phase": "Ready"}))
	}
	return tend(r)
}

func TestTimeFramesJudgeEveryChange(t *testing.T) {
	const broken, isReady = `Database "orders" has status.phase "Broken"`, `Database "orders" has status.phase "Ready"`
	trials{
		"within sees a blink":        {habit: blinks, steps: running + apply + "Then within 2m " + broken, shows: []string{" 60s goal"}},
		"within keeps its deadline":  {habit: blinks, steps: running + apply + "Then within 59s " + broken, check: result.CheckStep},
		"within ignores the past":    {habit: blinks, steps: settled + "When I wait 2m\nThen within 1h " + broken, check: result.CheckStep},
		"now does not wait":          {steps: running + apply + "Then " + isReady, check: result.CheckStep, says: "it has no status.phase"},
		"for holds until the blink":  {habit: blinks, steps: settled + "Then for 58 seconds " + isReady},
		"for sees a blink":           {habit: blinks, steps: settled + "Then for 2m " + isReady, check: result.CheckStep, says: "after 59"},
		"for must hold at its start": {steps: running + apply + "Then for 1m " + isReady, check: result.CheckStep},
		"for outlives a frame that a deferred step opens": {
			habit: blinks, check: result.CheckStep, says: "Broken",
			steps: settled + configMap("other", "") + `And right after the next create of ConfigMap by "db", I delete and recreate ConfigMap "other"` +
				"\nAnd I apply:" + block(`{apiVersion: db.test/v1, kind: Database, metadata: {name: second}}`) + "Then for 2m " + isReady,
		},
		"always sees a blink": {
			habit: blinks, check: result.CheckInvariant, says: "Broken",
			steps: running + `And it always holds that Database "orders" satisfies "self.status.phase == 'Ready'" <--` + apply + "And I wait 2m",
		},
		"always waits for its object and field": {
			steps: running + `And it always holds that Database "orders" satisfies "self.status.phase == 'Ready'"` + apply + "And I wait 2m",
		},
		"always sees a counter that is omitted at 0": {
			steps: alone + setStatus("{up: 2}") + `And it always holds that Database "orders" satisfies "self.status.up >= 1" <--` + setStatus("{}"),
			check: result.CheckInvariant, says: "status.up is 0",
		},
		"and allows it where 0 is allowed": {
			steps: alone + setStatus("{up: 2}") + `And it always holds that Database "orders" satisfies "self.status.up <= 2"` + setStatus("{}"),
		},
		"always waits for either object": {
			steps: installed + `And it always holds that either Database "orders" exists or Database "b" exists` + apply,
		},
		"never, with a value of the wrong type": {
			steps: alone + `And it never happens that Database "orders" has status.broken True <--` + setStatus(`{broken: "True"}`),
			check: result.CheckBadInput, says: "write the value in quotes",
		},
		"never, with the cluster after the value": {
			steps: alone + `And it never happens that Database "orders" has status.phase Failed in cluster "main"`,
			check: result.CheckBadInput, says: "right after the object's name",
		},
		"within a bound on writes": {
			steps: settled + `Then within 1m "db" writes at most 0 times in any 1m`, check: result.CheckBadInput, says: `write "for"`,
		},
		"a very long line": {steps: installed + configMap("a", "data: {k: "+strings.Repeat("x", 70<<10)+"}") + `Then ConfigMap "a" exists`},
		"always sees the last step": {
			steps: alone + "And it always holds that Database \"orders\" has spec.replicas 1 <--" + resize, check: result.CheckInvariant,
		},
		"always exists, once it does": {
			steps: installed + `And it always holds that Database "orders" exists <--` + apply + `And I delete Database "orders"`, check: result.CheckInvariant,
		},
		"always of every": {
			steps: installed + `And it always holds that every ConfigMap labelled "x" satisfies "self.data.k == 'v'" <--` +
				configMap("a, labels: {x: x}", "") + configMap("b, labels: {x: x}", "data: {k: w}"), check: result.CheckInvariant, says: `ConfigMap "b"`,
		},
		"never holds":        {steps: running + "And it never happens that " + broken + apply + "And I wait 2m"},
		"never sees a blink": {habit: blinks, steps: running + "And it never happens that " + broken + " <--" + apply + "And I wait 2m", check: result.CheckInvariant},
	}.run(t)
}

func TestAnInvariantThatJudgedNothingIsNoPass(t *testing.T) {
	all := trials{}
	for _, invariant := range []string{
		`always holds that Database "typo" has no status`,
		`always holds that Database "typo" exists`,
		`always holds that Database "orders" satisfies "self.typo < 1"`,
		`always holds that every Pod has no status`,
		`never happens that Database "typo" has status.phase "Failed"`,
		`never happens that Database "orders" has status.typo "Failed"`,
		`never happens that Database "orders" satisfies "1 / (self.spec.replicas - 1) > 0"`,
	} {
		all[invariant] = trial{steps: alone + "And it " + invariant + " <--\nAnd I wait 1m", check: result.CheckUnevaluated}
	}
	all.run(t)
}

func TestStatementsAboutWhatAControllerDid(t *testing.T) {
	emits := thenTend(func(r *round) error {
		for _, reason := range []string{"First", "Second"} {
			r.mgr.GetEventRecorder("db").Eventf(r.db, nil, corev1.EventTypeNormal, reason, "Tend", "tending")
			r.mgr.GetEventRecorderFor("db").Event(r.db, corev1.EventTypeNormal, "Old"+reason, "tending") //nolint:staticcheck // under test
		}
		return nil
	})
	const emitted, deleted = "\nThen within 1s an Event with reason ", "When I delete Database \"orders\""
	trials{
		"Events of one instant, by both APIs": {habit: emits, steps: settled + emitted + `"First" was emitted for Database "orders"` +
			emitted + `"Second" was emitted for Database "orders"` + emitted + `"OldSecond" was emitted for Database "orders"`},
		"the Event of another object": {habit: emits, steps: settled + emitted + `"First" was emitted for ConfigMap "orders"`, check: result.CheckStep},
		"nothing remains":             {steps: settled + deleted + "\nThen within 1m nothing that \"db\" made remains"},
		"an orphan remains": {
			steps: settled + deleted + " and orphan its dependents\nThen within 1m nothing that \"db\" made remains",
			check: result.CheckStep, says: `ConfigMap "orders"`,
		},
		"nothing was made":          {steps: running + `Then nothing that "db" made remains`, check: result.CheckStep, says: "has made nothing"},
		"few writes":                {steps: settled + `Then "db" writes at most 4 times in any 1m`},
		"too many writes, earlier":  {steps: settled + `Then "db" writes at most 1 time in any 1m`, check: result.CheckInvariant, says: "wrote 2 times"},
		"a frame forgets the past":  {steps: settled + `Then for 1m "db" writes at most 0 times in any 1m`},
		"too many writes, in frame": {steps: settled + resize + `Then for 1m "db" writes at most 1 time in any 1s`, check: result.CheckStep},
	}.run(t)
}

func TestRegisteredWords(t *testing.T) {
	register := func(s *righting.Suite) {
		s.Step("I count to {int}", "I count to 2", func(w *righting.World, a righting.Args) error {
			*righting.State[int](w) = a.Int(0)
			return nil
		})
		s.Check("the count is {int}", "the count is 2", func(w *righting.World, a righting.Args) error {
			if *righting.State[int](w) != a.Int(0) {
				return errors.New("it is another")
			}
			return nil
		})
		s.Predicate("is {word} tier", "is gold tier", func(object *unstructured.Unstructured, a righting.Args) error {
			if object.GetLabels()["tier"] != a.String(0) {
				return errors.New("it is another")
			}
			return nil
		})
		s.Step("I err", "I err", func(*righting.World, righting.Args) error { return errors.New("no luck") })
		s.Step("I panic", "I panic", func(*righting.World, righting.Args) error { panic("no luck") })
		s.Step("I object", "I object", func(*righting.World, righting.Args) error { return righting.BadInput(errors.New("no luck")) })
		s.Step("I do not object", "I do not object", func(*righting.World, righting.Args) error { return righting.BadInput(nil) })
		s.Step("I blab", "I blab", func(w *righting.World, _ righting.Args) error {
			w.Secret("hunter2")
			return errors.New("it is hunter2")
		})
		s.Step("I bluff", "I bluff", func(w *righting.World, _ righting.Args) error { w.Fault("a bluff"); return nil })
		s.Check("it dawdles", "it dawdles", func(w *righting.World, _ righting.Args) error { _, err := w.Wait(time.Second, nil); return err })
	}
	all := trials{
		"in every frame":     {steps: alone + "When I count to 2\nThen the count is 2\nAnd for 1s every Database is gold tier"},
		"a check fails":      {steps: "When I count to 2\nThen within 1s the count is 3", check: result.CheckStep, says: "it is another"},
		"as an invariant":    {steps: "Given it always holds that the count is 0 <--\nWhen I count to 2", check: result.CheckInvariant},
		"a predicate fails":  {steps: alone + `Then Database "orders" is tin tier`, check: result.CheckStep, says: "it is another"},
		"a step's error":     {steps: "When I err", check: result.CheckHarness, says: "no luck"},
		"a step's panic":     {steps: "When I panic", check: result.CheckHarness, says: "statements_test.go:"},
		"a step's bad input": {steps: "When I object", check: result.CheckBadInput, says: "no luck"},
		"no bad input":       {steps: "When I do not object\nThen the count is 0"},
		"a step's secret":    {steps: "When I blab", check: result.CheckHarness, says: "it is [redacted]"},
		"an unfired fault":   {steps: "When I bluff", check: result.CheckUnfired, says: "a bluff"},
		"a check that waits": {steps: "Then it dawdles", check: result.CheckHarness, says: "tried to wait"},
		"a late typo":        {steps: alone + "When I count to 2\nThen Databse \"x\" is gone", check: result.CheckBadInput, says: `did you mean "Database"`},
		"a late cluster":     {steps: alone + "When I count to 2\nThen the number of Pod in cluster \"edge\" is 0", check: result.CheckBadInput, says: "unknown cluster"},
		"a late controller":  {steps: alone + "When I count to 2\nThen for 1s \"bd\" writes at most 1 time in any 1s", check: result.CheckBadInput, says: "unknown controller"},
	}
	for name, c := range all {
		c.register = register
		all[name] = c
	}
	all.run(t)
}
