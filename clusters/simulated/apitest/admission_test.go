package apitest

import "testing"

func TestAPodNeedsItsServiceAccount(t *testing.T) { checkAccounts(newAPI(t)) }

func checkAccounts(a api) {
	spec := "spec: {serviceAccountName: robot, " + podSpec[1:]
	a.want(201, "POST", pods, named("plain", "spec: "+podSpec)).has("spec.serviceAccountName", "default").
		has("spec.containers.0.volumeMounts.*.mountPath", "/var/run/secrets/kubernetes.io/serviceaccount").
		has("spec.volumes.0.projected.sources.1.configMap.name", "kube-root-ca.crt")
	a.want(403, "POST", pods, named("a", spec)).says(`error looking up service account default/robot: serviceaccount "robot" not found`)
	a.want(201, "POST", accounts, named("robot", "imagePullSecrets: [{name: registry}], automountServiceAccountToken: false"))
	a.want(201, "POST", pods, named("a", spec)).has("spec.imagePullSecrets.*.name", "registry").has("spec.volumes", "")
}

func TestAnIngressGetsTheDefaultClass(t *testing.T) {
	const api = "/apis/networking.k8s.io/v1"
	a := newAPI(t)
	a.want(201, "POST", api+"/ingressclasses", named(`edge, annotations: {ingressclass.kubernetes.io/is-default-class: "true"}`, "spec: {controller: a.b/c}"))
	a.want(201, "POST", api+"/namespaces/default/ingresses", named("a", "spec: {defaultBackend: {service: {name: s, port: {number: 80}}}}")).has("spec.ingressClassName", "edge")
}

func TestUpstreamAdmitsPodsByLimitsSecurityAndRuntime(t *testing.T) {
	a := newAPI(t)
	a.want(201, "POST", namespaces+"/default/limitranges", named("a", "spec: {limits: [{type: Container, default: {cpu: 1}, max: {cpu: 2}}]}"))
	a.want(201, "POST", pods, named("a", "spec: "+podSpec)).has("spec.containers.0.resources.limits.cpu", "1")
	a.want(403, "POST", pods, named("b", "spec: {containers: [{name: c, image: i, resources: {limits: {cpu: 3}}}]}")).says("maximum cpu usage per Container is 2")
	a.want(201, "POST", "/apis/node.k8s.io/v1/runtimeclasses", named("safe", "handler: h, overhead: {podFixed: {cpu: 1}}, scheduling: {nodeSelector: {a: b}}"))
	a.want(201, "POST", pods, named("c", "spec: {runtimeClassName: safe, "+podSpec[1:])).has("spec.overhead.cpu", "1").has("spec.nodeSelector.a", "b")
	a.want(200, "MERGE", namespaces+"/default", "metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}")
	a.want(201, "POST", pods, named("d", "spec: "+podSpec))
	a.want(403, "POST", pods, named("e", "spec: {hostPID: true, "+podSpec[1:])).says(`violates PodSecurity "baseline:latest": host namespaces`)
}

const (
	policies       = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies"
	policyBindings = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings"
	onConfigMaps   = `matchConstraints: {resourceRules: [{operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}]}`
)

func TestUpstreamEnforcesValidatingPolicies(t *testing.T) {
	a := newAPI(t)
	a.want(201, "POST", policies, named("p", "spec: {"+onConfigMaps+`, variables: [{name: size, expression: "object.?data.orValue({}).size()"}],
		validations: [{expression: "variables.size < 2", messageExpression: "'it has ' + string(variables.size)"}]}`))
	a.want(201, "POST", configMaps, named("unbound", "data: {a: b, c: d}"))
	a.want(201, "POST", policyBindings, named("b", "spec: {policyName: p, validationActions: [Deny], matchResources: {objectSelector: {matchLabels: {a: b}}}}"))
	a.want(201, "POST", configMaps, named("unselected", "data: {a: b, c: d}"))
	a.want(201, "POST", configMaps, named("a, labels: {a: b}", "data: {a: b}"))
	a.want(422, "MERGE", configMaps+"/a", "data: {c: d}").says("ValidatingAdmissionPolicy 'p' with binding 'b' denied request: it has 2")
	a.want(200, "MERGE", policyBindings+"/b", "spec: {validationActions: [Warn]}")
	if got := a.want(200, "MERGE", configMaps+"/a", "data: {c: d}"); len(got.warnings) != 1 {
		t.Errorf("the warnings are %q", got.warnings)
	}
}

func TestAQuotaIsChargedAndEnforced(t *testing.T) {
	const quotas = namespaces + "/default/resourcequotas"
	a, sized := newAPI(t), func(cpu string) string {
		return "spec: {containers: [{name: c, image: i, resources: {requests: {cpu: " + cpu + "}}}]}"
	}
	a.want(201, "POST", quotas, named("q", "spec: {hard: {requests.cpu: 3, configmaps: 0}}"))
	a.want(201, "POST", configMaps, named("uncounted", ""))
	a.want(200, "MERGE", quotas+"/q/status", "status: {hard: {requests.cpu: 3, configmaps: 0}, used: {requests.cpu: 0, configmaps: 1}}")
	a.want(403, "POST", pods, named("a", "spec: "+podSpec)).says("failed quota: q: must specify requests.cpu for: app")
	a.want(201, "POST", pods+"?dryRun=All", named("a", sized("2")))
	a.want(201, "POST", pods, named("a", sized("2")))
	a.want(409, "POST", pods, named("a", sized("1")))
	a.want(403, "POST", pods, named("b", sized("2"))).says(`pods "b" is forbidden: exceeded quota: q, requested: requests.cpu=2, used: requests.cpu=2, limited: requests.cpu=3`)
	a.want(201, "POST", pods, named("b", sized("1")))
	a.want(403, "POST", configMaps, named("a", "")).says("exceeded quota")
	a.want(200, "MERGE", configMaps+"/uncounted", "data: {a: b}")
	a.want(200, "DELETE", configMaps+"/uncounted", "")
}
