package apitest

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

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

func TestTheProtocolsOfAPortShareANodePort(t *testing.T) {
	newAPI(t).want(201, "POST", services, named("a", "spec: {type: NodePort, ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}, {name: c, port: 80}]}")).
		has("spec.ports.*.nodePort", "30000 30000 30001")
}

func TestAPodKeepsWhatAdmissionGaveIt(t *testing.T) {
	a := newAPI(t)
	pod := named("a", "spec: {serviceAccountName: default, automountServiceAccountToken: false, "+podSpec[1:])
	version := a.want(201, "POST", pods, pod).version()
	a.want(200, "PUT", pods+"/a", pod).has("metadata.resourceVersion", version).has("spec.tolerations.*.tolerationSeconds", "300 300")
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

func TestUpstreamServesBothVersionsOfAutoscalers(t *testing.T) { checkAutoscalers(newAPI(t)) }

func checkAutoscalers(a api) {
	const v1, v2 = "/apis/autoscaling/v1/namespaces/default/horizontalpodautoscalers", "/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers"
	a.want(201, "POST", v1, named("a", "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}, maxReplicas: 3, targetCPUUtilizationPercentage: 50}"))
	a.want(200, "GET", v2+"/a", "").has("spec.metrics.0.resource.target.averageUtilization", "50")
	more := named("a", "apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {maxReplicas: 5}")
	a.want(409, "APPLY", v2+"/a?fieldManager=m", more).says("autoscaling/v1")
	a.want(200, "APPLY", v2+"/a?fieldManager=m&force=true", more)
	a.want(200, "GET", v1, "").has("items.*.spec.maxReplicas", "5").has("items.*.spec.targetCPUUtilizationPercentage", "50")
}

// An empty object finds a kind that has no strategy, type or schema.
func TestUpstreamJudgesEveryKind(t *testing.T) {
	a := newAPI(t)
	kinds, err := a.cluster.Kinds(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range kinds {
		got := a.do("POST", kind.Path("default", ""), named("a", ""))
		if got.code == 500 || strings.Contains(got.at("message"), "panic") {
			t.Errorf("%s: %v", kind, got.tree)
		}
		if got.code == 201 && kind.Watchable {
			a.want(200, "APPLY", kind.Path("default", "a")+"?fieldManager=m", named("a", "apiVersion: "+kind.GroupVersion().String()+", kind: "+kind.Kind))
		}
	}
}

func TestAGetMindsItsResourceVersion(t *testing.T) { checkGets(newAPI(t)) }

func checkGets(a api) {
	version := a.want(201, "POST", configMaps, named("a", "")).version()
	for asked, code := range map[string]int{"0": 200, "1": 200, version: 200, version + "0": 504, "new": 500} {
		a.want(code, "GET", configMaps+"/a?resourceVersion="+asked, "")
	}
}

func TestAnObjectOverEtcdsLimitIsRefused(t *testing.T) {
	a := newAPI(t).withWidgets()
	sized := func(name string, size int) string {
		return `{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "` + name + `"}, "spec": {"tier": "` + strings.Repeat("x", size) + `"}}`
	}
	a.want(201, "POST", widgets, sized("a", 1_500_000))
	a.want(500, "POST", widgets, sized("b", 1_700_000)).says("request is too large")
	checkSizeLimit(a)
}

func checkSizeLimit(a api) {
	a.want(500, "POST", pods, `{"metadata": {"name": "huge"}, "spec": {"containers": [{"name": "c", "image": "i", "args": ["`+strings.Repeat("x", 1_700_000)+`"]}]}}`).says("request is too large")
}

func TestOldAndRareFieldSelectors(t *testing.T) { checkSelectors(newAPI(t)) }

func checkSelectors(a api) {
	a.want(201, "POST", pods, named("placed", "spec: {nodeName: node-1, "+podSpec[1:]))
	a.want(200, "GET", pods+"?fieldSelector=spec.host%3Dnode-1", "").has("items.*.metadata.name", "placed")
	a.want(200, "GET", pods+"?fieldSelector=status.podIPs%3D10.0.0.1", "").has("items.*.metadata.name", "")
	a.want(200, "GET", "/apis/certificates.k8s.io/v1/certificatesigningrequests?fieldSelector=spec.signerName%3Da", "")
}

func TestAWatchEndsAtItsTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, start := newAPI(t), time.Now()
		changes := a.watch(t.Context(), configMaps+"?watch=true&timeoutSeconds=30")
		a.want(201, "POST", configMaps, named("a", ""))
		changes.next("ADDED", "a")
		if _, err := changes.read(); !errors.Is(err, io.EOF) || time.Since(start) != 30*time.Second {
			t.Errorf("it ended with %v after %v", err, time.Since(start))
		}
	})
}
