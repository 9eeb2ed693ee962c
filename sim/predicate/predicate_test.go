package predicate

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

const widgetSchema = `
type: object
properties:
  spec:
    type: object
    properties:
      size: {x-kubernetes-int-or-string: true}
      ratio: {type: number}
      limit: {type: integer, nullable: true}
      config: {type: object, x-kubernetes-preserve-unknown-fields: true}
      weights: {type: object, additionalProperties: {type: integer}}
  status:
    type: object
    properties:
      phase: {type: string, enum: [Ready, Failed]}
      message: {type: string}
      replicas: {type: integer}
      report: {type: object, required: [code], properties: {code: {type: integer}, done: {type: boolean}}}
      members: {type: array, items: {type: object, properties: {name: {type: string}, ready: {type: boolean}}}}
      conditions:
        type: array
        items: {type: object, properties: {type: {type: string}, status: {type: string}, reason: {type: string}}}
`

func object(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	node, err := parse(text, "the object")
	if err != nil {
		t.Fatal(err)
	}
	return &unstructured.Unstructured{Object: read(node, nil).value.(map[string]any)}
}

// testFor reads a predicate much as a step spells it.
func testFor(k Kind, text string) (Test, error) {
	verb, rest, _ := strings.Cut(text, " ")
	first, second, _ := strings.Cut(rest, " ")
	switch verb {
	case "satisfies":
		return k.Satisfies(rest)
	case "matches":
		return k.Matches(rest)
	case "condition":
		return k.HasCondition(first, second)
	}
	path, err := fieldpath.Parse(first)
	switch {
	case err != nil:
		return nil, err
	case verb == "no":
		return k.HasNo(path)
	case verb == "contains":
		return k.Contains(path, second)
	}
	return k.Has(path, second)
}

// answers maps a predicate to the start of its answer, and after a colon to a part of its message.
type answers map[string]string

// check judges the last of an object's states, having shown the test the earlier ones.
func (all answers) check(t *testing.T, states ...string) {
	t.Helper()
	gvk := object(t, states[0]).GroupVersionKind()
	var openAPI map[string]any
	if gvk.Kind == "Widget" {
		openAPI = object(t, widgetSchema).Object
	}
	for text, want := range all {
		test, err := testFor(Kind{Schema: kindschema.Of(gvk, openAPI), Memory: &Memory{}}, text)
		got := "refused"
		if err == nil {
			for _, state := range states {
				err = test(object(t, state))
			}
			d, _ := errors.AsType[Inconclusive](err)
			if got = []string{"false", "no status", "unevaluable", "unseen", "mistyped", "invalid"}[d.Reason]; err == nil {
				got = "true"
			}
		}
		if sort, says, _ := strings.Cut(want, ": "); got != sort || !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%s\n got %s: %v\nwant %s", text, got, err, want)
		}
	}
}

const pod = `{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {version: "1.10", mode: "on", a.b/c: x}, finalizers: [x.io/y]},
  spec: {containers: [{name: a, resources: {requests: {memory: 1Gi, cpu: 500m}}, livenessProbe: {httpGet: {port: 80}}}]},
  status: {phase: Running, message: over quota, conditions: [{type: Ready, status: "True", reason: AllUp}, {type: Zone1Up, status: "True"}],
    containerStatuses: [{name: a, state: {running: {}}}]}}`

