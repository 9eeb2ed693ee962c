//go:build envtest

package fidelity

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// limitedUser may read everything, create ConfigMaps, Widgets, Roles and their bindings, and patch any status.
const limitedUser = "system:serviceaccount:default:limited"

// serveWebhooks refuses objects with the label hook=refuse, and marks the others with what it was asked.
func serveWebhooks(t *testing.T) *httptest.Server {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			t.Error(err)
			return
		}
		asked := review.Request
		var object metav1.PartialObjectMetadata
		_ = json.Unmarshal(asked.Object.Raw, &object) // a deletion has none
		review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: asked.UID, Allowed: true}
		switch {
		case r.URL.Path == "/validate" && object.Labels["hook"] == "refuse":
			review.Response.Allowed, review.Response.Result = false, &metav1.Status{Code: http.StatusForbidden, Message: "refused"}
		case r.URL.Path == "/mutate":
			metav1.SetMetaDataAnnotation(&object.ObjectMeta, "hook", fmt.Sprint(asked.Operation, " ", asked.Kind.Version, " ", *asked.DryRun))
			review.Response.PatchType = new(admissionv1.PatchTypeJSONPatch)
			review.Response.Patch = encode([]tree{{"op": "add", "path": "/metadata/annotations", "value": object.Annotations}})
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(encode(review))
	}))
	t.Cleanup(server.Close)
	return server
}

const admission = "/apis/admissionregistration.k8s.io/v1/"

func webhook(label, url string, authority []byte) tree {
	return parse(`{metadata: {name: hook}, webhooks: [{name: hook.example.com, sideEffects: None, admissionReviewVersions: [v1], timeoutSeconds: 30,
  clientConfig: {url: "%s", caBundle: "%s"}, objectSelector: {matchExpressions: [{key: %s, operator: Exists}]},
  rules: [{operations: [CREATE, UPDATE], apiGroups: ["", apps, batch, example.com], apiVersions: [v1], resources: ["*"]}]}]}`,
		url, base64.StdEncoding.EncodeToString(authority), label)
}

// define installs the custom kinds and the limited user's rights.
func define(t *testing.T, server http.RoundTripper) {
	const rbac, definitions = "/apis/rbac.authorization.k8s.io/v1/", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	post(definitions, parse("%s", must(os.ReadFile("../apitest/testdata/widgets.yaml")))).succeed(t, server)
	post(definitions, parse("%s", must(os.ReadFile("testdata/gadgets.yaml")))).succeed(t, server)
	post(rbac+"clusterroles", parse(`{metadata: {name: limited}, rules: [{verbs: [get, list], apiGroups: ["*"], resources: ["*"]},
  {verbs: [create], apiGroups: ["*"], resources: [configmaps, widgets, roles, rolebindings]},
  {verbs: [patch], apiGroups: ["*"], resources: ["*/status"]}]}`)).succeed(t, server)
	post(rbac+"clusterrolebindings", parse(`{metadata: {name: limited}, roleRef: {kind: ClusterRole, name: limited},
  subjects: [{kind: ServiceAccount, namespace: default, name: limited}]}`)).succeed(t, server)
}

// populate installs what all rounds share, and returns once it has taken effect.
func populate(t *testing.T, server http.RoundTripper, hooks *httptest.Server) {
	define(t, server)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: hooks.Certificate().Raw})
	post(admission+"mutatingwebhookconfigurations", webhook("hook", hooks.URL+"/mutate", authority)).succeed(t, server)
	post(admission+"validatingwebhookconfigurations", webhook("hook", hooks.URL+"/validate", authority)).succeed(t, server)
	try := func(hook string) answer {
		r := post("/apis/example.com/v1/namespaces/default/widgets?dryRun=All", parse(`{apiVersion: example.com/v1, kind: Widget, metadata: {name: a, labels: {hook: %s}}}`, hook))
		r.user = limitedUser
		return r.send(t, server)
	}
	if err := wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return textAt(try("mark").Body, "metadata", "annotations", "hook") != "" && try("refuse").Code == http.StatusForbidden &&
			get("/apis/example.com/v1/gadgets").send(t, server).Code == http.StatusOK &&
			slices.ContainsFunc(treesAt(get("/apis/example.com/v1").send(t, server).Body, "resources"), func(r tree) bool { return r["name"] == "gadgets" }), nil
	}); err != nil {
		t.Fatalf("%v: %v", err, try("mark"))
	}
}

// discover returns each resource that a server lists, by group version and name.
func discover(t *testing.T, server http.RoundTripper) tree {
	paths := []string{"/api/v1"}
	for _, group := range treesAt(get("/apis").succeed(t, server), "groups") {
		for _, version := range treesAt(group, "versions") {
			paths = append(paths, "/apis/"+textAt(version, "groupVersion"))
		}
	}
	found := tree{}
	for _, path := range paths {
		for _, r := range treesAt(get(path).succeed(t, server), "resources") {
			if r["singularName"] != "" { // not a subresource
				found[path+"/"+textAt(r, "name")] = fmt.Sprint(r["kind"], r["namespaced"], r["shortNames"], r["categories"])
			}
		}
	}
	return found
}
