package runner_test

import (
	"testing"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/sim/result"
)

func widgetCRD(spec string) string {
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.x.test},
  spec: {group: x.test, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,
    subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: ` + spec + `},
      status: {type: object, properties: {ready: {type: integer}, phase: {type: string}}}}}}}]}}`
}

var withWidget = "Given a cluster\nAnd I apply:" + block(widgetCRD(`{size: {type: integer}, version: {type: string}}`)) +
	"And I apply:" + block(`{apiVersion: x.test/v1, kind: Widget, metadata: {name: w}, spec: {size: 1}}`)

func TestTimeFramesSeeOmittedFields(t *testing.T) {
	const reports = "\nWhen I set status.phase of Widget \"w\" to Up\n"
	trials{
		"no goal is met before the first status": {steps: withWidget + `Then within 1m Widget "w" has status.ready 0`, check: result.CheckStep, says: "no status yet"},
		"a goal is met after it":                 {steps: withWidget + reports + `Then within 1m Widget "w" has status.ready 0`},
		"an invariant waits for it": {
			steps: withWidget + `And it always holds that Widget "w" satisfies "self.status.ready >= 1"` + "\nWhen I set status.ready of Widget \"w\" to 1",
		},
		"and then reads zero": {
			steps: withWidget + `And it always holds that Widget "w" satisfies "self.status.ready >= 1" <--` + reports, check: result.CheckInvariant,
		},
		"never sees a zero":          {steps: withWidget + `And it never happens that Widget "w" has status.ready 0 <--` + reports, check: result.CheckInvariant},
		"never allows an absent one": {steps: withWidget + `And it never happens that Widget "w" has status.ready 3` + reports},
		"what one step saw, the next knows": {
			steps: alone + setStatus("{up: 2, phase: Up}") + `Then Database "orders" has status.up 2` + setStatus("{phase: Down}") +
				`Then Database "orders" satisfies "self.status.up < 1"`,
		},
		"text is set as it was written": {steps: withWidget + "When I set spec.version of Widget \"w\" to 1.10\n" + `Then Widget "w" has spec.version "1.10"`},
		"a newer CRD adds a field": {
			steps: withWidget + "Then Widget \"w\" has spec.size 1\nWhen I apply:" + block(widgetCRD(`{size: {type: integer}, paused: {type: boolean}}`)) +
				`Then Widget "w" has spec.paused false`,
		},
		"a name with colons": {steps: "Given a cluster\nThen ClusterRole \"system:My_role\" is gone"},
		"a slip in a condition": {
			steps: alone + setStatus(`{conditions: [{type: Ready, status: "True"}]}`) + `Then it never happens that Database "orders" has condition ready=False`,
			check: result.CheckBadInput, says: "did you mean Ready?",
		},
	}.run(t)
}

func TestAPathOrValueThatTheKindCannotHaveIsBadInput(t *testing.T) {
	register := func(s *righting.Suite) {
		s.Step("anything may happen", "anything may happen", func(*righting.World, righting.Args) error { return nil })
	}
	for step, says := range map[string]string{
		`Widget "w" has no spec.sise`:                                       "did you mean spec.size?",
		`within 1m every Widget has spec.size large`:                        "a whole number",
		`either Widget "w" exists or Widget "w" has condition Ready=True`:   "no conditions",
		`it always holds that Widget "w" satisfies "self.spec.size != '2'"`: "compared with text",
		`Widget "w" matches:` + " <--" + block(`spec: {sise: 1}`):           "did you mean spec.size?",
		`I remove spec.sise of Widget "w"`:                                  "did you mean spec.size?",
		`I set spec.sise of Widget "w" to 2`:                                "did you mean spec.size?",
		`status.redy of Widget may differ between runs`:                     "did you mean status.ready?",
		`Widget "w" has grown larger`:                                       "undefined step",
	} {
		t.Run(step, func(t *testing.T) {
			early := trial{steps: withWidget + "Then " + step, check: result.CheckBadInput, says: says}
			if steps := early.run(t).Result.Steps; len(steps) > 0 {
				t.Errorf("%d steps ran before it was refused", len(steps))
			}
			late := trial{steps: withWidget + "And anything may happen\nThen " + step, register: register, check: result.CheckBadInput, says: says}
			if len(late.run(t).Result.Steps) == 0 {
				t.Error("it was refused before the run, though a registered step may change the CRD")
			}
		})
	}
}

func TestANameOrASentenceThatMeansNothingIsBadInput(t *testing.T) {
	all := trials{}
	for step, says := range map[string]string{
		`Pod "web-*" is gone`:                             "no object's name",
		`ClusterRole "<name>" is gone`:                    "no object's name",
		`Pod "Web_0" is gone`:                             `did you mean "web-0"?`,
		`Database "Orders" is gone`:                       `did you mean "orders"?`,
		`Pod "Shop/web" is gone`:                          "no namespace's name",
		`Database "orders" has been restored`:             "undefined step",
		`Database "orders" has 3 ready pods`:              "undefined step",
		`Database "orders" has no ready pods`:             "undefined step",
		`I set spec.colour of Database "orders" to #ff00`: "in quotes",
	} {
		all[step] = trial{steps: alone + "Then " + step, check: result.CheckBadInput, says: says}
	}
	all.run(t)
}
