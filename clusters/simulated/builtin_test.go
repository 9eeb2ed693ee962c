package simulated_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

func TestAProtobufClient(t *testing.T) {
	config := &rest.Config{Host: "http://cluster", Transport: newAPI(t).cluster.Transport()}
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeProtobuf, runtime.ContentTypeProtobuf+","+runtime.ContentTypeJSON
	secrets := coreclient.NewForConfigOrDie(config).Secrets("default")
	created, err := secrets.Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "a"}, StringData: map[string]string{"k": "v"}}, metav1.CreateOptions{})
	if err != nil || string(created.Data["k"]) != "v" || created.Type != corev1.SecretTypeOpaque {
		t.Fatalf("created %v: %v", created, err)
	}
	if err := secrets.Delete(t.Context(), "a", *metav1.NewPreconditionDeleteOptions("other")); err == nil || !strings.Contains(err.Error(), "UID") {
		t.Errorf("a deletion with the wrong UID gave %v", err)
	}
}

func TestGeneratedNamesAndUIDsDifferAndReplay(t *testing.T) {
	made := func() (identities []string) {
		a := newAPI(t)
		for _, query := range []string{"", "", "?dryRun=All"} {
			created := a.want(201, "POST", configMaps+query, "metadata: {generateName: a-}")
			identities = append(identities, created.at("metadata.name"), created.at("metadata.uid"))
		}
		for _, query := range []string{"?dryRun=All", "", ""} {
			identities = append(identities, a.want(201, "POST", configMaps+query, named("again", "")).at("metadata.uid"))
			a.do("DELETE", configMaps+"/again", "")
		}
		return identities
	}
	first, seen := made(), map[string]bool{}
	for _, identity := range first {
		seen[identity] = true
	}
	if second := made(); len(seen) != len(first) || fmt.Sprint(first) != fmt.Sprint(second) {
		t.Errorf("two clusters gave %q and %q", first, second)
	}
}

func TestDefaultsAndImmutableFields(t *testing.T) {
	const jobs, statefulSets = "/apis/batch/v1/namespaces/default/jobs", "/apis/apps/v1/namespaces/default/statefulsets"
	const claims = "/api/v1/namespaces/default/persistentvolumeclaims"
	for _, c := range []struct{ path, content, field, filled, change, refusal string }{
		{pods, "spec: " + podSpec, "spec.containers.0.imagePullPolicy", "IfNotPresent", "spec: {hostname: x}", "pod updates may not change"},
		{deployments, "spec: " + deploymentSpec, "spec.strategy.rollingUpdate.maxSurge", "25%", "spec: {selector: {matchExpressions: [{key: app, operator: Exists}]}}", "immutable"},
		{statefulSets, "spec: " + deploymentSpec, "spec.podManagementPolicy", "OrderedReady", "spec: {serviceName: x}", "immutable"},
		{jobs, "spec: {template: {spec: {restartPolicy: Never, " + podSpec[1:] + "}}", "spec.backoffLimit", "6", "spec: {template: {spec: {hostname: x}}}", "immutable"},
		{services, "spec: {ports: [{port: 80}]}", "spec.clusterIP", "10.96.0.10", "spec: {clusterIP: 10.96.0.99}", "may not change once set"},
		{claims, "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}", "status.phase", "Pending", "spec: {accessModes: [ReadWriteMany]}", "immutable"},
		{configMaps, "immutable: true", "metadata.namespace", "default", "data: {k: v}", "immutable"},
	} {
		a := newAPI(t)
		a.want(201, "POST", c.path, named("a", c.content)).has(c.field, c.filled)
		a.want(422, "MERGE", c.path+"/a", c.change).says(c.refusal)
	}
}

func TestAPodKeepsWhatAdmissionGaveIt(t *testing.T) {
	a := newAPI(t)
	version := a.want(201, "POST", pods, named("a", "spec: "+podSpec)).version()
	a.want(200, "PUT", pods+"/a", named("a", "spec: "+podSpec)).has("metadata.resourceVersion", version).has("spec.tolerations.*.tolerationSeconds", "300 300")
}

func TestAScaleCanBeApplied(t *testing.T) {
	a := newAPI(t)
	a.want(201, "POST", deployments, named("a", "spec: "+deploymentSpec))
	scale := named("a", "apiVersion: autoscaling/v1, kind: Scale, spec: {replicas: 3}")
	a.want(409, "APPLY", deployments+"/a/scale?fieldManager=m", scale)
	a.want(200, "APPLY", deployments+"/a/scale?fieldManager=m&force=true", scale)
	a.want(200, "GET", deployments+"/a", "").has("spec.replicas", "3").has("metadata.managedFields.0.subresource", "scale")
}