func TestAnOmittedFieldEqualsItsZeroValue(t *testing.T) {
	answers{
		`has spec.hostNetwork false`:                                         "true",
		`has spec.hostNetwork true`:                                          "false",
		`has spec.nodeName ""`:                                               "true",
		`has spec.volumes []`:                                                "true",
		`has status.containerStatuses[0].restartCount 0`:                     "true",
		`has status.containerStatuses[ready=false].name a`:                   "true",
		`has status.containerStatuses[1].restartCount 0`:                     "false",
		`has status.containerStatuses[0].state.terminated.exitCode 0`:        "false",
		`has spec.priority 0`:                                                "false",
		`has metadata.labels.tier ""`:                                        "false",
		`has status.conditions[1] {type: Zone1Up, status: True, reason: ""}`: "true",
		`has status.conditions[0] {type: Ready, status: True}`:               "false",

		`matches {spec: {hostPID: false, containers: [{stdin: false}]}}`:              "true",
		`matches {spec: {containers: [{stdin: true}]}}`:                               "false",
		`matches {status: {containerStatuses: [{state: {running: {}}}]}}`:             "true",
		`matches {status: {containerStatuses: [{state: {terminated: {}}}]}}`:          "false",
		`matches {status: {containerStatuses: [{state: {terminated: {signal: 0}}}]}}`: "false",

		`satisfies !self.spec.hostNetwork && self.spec['nodeName'] == '' && size(self.spec.volumes) == 0`:      "true",
		`satisfies !has(self.spec.hostNetwork) && !self.spec.?hostPID.hasValue() && !('hostIPC' in self.spec)`: "true",
		`satisfies self.status.containerStatuses.all(c, c.ready)`:                                              "false",
		`satisfies self.status.containerStatuses.all(i, c, c.restartCount == i)`:                               "true",
		`satisfies self.status.containerStatuses.filter(c, !c.ready)[0].restartCount < 1`:                      "true",
		`satisfies self.?status.phase.orValue('none') == 'Running'`:                                            "true",
		`satisfies self.spec.?securityContext.runAsUser.orValue(7) == 7`:                                       "true",
		`satisfies self.spec.hostNetwork`:                                                                      "false: spec.hostNetwork is false (omitted)",
		`satisfies self.spec.priority == 0`:                                                                    "unevaluable: it has no spec.priority",
		`satisfies self.metadata.labels.tier == ''`:                                                            "unevaluable",
		`satisfies self.spec.priority == 0 || size(self.spec) == 1`:                                            "true",
		`satisfies {'a': 1}.a == 1 && {'running': {}} == self.status.containerStatuses[0].state`:               "true",
	}.check(t, pod)
	answers{
		`has status.replicas 0`:                         "true",
		`has status.phase ""`:                           "true",
		`has status.report.done false`:                  "true",
		`has status.report.code 0`:                      "false",
		`has spec.limit 0`:                              "false",
		`has spec.weights.a 0`:                          "false",
		`has spec.ratio 0.0`:                            "true",
		`matches {status: {report: {done: false}}}`:     "true",
		`matches {status: {report: {}}}`:                "false",
		`satisfies !self.status.report.done`:            "true",
		`satisfies !has(self.status.report.done)`:       "true",
		`satisfies self.status.members.all(m, m.ready)`: "false",
		`satisfies self.status.members[1].ready`:        "unevaluable",
		`satisfies self.spec.ratio + 0.5 == 0.5`:        "true",
	}.check(t, `{apiVersion: x.test/v1, kind: Widget, status: {members: [{name: a}]}}`)
}

func TestAStatusThatIsYetToBeWrittenIsNotZero(t *testing.T) {
	early := answers{
		`has status.replicas 0`:                      "no status",
		`matches {status: {replicas: 0}}`:            "no status",
		`satisfies self.status.replicas < 1`:         "no status",
		`has status.replicas 1`:                      "false",
		`no status.replicas`:                         "true",
		`condition Ready=True`:                       "false",
		`has metadata.finalizers []`:                 "true",
		`satisfies self.status.replicas > 0 || true`: "true",
	}
	early.check(t, `{apiVersion: x.test/v1, kind: Widget}`)
	early.check(t, `{apiVersion: apps/v1, kind: Deployment, status: {}}`)
	answers{
		`has status.readyReplicas 0`:             "no status",
		`has status.replicas 0`:                  "no status",
		`satisfies self.status.replicas >= 1`:    "no status",
		`satisfies !has(self.status.conditions)`: "true",
	}.check(t, `{apiVersion: apps/v1, kind: StatefulSet, status: {replicas: 0, availableReplicas: 0}}`)
	written := answers{`has status.replicas 0`: "true"}
	written.check(t, `{apiVersion: x.test/v1, kind: Widget, status: {}}`)
	written.check(t, `{apiVersion: x.test/v1, kind: Widget, status: {replicas: 1}}`, `{apiVersion: x.test/v1, kind: Widget}`)
}

