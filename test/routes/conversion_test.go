package routes

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/steps/vocab"
)

// convertLamps calls a field color in one version, and colour in the other.
func convertLamps(w http.ResponseWriter, r *http.Request) {
	var review v1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	review.Response = &v1.ConversionResponse{UID: review.Request.UID}
	review.Response.Result.Status = "Success"
	for _, raw := range review.Request.Objects {
		var lamp unstructured.Unstructured
		if err := lamp.UnmarshalJSON(raw.Raw); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		lamp.Object["color"], lamp.Object["colour"] = lamp.Object["colour"], lamp.Object["color"]
		lamp.SetAPIVersion(review.Request.DesiredAPIVersion)
		review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Object: &lamp})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review) // the caller reports a broken answer
}

// lighter watches Lamps in a version, and copies the field of that version to "lit".
func lighter(version, field string) vocab.Controller {
	empty := func() *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/" + version, "kind": "Lamp"}}
	}
	return vocab.Controller{Setup: func(mgr manager.Manager) error {
		mgr.GetWebhookServer().Register("/convert", http.HandlerFunc(convertLamps))
		return ctrl.NewControllerManagedBy(mgr).For(empty()).Complete(reconcile.Func(func(ctx context.Context, r reconcile.Request) (reconcile.Result, error) {
			lamp := empty()
			if err := mgr.GetCache().Get(ctx, r.NamespacedName, lamp); err != nil || lamp.Object["lit"] == lamp.Object[field] {
				return reconcile.Result{}, client.IgnoreNotFound(err)
			}
			lamp.Object["lit"] = lamp.Object[field]
			return reconcile.Result{}, mgr.GetClient().Update(ctx, lamp)
		}))
	}}
}

func TestAConversionWebhookIsReachedLikeAnyOther(t *testing.T) {
	const steps = `Given "lamps.yaml" is installed
		And the controller "lighter" is running
		When I apply:
		"""
		{apiVersion: example.com/v1, kind: Lamp, metadata: {name: a}, colour: red}
		"""
		Then within 1m Lamp "a" has lit "red"
		When "lighter" is killed for 1s
		And I set colour of Lamp "a" to blue
		Then within 1m Lamp "a" has lit "blue"
		And Lamp "a" has colour "blue"`
	for version, field := range map[string]string{"v1alpha1": "color", "v1": "colour"} {
		t.Run(version, func(t *testing.T) {
			r := newRunner(t, nil)
			r.Vocabulary.AddController("lighter", lighter(version, field))
			first := expect(t, r, steps, "")
			if r.Backend.Traits().VirtualTime && expect(t, r, steps, "").Result.TraceHash != first.Result.TraceHash {
				t.Error("it does not replay")
			}
		})
	}
}
