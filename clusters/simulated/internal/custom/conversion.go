package custom

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/righting-harness/righting/clusters/simulated/internal/hook"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
)

const conversionTimeout = 30 * time.Second

// webhook is nil for a definition whose versions differ in name alone.
func (d *Definition) webhook() *v1.WebhookConversion {
	if d.spec.Conversion == nil || len(d.spec.Versions) < 2 {
		return nil
	}
	return d.spec.Conversion.Webhook
}

// Show implements resource.Converter.
func (v *version) Show(ctx context.Context, records []*store.Record) ([]*store.Record, error) {
	if v.definition.webhook() == nil {
		return records, nil
	}
	var places []int
	var trees []map[string]any
	for i, r := range records {
		if o := r.Body.(object); o.version.Version != v.Version {
			places, trees = append(places, i), append(trees, v.definition.versionOr(o.version).Tree(r))
		}
	}
	trees, err := v.convert(ctx, trees)
	if err != nil {
		return nil, err
	}
	records = slices.Clone(records)
	for i, at := range places {
		records[at] = records[at].At(records[at].Revision)
		records[at].Body = object{tree: trees[i], version: v}
	}
	return records, nil
}

// versionOr gives this definition's version of the same name, if it still has one.
func (d *Definition) versionOr(old *version) *version {
	if same := d.versions[old.Version]; same != nil {
		return same
	}
	return old
}

// Store implements resource.Converter.
func (v *version) Store(ctx context.Context, obj runtime.Object, before *store.Record) (*store.Record, error) {
	d := v.definition
	if d.webhook() == nil {
		return resource.Pack(v, obj)
	}
	if v != d.storage {
		trees, err := d.storage.convert(ctx, []map[string]any{obj.(*unstructured.Unstructured).Object})
		if err != nil {
			return nil, err
		}
		obj = &unstructured.Unstructured{Object: trees[0]}
	}
	r, err := resource.Pack(d.storage, obj)
	if err == nil && d.preferred != nil && d.preferred != d.storage {
		r.Body = d.withPreferred(ctx, r.Body.(object), before)
	}
	return r, err
}

// withPreferred adds the object in the version that steps speak of. Listeners run inside a write, and cannot wait
// for a webhook. The write itself does not depend on this.
func (d *Definition) withPreferred(ctx context.Context, o object, before *store.Record) object {
	if trees, err := d.preferred.convert(ctx, []map[string]any{o.tree}); err == nil {
		o.preferred = trees[0]
	} else if before != nil {
		if was := before.Body.(object); was.preferred != nil && reflect.DeepEqual(withMetadata(was.tree, nil), withMetadata(o.tree, nil)) {
			o.preferred = withMetadata(was.preferred, o.tree["metadata"])
		}
	}
	return o
}

func withMetadata(tree map[string]any, metadata any) map[string]any {
	tree = maps.Clone(tree)
	tree["metadata"] = metadata
	return tree
}

// Shows reports whether a listener can be given a record in a form without a call to a webhook.
func Shows(r *store.Record, form store.Form) bool {
	o, isCustom := r.Body.(object)
	if !isCustom || o.version.definition.webhook() == nil {
		return true
	}
	v := form.(*version)
	return o.version.Version == v.Version || o.preferred["apiVersion"] == v.GroupVersion().String()
}

// convert has the webhook turn objects into this version.
func (v *version) convert(ctx context.Context, trees []map[string]any) ([]map[string]any, error) {
	if len(trees) == 0 {
		return nil, nil
	}
	config := v.definition.webhook().ClientConfig
	target := admissionv1.WebhookClientConfig{URL: config.URL, Service: (*admissionv1.ServiceReference)(config.Service), CABundle: config.CABundle}
	if !hook.Reachable(ctx, target) {
		return nil, resource.Unmodelled(ctx, "reaching the conversion webhook of "+v.Table()+" through a Service")
	}
	converted, err := v.review(ctx, target, trees)
	if err != nil {
		return nil, fmt.Errorf("conversion webhook for %v failed: %w", (&unstructured.Unstructured{Object: trees[0]}).GroupVersionKind(), err)
	}
	return converted, nil
}

func (v *version) review(ctx context.Context, target admissionv1.WebhookClientConfig, trees []map[string]any) ([]map[string]any, error) {
	request := &v1.ConversionRequest{UID: store.From(ctx).DryRunUID("conversion", store.Key{}), DesiredAPIVersion: v.GroupVersion().String()}
	for _, tree := range trees {
		request.Objects = append(request.Objects, runtime.RawExtension{Raw: must(json.Marshal(tree))})
	}
	var answer v1.ConversionReview
	review, accepted := &v1.ConversionReview{Request: request}, v.definition.webhook().ConversionReviewVersions
	review.Kind = "ConversionReview" // its two versions have the same fields
	review.APIVersion = v1.GroupName + "/" + accepted[slices.IndexFunc(accepted, func(name string) bool { return name == "v1" || name == "v1beta1" })]
	if err := hook.Post(ctx, target, conversionTimeout, review, &answer); err != nil {
		return nil, err
	}
	switch response := answer.Response; {
	case response == nil:
		return nil, errors.New("no response provided")
	case review.APIVersion == v1.SchemeGroupVersion.String() && (response.UID != request.UID || answer.TypeMeta != review.TypeMeta):
		return nil, fmt.Errorf("expected a %s %s with response.uid=%q", review.APIVersion, review.Kind, request.UID)
	case response.Result.Status != "Success":
		return nil, errors.New(response.Result.Message)
	case len(response.ConvertedObjects) != len(trees):
		return nil, fmt.Errorf("it returned %d objects, expected %d", len(response.ConvertedObjects), len(trees))
	}
	converted := make([]map[string]any, len(trees))
	for i, raw := range answer.Response.ConvertedObjects {
		var err error
		if converted[i], err = v.accept(raw.Raw, &unstructured.Unstructured{Object: trees[i]}); err != nil {
			return nil, fmt.Errorf("it returned an invalid object at index %d: %w", i, err)
		}
	}
	return converted, nil
}

// accept checks a converted object. Of its metadata, a webhook can change only labels and annotations.
func (v *version) accept(data []byte, original *unstructured.Unstructured) (map[string]any, error) {
	var converted unstructured.Unstructured
	if err := converted.UnmarshalJSON(data); err != nil {
		return nil, err
	}
	if converted.GroupVersionKind() != v.GroupVersionKind {
		return nil, fmt.Errorf("expected %v, received %v", v.GroupVersionKind, converted.GroupVersionKind())
	}
	if converted.GetName() != original.GetName() || converted.GetNamespace() != original.GetNamespace() || converted.GetUID() != original.GetUID() {
		return nil, errors.New("must have the same name, namespace and UID")
	}
	labels, annotations := converted.GetLabels(), converted.GetAnnotations()
	converted.Object["metadata"] = clone(original.Object["metadata"])
	converted.SetLabels(labels)
	converted.SetAnnotations(annotations)
	v.prune(converted.Object)
	return converted.Object, nil
}
