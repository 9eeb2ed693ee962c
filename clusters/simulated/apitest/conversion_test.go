package apitest

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/righting-harness/righting/sim/backend"
)

const (
	oldLamps = "/apis/example.com/v1alpha1/namespaces/default/lamps"
	newLamps = "/apis/example.com/v1/namespaces/default/lamps"
	// Lamps are stored in the version that is not preferred.
	lampDefinition = `{metadata: {name: lamps.example.com}, spec: {group: example.com, scope: Namespaced, names: {plural: lamps, kind: Lamp},
		conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: b, path: /convert}}}},
		versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {color: {type: string}}}}},
		{name: v1, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {colour: {type: string}}}}}]}}`
)

// speller converts between color and colour, and tries to change a finalizer too.
type speller struct{ down bool }

func (s *speller) RoundTrip(req *http.Request) (*http.Response, error) {
	var review v1.ConversionReview
	if err := json.NewDecoder(req.Body).Decode(&review); err != nil || s.down {
		return nil, errors.Join(err, errors.New("connection refused"))
	}
	review.Response = &v1.ConversionResponse{UID: review.Request.UID}
	review.Response.Result.Status = "Success"
	for _, raw := range review.Request.Objects {
		var lamp unstructured.Unstructured
		if err := lamp.UnmarshalJSON(raw.Raw); err != nil {
			return nil, err
		}
		lamp.Object["color"], lamp.Object["colour"] = lamp.Object["colour"], lamp.Object["color"]
		lamp.SetAPIVersion(review.Request.DesiredAPIVersion)
		lamp.SetFinalizers([]string{"example.com/smuggled"})
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Object: &lamp})
	}
	recorder := httptest.NewRecorder()
	err := json.NewEncoder(recorder).Encode(review)
	return recorder.Result(), err
}

func TestAConversionWebhookServesTheOtherVersions(t *testing.T) {
	converter := &speller{}
	a := newAPIWith(t, backend.Spec{Webhooks: converter})
	a.want(201, "POST", definitions, lampDefinition)
	kinds, err := a.cluster.Kinds(t.Context())
	preferred, _ := kinds.Resolve("Lamp")
	var seen []any
	if err := errors.Join(err, a.cluster.Subscribe(t.Context(), preferred, func(c backend.Change) { seen = append(seen, c.Object.Object["colour"]) })); err != nil {
		t.Fatal(err)
	}
	changes := a.watch(t.Context(), newLamps+"?watch=true")

	a.want(201, "POST", newLamps, named("a", "apiVersion: example.com/v1, kind: Lamp, colour: red")).has("colour", "red").has("metadata.finalizers", "")
	changes.next("ADDED", "a").has("object.colour", "red")
	a.want(200, "GET", oldLamps+"/a", "").has("color", "red").has("colour", "")
	blue := named("a", "apiVersion: example.com/v1alpha1, kind: Lamp, color: blue")
	a.want(409, "APPLY", oldLamps+"/a?fieldManager=m", blue).says(".colour")
	a.want(200, "APPLY", oldLamps+"/a?fieldManager=m&force=true", blue)
	changes.next("MODIFIED", "a").has("object.colour", "blue")
	a.want(200, "GET", newLamps, "").has("items.*.colour", "blue")

	converter.down = true
	a.want(500, "GET", newLamps+"/a", "").says("conversion webhook for example.com/v1alpha1, Kind=Lamp failed")
	a.want(500, "MERGE", newLamps+"/a", "colour: green")
	a.want(200, "MERGE", oldLamps+"/a", "metadata: {labels: {a: b}}")
	changes.next("ERROR", "")
	if want := []any{"red", "blue", "blue"}; !slices.Equal(seen, want) || len(*a.unmodelled) > 0 {
		t.Errorf("a subscriber saw %q, want %q; unmodelled: %q", seen, want, *a.unmodelled)
	}
	a.want(200, "MERGE", oldLamps+"/a", "color: green")
	if told := strings.Join(*a.unmodelled, ""); !strings.Contains(told, "no conversion webhook gave it") {
		t.Errorf("a change that a subscriber cannot be shown was told as %q", told)
	}
}