func TestEvictionSpendsTheBudget(t *testing.T) {
	const budgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets"
	a := newAPI(t)
	for _, name := range []string{"a", "b"} {
		a.want(201, "POST", pods, named(name, "spec: "+podSpec))
		a.want(201, "POST", pods+"/"+name+"/binding", named(name, "target: {name: node-1}"))
		a.want(200, "MERGE", pods+"/"+name+"/status", `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`)
	}
	a.want(201, "POST", budgets, named("all", "spec: {minAvailable: 1, selector: {}}"))
	a.want(200, "MERGE", budgets+"/all/status", "status: {observedGeneration: 1, disruptionsAllowed: 1, currentHealthy: 2, desiredHealthy: 1}")
	a.want(201, "POST", pods+"/a/eviction", named("a", ""))
	a.want(429, "POST", pods+"/b/eviction", named("b", "")).says("disruption budget")
	a.want(200, "GET", pods+"?fieldSelector=spec.nodeName%3Dnode-1", "").has("items.*.metadata.deletionGracePeriodSeconds", "30 ")
	a.want(200, "DELETE", pods+"/a?gracePeriodSeconds=0", "")
	a.want(404, "GET", pods+"/a", "")
}

func TestBothEventsAPIsShowTheSameEvents(t *testing.T) {
	const core, current = "/api/v1/namespaces/default/events", "/apis/events.k8s.io/v1/namespaces/default/events"
	synctest.Test(t, func(t *testing.T) {
		a := newAPI(t)
		before := a.want(200, "GET", configMaps, "").version()
		for range 2 {
			a.want(201, "POST", core, named("a", "involvedObject: {name: x}, message: old"))
		}
		event := `eventTime: "2000-01-01T00:00:00.000000Z", regarding: {name: z}, reportingController: c, reportingInstance: i, reason: R, type: Normal, note: new`
		a.want(422, "POST", current, named("b", event)).says("action: Required value")
		a.want(201, "POST", current, named("b", event+", action: A"))
		a.want(200, "GET", core, "").has("items.*.message", "old old new")
		a.want(200, "GET", current+"?fieldSelector=regarding.name%3Dx", "").has("items.*.note", "old old")
		a.want(200, "GET", configMaps, "").has("metadata.resourceVersion", before)
	})
}

func TestANamespaceTerminatesUntilItIsFinalized(t *testing.T) {
	a := newAPI(t)
	a.want(404, "POST", namespaces+"/team/configmaps", named("a", ""))
	a.want(201, "POST", namespaces, named("team", ""))
	a.want(200, "DELETE", namespaces+"/team", "").has("status.phase", "Terminating")
	a.want(403, "POST", namespaces+"/team/configmaps", named("a", "")).has("details.causes.0.reason", "NamespaceTerminating")
	a.want(200, "PUT", namespaces+"/team/finalize", named("team", "spec: {}"))
	a.want(404, "GET", namespaces+"/team", "")
}

func TestWhatIsNotModelledIsLoud(t *testing.T) {
	for what, ask := range map[string]func(api) answer{
		"pods/log":              func(a api) answer { return a.do("GET", pods+"/a/log", "") },
		"serviceaccounts/token": func(a api) answer { return a.do("POST", namespaces+"/default/serviceaccounts/a/token", "{}") },
		"writes to limitranges": func(a api) answer { return a.do("POST", namespaces+"/default/limitranges", named("a", "")) },
		"tokenreviews":          func(a api) answer { return a.do("POST", "/apis/authentication.k8s.io/v1/tokenreviews", "{}") },
		"autoscaling/v1":        func(a api) answer { return a.do("GET", "/apis/autoscaling/v1/horizontalpodautoscalers", "") },
		"/metrics":              func(a api) answer { return a.do("GET", "/metrics", "") },
		"ClusterRole view": func(a api) answer {
			a.want(201, "POST", bindings, named("a", "roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: u}]"))
			return a.with("Impersonate-User", "u").do("GET", pods, "")
		},
		"Pod Security": func(a api) answer {
			a.want(200, "MERGE", namespaces+"/default", "metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}")
			return a.do("POST", pods, named("a", "spec: "+podSpec))
		},
		"ResourceQuota": func(a api) answer {
			a.want(201, "POST", namespaces+"/default/resourcequotas", named("a", "spec: {hard: {pods: 1}}"))
			return a.do("MERGE", namespaces+"/default/resourcequotas/a/status", "status: {hard: {pods: 1}}")
		},
		"conversion webhook": func(a api) answer {
			a.withWidgets().want(200, "MERGE", definitions+"/widgets.example.com",
				"spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: b}}}}}")
			return a.do("GET", "/apis/example.com/v1beta1/widgets", "")
		},
	} {
		a := newAPI(t)
		ask(a).has("code", "501").says("--backend envtest")
		if told := *a.unmodelled; len(told) != 1 || !strings.Contains(told[0], what) {
			t.Errorf("the harness was told %q, want %q", told, what)
		}
	}
}