func TestWithoutASchemaTheTypeComesFromWhatWasSeenOrAsked(t *testing.T) {
	answers{
		`satisfies self.status.up >= 1`:                 "false: status.up is 0",
		`satisfies self.status.up < 1`:                  "true",
		`satisfies self.status.members.all(m, m.ready)`: "false",
		`has status.up 2`:                               "false",
		`has status.down 0`:                             "true",
		`has status.a.b false`:                          "true",
		`has status.down 1`:                             "unseen",
		`has status.phse ""`:                            "unseen: did you mean phase?",
		`satisfies self.status.a.b == 0 && !self.status.c && size(self.status.d) == 0`: "true",
		`satisfies self.status.down < 1`:                                               "unevaluable",
		`satisfies self.status.phse == ''`:                                             "unevaluable: did you mean phase?",
		`satisfies self.status.count != 3`:                                             "mistyped",
		`satisfies self.status.count == 3 || self.status.count == '3'`:                 "true",
		`has status.version 1.10`:                                                      "mistyped: in quotes",
		`contains status.members a`:                                                    "mistyped",
		`no status.members.name`:                                                       "invalid: status.members[0].name",
		`no status.x.io/y`:                                                             `invalid: status["x.io/y"]`,
		`no metadata.finalizer`:                                                        "refused: metadata.finalizers?",
	}.check(t, `{apiVersion: x.test/v1, kind: Loose, status: {up: 2, members: [{ready: true}]}}`,
		`{apiVersion: x.test/v1, kind: Loose, status: {phase: Up, count: "3", version: "1.10", x.io/y: 1, members: [{name: a}]}}`)
}

func TestQuantitiesCompareAsQuantities(t *testing.T) {
	const requests = "spec.containers[0].resources.requests"
	answers{
		`has ` + requests + `.memory 1024Mi`:                                  "true",
		`has ` + requests + `.memory 1G`:                                      "false",
		`has ` + requests + `.memory 1GB`:                                     "refused: is a quantity",
		`has ` + requests + `.memory "1e999999999"`:                           "refused",
		`has ` + requests + ` {cpu: 0.5, memory: 1073741824}`:                 "true",
		`matches {spec: {containers: [{resources: {requests: {cpu: 0.5}}}]}}`: "true",
		`satisfies self.` + requests + `.memory != '1024Mi'`:                  "false",
		`satisfies self.` + requests + `.memory > '900Mi'`:                    "true",
		`satisfies self.` + requests + `.cpu in [1, 0.5]`:                     "true",
		`satisfies self.` + requests + `.cpu in ['1']`:                        "false",
		`satisfies self.` + requests + `.cpu == quantity('0.5')`:              "true",
		`satisfies self.` + requests + `.memory.endsWith('Gi')`:               "true",
		`satisfies self.spec.containers.all(c, c.resources.requests.cpu < 1)`: "true",
		`satisfies self.metadata.labels.version == '1.1'`:                     "false",
	}.check(t, pod)
	answers{`has spec.size 2048Mi`: "true", `has spec.size 50%`: "false", `satisfies self.spec.size <= '1Gi'`: "false"}.
		check(t, `{apiVersion: x.test/v1, kind: Widget, spec: {size: 2Gi}}`)
}

func TestCELHasTheLibrariesOfKubernetes(t *testing.T) {
	all := answers{}
	for _, expression := range []string{
		`quantity(self.spec.containers[0].resources.requests.memory).isGreaterThan(quantity('1G'))`,
		`url('https://a.test/b').getHost() == 'a.test'`, `self.status.message.find('q[a-z]+') == 'quota'`,
		`[1, 2].sum() == 3 && self.metadata.finalizers.isSorted()`, `cidr('10.0.0.0/8').containsIP(ip('10.0.0.1'))`,
		`semver('1.10.0').isGreaterThan(semver('1.9.0'))`, `!format.dns1123Label().validate(self.metadata.name).hasValue()`,
		`self.status.message.indexOf('q') == 5 && self.metadata.finalizers.indexOf('x.io/y') == 0`,
		`sets.contains(self.metadata.finalizers, ['x.io/y']) && type(self.metadata.name) == string`,
	} {
		all["satisfies "+expression], all["satisfies !("+expression+")"] = "true", "false"
	}
	all.check(t, pod)
}

