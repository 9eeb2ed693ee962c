package apitest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/sim/backend"
)

const (
	mutatingHooks   = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"
	validatingHooks = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
)

// hooks does what a call's path says, and notes the call.
type hooks struct{ calls []string }

func (h *hooks) RoundTrip(req *http.Request) (*http.Response, error) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(req.Body).Decode(&review); err != nil {
		return nil, err
	}
	h.calls = append(h.calls, fmt.Sprint(req.URL.Host, req.URL.Path, " ", review.Request.Operation, " ", review.Request.Kind.Version))
	review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
	switch req.URL.Path {
	case "/paint":
		review.Response.PatchType, review.Response.Patch = new(admissionv1.PatchTypeJSONPatch), []byte(`[{"op": "add", "path": "/spec/colour", "value": "green"}]`)
	case "/refuse":
		review.Response.Allowed, review.Response.Result = false, &metav1.Status{Code: http.StatusForbidden, Message: "not today"}
	case "/down":
		return nil, errors.New("connection refused")
	case "/hang":
		<-req.Context().Done()
		return nil, req.Context().Err()
	}
	recorder := httptest.NewRecorder()
	err := json.NewEncoder(recorder).Encode(review)
	return recorder.Result(), err
}

func hook(path, rest string) string {
	return named(path, `webhooks: [{name: hook.example.com, sideEffects: None, admissionReviewVersions: [v1],
		clientConfig: {service: {namespace: system, name: hooks, path: /`+path+`}},
		rules: [{operations: ["*"], apiGroups: [example.com], apiVersions: [v1beta1], resources: [widgets]}], `+rest+`}]`)
}

func TestWebhooksMutateAndThenValidate(t *testing.T) {
	h := &hooks{}
	a := newAPIWith(t, backend.Spec{Webhooks: h}).withWidgets()
	a.want(201, "POST", mutatingHooks, hook("paint", `matchConditions: [{name: made, expression: "request.operation == 'CREATE'"}]`))
	a.want(201, "POST", validatingHooks, hook("refuse", "objectSelector: {matchLabels: {bad: x}}"))
	a.want(201, "POST", widgets, widget("a", "{}")).has("spec.colour", "green").has("apiVersion", "example.com/v1")
	a.want(200, "MERGE", widgets+"/a", "{spec: {colour: red}}").has("spec.colour", "red")
	a.want(403, "MERGE", widgets+"/a", "{metadata: {labels: {bad: x}}}").says(`admission webhook "hook.example.com" denied the request: not today`)
	a.want(201, "POST", configMaps, named("a, labels: {bad: x}", ""))
	if want := []string{"hooks.system.svc:443/paint CREATE v1beta1", "hooks.system.svc:443/refuse UPDATE v1beta1"}; !slices.Equal(h.calls, want) {
		t.Errorf("the calls were %q, want %q", h.calls, want)
	}
}

func TestAWebhookThatFailsFollowsItsPolicy(t *testing.T) {
	for path, takes := range map[string]time.Duration{"down": 0, "hang": 10 * time.Second} {
		for policy, code := range map[string]int{"Fail": 500, "Ignore": 201} {
			synctest.Test(t, func(t *testing.T) {
				a, start := newAPIWith(t, backend.Spec{Webhooks: &hooks{}}).withWidgets(), time.Now()
				a.want(201, "POST", validatingHooks, hook(path, "failurePolicy: "+policy))
				a.want(code, "POST", widgets, widget("a", "{}"))
				if took := time.Since(start); took != takes {
					t.Errorf("/%s took %v of virtual time, want %v", path, took, takes)
				}
			})
		}
	}
}
