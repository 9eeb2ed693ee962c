// Package resource describes what the API server serves, and sets Kubernetes' generic registry on the store. A
// Resource holds no cluster's state, so a process builds each one once.
//
// It is internal to Righting: its exports are no promise.
package resource

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/handlers"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	"github.com/righting-harness/righting/sim/backend"
)

// The verbs of endpoints, as discovery lists them.
var (
	AllVerbs    = []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}
	ChangeVerbs = []string{"get", "patch", "update"}
	CreateVerb  = []string{"create"}
)

// Resource is one API version of one resource.
type Resource struct {
	backend.Kind
	Singular   string
	ListKind   string
	Categories []string
	// Form is nil for a resource that is never stored.
	Form store.Form
	// Fields are the field selectors beyond name and namespace.
	Fields map[string]Field
	// Endpoints starts with the resource itself.
	Endpoints []Endpoint
	// AddModels adds its OpenAPI schema, and those that it refers to. It is nil if there is none.
	AddModels func(to map[string]*spec.Schema, v2 bool)
	// Custom says that a CustomResourceDefinition defines it.
	Custom bool
	// Entangled says that the outcome of a write may depend on other objects, or on who asks.
	Entangled bool
	// ReadsTimes says that it may depend on more of the times in an object than their order.
	ReadsTimes bool
	// Warning goes with every answer.
	Warning string
	// PartlyChecked says that some objects which the real server refuses are accepted.
	PartlyChecked bool
	// ReadOnly, if set, is why no write can be answered.
	ReadOnly string
	// Unmodelled, if set, is why no request can be answered.
	Unmodelled string
}

// Endpoint is a resource or one of its subresources.
type Endpoint struct {
	Subresource string
	Kind        schema.GroupVersionKind
	Verbs       []string
	// Open builds the handler on first use. It is nil for an endpoint that is not modelled.
	Open func() (*Handler, error)
}

// Handler is what Kubernetes' request handlers need in order to serve an endpoint.
type Handler struct {
	Scope   *handlers.RequestScope
	Storage Storage
	// Bind, if set, gives the handler to use for one request.
	Bind func(context.Context) (*Handler, error)
}

// Converter is a form whose versions may take a call to a webhook to convert.
type Converter interface {
	// Show returns records that the form can render by itself.
	Show(ctx context.Context, records []*store.Record) ([]*store.Record, error)
	// Store is Pack. before is the record that the new one will replace, if any.
	Store(ctx context.Context, obj runtime.Object, before *store.Record) (*store.Record, error)
}

// Show returns records that a form can render.
func Show(ctx context.Context, form store.Form, records ...*store.Record) ([]*store.Record, error) {
	if converter, converts := form.(Converter); converts {
		return converter.Show(ctx, records)
	}
	return records, nil
}

// Storage implements those of the interfaces in package rest that its endpoint's verbs call for.
type Storage interface {
	New() runtime.Object
}

// Endpoint finds a subresource, or with "" the resource itself.
func (r *Resource) Endpoint(subresource string) (Endpoint, bool) {
	for _, e := range r.Endpoints {
		if e.Subresource == subresource {
			return e, true
		}
	}
	return Endpoint{}, false
}

// Action is the storage of a subresource that is only ever posted to, such as a pod's eviction.
type Action struct {
	Empty func() runtime.Object
	Do    func(ctx context.Context, name string, obj runtime.Object, options *metav1.CreateOptions) (runtime.Object, error)
}

// New implements Storage.
func (a Action) New() runtime.Object { return a.Empty() }

// PreserveRequestObjectMetaSystemFieldsOnSubresourceCreate keeps the UID, which a binding uses as a precondition.
func (Action) PreserveRequestObjectMetaSystemFieldsOnSubresourceCreate() bool { return true }

// Create implements rest.NamedCreater.
func (a Action) Create(ctx context.Context, name string, obj runtime.Object, admit rest.ValidateObjectFunc, options *metav1.CreateOptions) (runtime.Object, error) {
	if err := admit(ctx, obj.DeepCopyObject()); err != nil {
		return nil, err
	}
	return a.Do(ctx, name, obj, options)
}
