package runner_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting/sim/result"
)

var twoPods = "Given a cluster\nWhen I apply:" + block(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 2,
  selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: "db:1"}]}}}}`) +
	`Then within 1m exactly 2 Pod labelled "app=db" have condition Ready=True` + "\n"

func TestIdentity(t *testing.T) {
	const deleteOne, deleteAll = "When I delete Pod \"db-0\"\n", "When I delete every Pod labelled \"app=db\"\n"
	const one, all = `Then within 2m Pod "db-0" has been replaced`, `Then within 2m every Pod labelled "app=db" has been replaced`
	const stay, label = `Then for 5m every Pod labelled "app=db" is unchanged`, "When I set metadata.labels.a of Pod \"db-1\" to b\n"
	trials{
		"replaced":           {steps: twoPods + deleteOne + one},
		"not replaced":       {steps: twoPods + label + one, check: result.CheckStep, says: "still the same object"},
		"replaced only once": {steps: twoPods + deleteOne + one + "\n" + label + one, check: result.CheckStep, says: "still the same object"},
		"only gone":          {steps: twoPods + "When I scale StatefulSet \"db\" to 0\n" + one, check: result.CheckStep, says: "nothing has taken its name"},
		"all replaced":       {steps: twoPods + deleteAll + all},
		"one of all":         {steps: twoPods + deleteOne + all, check: result.CheckStep, says: `Pod "db-1" is still the same object`},
		"never replaced": {steps: twoPods + "And it never happens that Pod \"db-0\" has been replaced <--\n" + deleteOne + "And I wait 2m",
			check: result.CheckInvariant, says: "it happened"},
		"unchanged":             {steps: twoPods + "When I set metadata.labels.a of StatefulSet \"db\" to b\n" + stay},
		"changed by the step":   {steps: twoPods + label + stay, check: result.CheckStep, says: "has changed in metadata.labels.a"},
		"changed before a wait": {steps: twoPods + label + "And I wait 1m\nThen Pod \"db-1\" is unchanged", check: result.CheckStep, says: "has changed"},
		"unchanged from a goal": {steps: twoPods + deleteOne + one + "\nAnd within 1m Pod \"db-0\" has condition Ready=True\n" + stay},
		"rolled":                {steps: twoPods + "When I set spec.template.metadata.labels.a of StatefulSet \"db\" to b\n" + stay, check: result.CheckStep, says: "is being deleted"},
		"nothing to judge":      {steps: twoPods + `Then for 1m every Pod labelled "app=typo" is unchanged`, check: result.CheckStep, says: "no such Pod"},
		"within":                {steps: twoPods + `Then within 1m Pod "db-0" is unchanged`, check: result.CheckBadInput, says: `write "for"`},
		"nothing to delete":     {steps: twoPods + `When I delete every Pod labelled "app=typo"`, check: result.CheckBadInput, says: "no Pod labelled"},
	}.run(t)
}

func TestAbstentions(t *testing.T) {
	sweep := thenTend(func(r *round) error {
		if r.replicas() == 1 || r.status("replicas") == r.replicas() {
			return nil
		}
		return r.DeleteAllOf(r.ctx, &corev1.ConfigMap{}, client.InNamespace("default"))
	})
	trials{
		"kept":            {steps: settled + resize + resized + "And \"db\" deletes no ConfigMap\nAnd \"db\" creates no Pod\nAnd \"db\" writes no ConfigMap \"other*\""},
		"earlier":         {steps: settled + `Then "db" creates no cm "ord*"`, check: result.CheckInvariant, says: `"db" created ConfigMap "orders"`},
		"later":           {habit: sweep, steps: settled + "Then \"db\" deletes no ConfigMap \"orders\" <--" + resize + resized, check: result.CheckInvariant, says: "deleted ConfigMap"},
		"in a frame":      {steps: settled + resize + `Then for 1m "db" creates no ConfigMap`},
		"before a frame":  {steps: settled + resize + "And I wait 1s\n" + `Then for 1m "db" writes no ConfigMap`, check: result.CheckStep, says: "wrote ConfigMap"},
		"after the goals": {steps: settled + resize + resized + "And I wait 1s\n" + `And for 1m "db" writes no ConfigMap`},
	}.run(t)
}

func TestRefusals(t *testing.T) {
	const set, bad = `Then setting spec.replicas of StatefulSet "db" to `, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {'a b': c}}"
	trials{
		"refused": {steps: twoPods + set + `-1 is refused with "must be greater"` + "\n" + set + "many is refused\n" +
			`And deleting Namespace "default" is refused with "may not be deleted"` + "\nAnd applying this is refused with \"a b\":" + block(bad)},
		"accepted":        {steps: twoPods + set + "3 is refused", check: result.CheckStep, says: "accepted it"},
		"another message": {steps: twoPods + set + `-1 is refused with "correct the step"`, check: result.CheckStep, says: "another message"},
		"no object":       {steps: twoPods + `Then setting spec.replicas of StatefulSet "typo" to -1 is refused`, check: result.CheckBadInput, says: "not found"},
		"a file":          {steps: installed + `Then applying "testdata/orders.yaml" is refused`, check: result.CheckStep, says: "accepted it"},
		"a deletion":      {steps: twoPods + `Then deleting Pod "db-0" is refused`, check: result.CheckStep, says: "accepted it"},
	}.run(t)
}

func TestCountsAndComparisons(t *testing.T) {
	all := trials{
		"that hold": {steps: twoPods + `And at least 1 Pod satisfies "self.metadata.name == 'db-1'"
			And at most 1 Pod have metadata.name "db-0"
			And no Pod labelled "app=db" is being deleted
			And exactly 0 Pod are being deleted
			And Pod "db-0" has the same spec.containers[0].image as Pod "db-1"
			And StatefulSet "db" satisfies "objects('Pod', 'app=db').size() == self.spec.replicas && object('Namespace', 'default').status.phase == 'Active'"
			And every Pod satisfies "self.metadata.ownerReferences[0].uid == object('StatefulSet', 'default/db').metadata.uid"
			When I scale StatefulSet "db" to 3
			Then within 1m every Pod satisfies "objects('Pod').filter(p, p.status.phase == 'Running').size() == 3"`, shows: []string{"patch StatefulSet/db/scale 200"}},
		"a scale by its field": {steps: settled + "When I scale Database \"orders\" to 2" + resized},
		"no scale":             {steps: settled + `When I scale ConfigMap "orders" to 2`, check: result.CheckBadInput, says: "neither a scale"},
	}
	for statement, found := range map[string]string{
		`at least 3 Pod have condition Ready=True`:                                   "it is true of 2 of 2",
		`at least 2 Pod have metadata.name "db-0"`:                                   `Pod "db-1": metadata.name is`,
		`at most 1 Pod have condition Ready=True`:                                    "it is true of 2 of 2",
		`no Pod has metadata.name "db-0"`:                                            "[db-0]",
		`no Pod satisfies "self.spec.containers[3].name == 'a'"`:                     "cannot be evaluated",
		`Pod "db-0" has the same metadata.name as Pod "db-1"`:                        `in Pod "db-1" it is "db-1"`,
		`Pod "db-0" has the same metadata.name as Pod "typo"`:                        "does not exist",
		`Pod "db-0" has the same metadata.labels.typo as Pod "db-1"`:                 "neither",
		`Pod "db-0" satisfies "object('Secret', 'typo').type == 'Opaque'"`:           "does not exist",
		`Pod "db-0" satisfies "objects('Pod', 'app=db').all(p, p.spec.hostNetwork)"`: "it is false",
	} {
		all[statement] = trial{steps: twoPods + "And " + statement, check: result.CheckStep, says: found}
	}
	for expression, says := range map[string]string{
		"object('Pdo', 'a').spec == {}": "Pdo", "objects('Secret').all(s, s.tpye == 'a')": "tpye", "object(self.kind, 'a') == self": "in quotes", "objects('Pod', '=') == []": "wrong",
	} {
		all[expression] = trial{steps: twoPods + `And Pod "db-0" satisfies "` + expression + `"`, check: result.CheckBadInput, says: says}
	}
	all.run(t)
}