func TestWhatCanNeverMatchIsRefused(t *testing.T) {
	answers{
		`no finalizers`:                                          "refused: did you mean metadata.finalizers?",
		`no status.phse`:                                         "refused: did you mean status.phase?",
		`no status.phase.name`:                                   "refused: is text",
		`no status[0]`:                                           "refused: not a list",
		`no metadata.labels.a.b/c`:                               `refused: metadata.labels["a.b/c"]`,
		`no spec.containers.image`:                               "refused: spec.containers[0].image",
		`no spec.containers[nme=a]`:                              "refused: did you mean",
		`no {.status.phase}`:                                     "refused: no field path",
		`no metadata.labels.*`:                                   "refused: no field path",
		`no status.conditions[type=="Ready"]`:                    "refused: no field path",
		`no status.conditions[type=Ready,status=True]`:           "refused: no field path",
		`no status.conditions[type="Ready"]`:                     "false",
		`no status.conditions[type='Ready']`:                     "false",
		`no status.conditions[status=true]`:                      `refused: did you mean "True"?`,
		`has status.phase Runing`:                                `refused: did you mean "Running"?`,
		`has status.phase CrashLoopBackOff`:                      "refused: one of Pending",
		`has spec.priority "1"`:                                  "refused: a whole number",
		`has spec.priority 1.5`:                                  "refused: a whole number",
		`has spec.priority 1 or more`:                            "refused",
		`has metadata.finalizers x.io/y`:                         "refused: a list",
		`contains metadata.finalizers x.io/y`:                    "refused: only text",
		`has status.reason Failed or Error`:                      "refused: one value",
		`has status.reason A, B or C or D`:                       "refused: one value",
		`has status.reason Failed for 5m`:                        "refused: one value",
		`has status.reason #ff0000`:                              "refused: in quotes",
		`has status.reason fix #12`:                              "refused: in quotes",
		`has status.reason !Failed`:                              "refused: in quotes",
		`has status.reason Failed again`:                         "mistyped: one value",
		`has metadata.name p eventually`:                         "invalid: words after that",
		`has status.message over quota`:                          "true",
		`has status.message "this or that"`:                      "false",
		`has status.reason null`:                                 "true",
		`has metadata.labels.version 1.10`:                       "true",
		`has metadata.labels.version 1.1`:                        "false",
		`has metadata.labels.mode on`:                            "true",
		`has metadata.labels.mode true`:                          "false",
		`has spec.containers[0].livenessProbe.httpGet.port 80`:   "true",
		`has spec.containers[0].livenessProbe.httpGet.port "80"`: "mistyped",
		`matches {metadata: {labels: {version: 1.10}}}`:          "true",
		`matches {spec: {containers: [{imge: a}]}}`:              "refused: spec.containers[0].image?",
		`matches {spec: {containers: {name: a}}}`:                "refused: a list",
		`matches {status.phase: Running}`:                        "refused: no field",
		`condition Ready=True AllUp`:                             "true",
		`condition ready=False`:                                  "mistyped: did you mean Ready?",
		`condition Redy=True`:                                    "mistyped",
		`condition Ready=True AllUP`:                             "mistyped",
		`condition Zone2Up=True`:                                 "false",
		`condition Degraded=True`:                                "false",

		`satisfies self.metadata.labels.version != 2`:                                                      "refused: compared with a number",
		`satisfies self.metadata.labels['version'] in [1, 2]`:                                              "refused: compared with a number",
		`satisfies self.spec.priority != self.spec.nodeName`:                                               "refused: compared with",
		`satisfies 1 in self.metadata.finalizers`:                                                          "refused: compared with",
		`satisfies self.status.phase != 'Faild'`:                                                           `refused: did you mean "Failed"?`,
		`satisfies !has(self.status.phse)`:                                                                 "refused: status.phase?",
		`satisfies self.?status.?phse.orValue('') == ''`:                                                   "refused: status.phase?",
		`satisfies self.status.conditions.exists(c, c.status == true)`:                                     "refused: compared with true or false",
		`satisfies self.status.conditions.filter(c, true)[0].typ == 'a'`:                                   "refused: .type?",
		`satisfies self.status.conditions.map(c, c)[0].typ == 'a'`:                                         "invalid: .type?",
		`satisfies self.spec.containers.image == 'a'`:                                                      "refused: is a list",
		`satisfies size(self.spec.containers) == 1 && self.spec.containers.exists(self, self.name == 'a')`: "true",
	}.check(t, pod)
	answers{`has status.phase Redy`: `refused: "Ready"?`, `no spec.sise`: "refused: spec.size?", `no spec.config.any.thing`: "true"}.
		check(t, `{apiVersion: x.test/v1, kind: Widget}`)
	answers{`condition Ready=True`: "refused: no conditions", `no stringData`: "refused: never stored", `has data.password hunter2`: "refused: base64"}.
		check(t, `{apiVersion: v1, kind: Secret}`)
}
