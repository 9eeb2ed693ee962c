package custom

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/install"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresourcedefinition"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/managedfields"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	"github.com/righting-harness/righting/sim/backend"
)

// Table is the table of CustomResourceDefinitions.
const Table = "customresourcedefinitions.apiextensions.k8s.io"

var crdKind = v1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

var scheme = sync.OnceValue(func() *runtime.Scheme {
	s := runtime.NewScheme()
	install.Install(s)
	metav1.AddToGroupVersion(s, metav1.Unversioned)
	return s
})

// crd is a CustomResourceDefinition at rest. Its spec, which can be a megabyte, is shared with its like.
type crd struct {
	*Definition
	head   *v1.CustomResourceDefinition // all but the spec
	packed []byte                       // the head
}

func newCRD(d *Definition, head *v1.CustomResourceDefinition) *crd {
	c := &crd{Definition: d, head: &v1.CustomResourceDefinition{}, packed: must(head.Marshal())}
	utilruntime.Must(c.head.Unmarshal(c.packed))
	return c
}

func (c *crd) Equal(other store.Body) bool {
	return c.Digest == other.(*crd).Digest && bytes.Equal(c.packed, other.(*crd).packed)
}

func (c *crd) Exceeds(size int) bool { return len(c.packed)+len(c.json()) > size }

type crdForm struct{}

func (crdForm) Table() string { return Table }

func (crdForm) Pack(obj runtime.Object) (store.Body, error) {
	var public v1.CustomResourceDefinition
	if err := scheme().Convert(obj, &public, nil); err != nil {
		return nil, err
	}
	d, err := define(&public.Spec)
	if err != nil {
		return nil, err
	}
	public.Spec = v1.CustomResourceDefinitionSpec{}
	return newCRD(d, &public), nil
}

func (crdForm) Unpack(r *store.Record, into runtime.Object) {
	c := r.Body.(*crd)
	public := c.head.DeepCopy()
	public.ResourceVersion, public.Spec = r.Version(), *c.spec.DeepCopy()
	utilruntime.Must(scheme().Convert(public, into.(*apiextensions.CustomResourceDefinition), nil))
}

// specless is how a CustomResourceDefinition is rendered before its spec is put in.
type specless struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta                 `json:"metadata"`
	Status          v1.CustomResourceDefinitionStatus `json:"status"`
}

func withoutSpec(r *store.Record) *specless {
	head := r.Body.(*crd).head
	s := &specless{Metadata: head.ObjectMeta, Status: head.Status}
	s.SetGroupVersionKind(crdKind)
	s.Metadata.ResourceVersion = r.Version()
	return s
}

func (crdForm) JSON(r *store.Record) []byte {
	head := must(json.Marshal(withoutSpec(r)))
	return slices.Concat(head[:len(head)-1], []byte(`,"spec":`), r.Body.(*crd).json(), []byte("}"))
}

func (crdForm) Tree(r *store.Record) map[string]any {
	tree := must(runtime.DefaultUnstructuredConverter.ToUnstructured(withoutSpec(r)))
	tree["spec"] = r.Body.(*crd).tree()
	return tree
}

// Definitions returns the resource of CustomResourceDefinitions.
var Definitions = sync.OnceValue(func() *resource.Resource {
	r := &resource.Resource{
		Kind:     backend.Kind{GroupVersionKind: crdKind, Plural: "customresourcedefinitions", ShortNames: []string{"crd", "crds"}, Watchable: true},
		Singular: "customresourcedefinition", ListKind: crdKind.Kind + "List", Categories: []string{"api-extensions"}, Form: crdForm{},
		AddModels: func(to map[string]*spec.Schema, _ bool) {
			maps.Copy(to, resource.Models(v1.CustomResourceDefinition{}.OpenAPIModelName(), crdKind))
		},
	}
	registry := sync.OnceValue(func() *customresourcedefinition.REST {
		codec := serializer.NewCodecFactory(scheme()).LegacyCodec(v1.SchemeGroupVersion)
		return must(customresourcedefinition.NewREST(scheme(), resource.Options(r.Form, codec)))
	})
	r.Endpoints = []resource.Endpoint{
		{Kind: crdKind, Verbs: resource.AllVerbs, Open: sync.OnceValues(func() (*resource.Handler, error) {
			resource.NewRegistry(registry().Store, r.Form) // for its UIDs; a definition's name is never generated
			return crdHandler(r, "", registry())
		})},
		{Subresource: "status", Kind: crdKind, Verbs: resource.ChangeVerbs, Open: sync.OnceValues(func() (*resource.Handler, error) {
			if _, err := r.Endpoints[0].Open(); err != nil {
				return nil, err
			}
			return crdHandler(r, "status", customresourcedefinition.NewStatusREST(scheme(), registry()))
		})},
	}
	return r
})

func crdHandler(r *resource.Resource, subresource string, storage interface {
	resource.Storage
	rest.ResetFieldsStrategy
}) (*resource.Handler, error) {
	converter, err := crdTypeConverter()
	if err != nil {
		return nil, err
	}
	scope := r.Scope(crdKind, subresource)
	scope.HubGroupVersion = apiextensions.SchemeGroupVersion
	scope.Serializer, scope.Creater, scope.Defaulter, scope.Typer = serializer.NewCodecFactory(scheme()), scheme(), scheme(), scheme()
	scope.Convertor, scope.UnsafeConvertor = scheme(), runtime.UnsafeObjectConvertor(scheme())
	scope.FieldManager, err = managedfields.NewDefaultFieldManager(converter, scope.UnsafeConvertor, scheme(), scheme(),
		crdKind, scope.HubGroupVersion, subresource, fieldpath.NewExcludeFilterSetMap(storage.GetResetFields()))
	return &resource.Handler{Scope: scope, Storage: storage}, err
}
