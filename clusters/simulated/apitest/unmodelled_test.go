package apitest

import (
	"strings"
	"testing"

	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	"github.com/righting-harness/righting/sim/backend"
)

// The requests of docs/fidelity.md that end a run as inconclusive, by what the harness is told.
var (
	neverModelled = map[string]func(api) answer{
		"pods/log":                     func(a api) answer { return a.do("GET", pods+"/a/log", "") },
		"pods/exec":                    func(a api) answer { return a.do("POST", pods+"/a/exec", "") },
		"pods/attach":                  func(a api) answer { return a.do("POST", pods+"/a/attach", "") },
		"pods/portforward":             func(a api) answer { return a.do("POST", pods+"/a/portforward", "") },
		"pods/resize":                  func(a api) answer { return a.do("MERGE", pods+"/a/resize", "{}") },
		"pods/ephemeralcontainers":     func(a api) answer { return a.do("MERGE", pods+"/a/ephemeralcontainers", "{}") },
		"services/proxy":               func(a api) answer { return a.do("GET", services+"/a/proxy", "") },
		"replicationcontrollers/scale": func(a api) answer { return a.do("GET", namespaces+"/default/replicationcontrollers/a/scale", "") },
		"componentstatuses":            func(a api) answer { return a.do("GET", "/api/v1/componentstatuses", "") },
		"bindings":                     func(a api) answer { return a.do("POST", namespaces+"/default/bindings", "{}") },
		"/metrics":                     func(a api) answer { return a.do("GET", "/metrics", "") },
		"/openid":                      func(a api) answer { return a.do("GET", "/openid/v1/jwks", "") },
		"writes to ipaddresses":        func(a api) answer { return a.do("POST", "/apis/networking.k8s.io/v1/ipaddresses", "{}") },
		"writes to deviceclasses":      func(a api) answer { return a.do("POST", "/apis/resource.k8s.io/v1/deviceclasses", "{}") },
		"writes to clustertrustbundles": func(a api) answer {
			return a.do("POST", "/apis/certificates.k8s.io/v1/clustertrustbundles", "{}")
		},
		"writes to volumeattributesclasses": func(a api) answer {
			return a.do("POST", "/apis/storage.k8s.io/v1/volumeattributesclasses", "{}")
		},
		"writes to storageversionmigrations": func(a api) answer {
			return a.do("POST", "/apis/storagemigration.k8s.io/v1/storageversionmigrations", "{}")
		},
	}
	unmodelledWithUpstream = map[string]func(api) answer{
		"aggregated API v1.metrics.example.com": func(a api) answer {
			a.want(201, "APPLY", apiServices+"/v1.metrics.example.com?fieldManager=m", named("v1.metrics.example.com", `apiVersion: apiregistration.k8s.io/v1, kind: APIService,
				spec: {group: metrics.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: a, name: b}}`)).has("spec.service.port", "443")
			a.want(404, "GET", "/apis/metrics.example.com/v2/things", "")
			return a.do("GET", "/apis/metrics.example.com/v1/things", "")
		},
		"parameters of the ValidatingAdmissionPolicy p": func(a api) answer {
			a.want(201, "POST", policies, named("p", "spec: {"+onConfigMaps+`, paramKind: {apiVersion: v1, kind: Secret}, validations: [{expression: "true"}]}`))
			a.want(201, "POST", policyBindings, named("b", "spec: {policyName: p, validationActions: [Deny]}"))
			a.want(201, "POST", accounts, named("a", ""))
			return a.do("POST", configMaps, named("a", ""))
		},
		"MutatingAdmissionPolicy p": func(a api) answer {
			const group = "/apis/admissionregistration.k8s.io/v1/"
			a.want(201, "POST", group+"mutatingadmissionpolicies", named("p", "spec: {"+onConfigMaps+
				`, reinvocationPolicy: Never, mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{}"}}]}`))
			a.want(201, "POST", group+"mutatingadmissionpolicybindings", named("b", "spec: {policyName: p}"))
			return a.do("POST", configMaps, named("a", ""))
		},
	}
	unmodelledWithoutUpstream = map[string]func(api) answer{
		"writes to limitranges": func(a api) answer { return a.do("POST", namespaces+"/default/limitranges", named("a", "")) },
		"writes to apiservices": func(a api) answer { return a.do("POST", apiServices, named("a", "")) },
		"autoscaling/v1":        func(a api) answer { return a.do("GET", "/apis/autoscaling/v1/horizontalpodautoscalers", "") },
		"ClusterRole view": func(a api) answer {
			a.want(201, "POST", bindings, named("a", "roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: u}]"))
			return a.with("Impersonate-User", "u").do("GET", pods, "")
		},
		"Pod Security": func(a api) answer {
			a.want(200, "MERGE", namespaces+"/default", "metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}")
			return a.do("POST", pods, named("a", "spec: "+podSpec))
		},
	}
)

const apiServices = "/apis/apiregistration.k8s.io/v1/apiservices"

func TestWhatIsNotModelledIsLoud(t *testing.T) {
	check := func(requests map[string]func(api) answer, cure string) {
		for what, ask := range requests {
			a := newAPI(t)
			ask(a).has("code", "501").says(cure)
			if told := *a.unmodelled; len(told) != 1 || !strings.Contains(told[0], what) {
				t.Errorf("the harness was told %q, want %q", told, what)
			}
		}
	}
	if check(neverModelled, "--backend envtest"); rules.Upstream != nil {
		check(unmodelledWithUpstream, "--backend envtest")
	} else {
		check(unmodelledWithoutUpstream, rules.Cure)
	}
}

func TestPartialValidationIsNoted(t *testing.T) {
	for path, content := range map[string]string{configMaps: "", deployments: "spec: " + deploymentSpec} {
		a := newAPI(t)
		a.want(201, "POST", path, named("a", content))
		notes, err := a.cluster.Close(backend.Closing{})
		if noted := strings.Contains(strings.Join(notes, ""), rules.Cure); err != nil || noted != (rules.Upstream == nil && path == deployments) {
			t.Errorf("after a write to %s the notes are %q (%v)", path, notes, err)
		}
	}
}
