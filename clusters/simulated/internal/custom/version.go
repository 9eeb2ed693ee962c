package custom

import (
	"context"
	"strings"
	"sync"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource/tableconvertor"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/managedfields"
	kubeversion "k8s.io/apimachinery/pkg/version"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/sim/backend"
)

// version is one version of a definition. It is also that version's store.Form.
type version struct {
	*resource.Resource
	definition   *Definition
	spec         *v1.CustomResourceDefinitionVersion
	subresources v1.CustomResourceSubresources
	registries   func() (*registries, error)
}

type registries struct {
	customresource.CustomResourceStorage
	main  resource.Registry
	table rest.TableConvertor
}

func newVersion(d *Definition, spec *v1.CustomResourceDefinitionVersion) *version {
	names, gvk := d.spec.Names, schema.GroupVersionKind{Group: d.spec.Group, Version: spec.Name, Kind: d.spec.Names.Kind}
	v := &version{definition: d, spec: spec, subresources: ptr.Deref(spec.Subresources, v1.CustomResourceSubresources{})}
	v.Resource = &resource.Resource{
		Kind:     backend.Kind{GroupVersionKind: gvk, Plural: names.Plural, ShortNames: names.ShortNames, Namespaced: d.spec.Scope == v1.NamespaceScoped, Watchable: true},
		Singular: names.Singular, ListKind: names.ListKind, Categories: names.Categories, Form: v, Custom: true,
	}
	var selectable []string
	for _, field := range spec.SelectableFields {
		selectable = append(selectable, strings.TrimPrefix(field.JSONPath, "."))
	}
	v.Fields = resource.Fields(selectable...)
	if spec.Deprecated {
		v.Warning = ptr.Deref(spec.DeprecationWarning, d.deprecation(gvk))
	}
	v.Entangled, v.AddModels = d.webhook() != nil, v.addModels
	v.registries = sync.OnceValues(v.newRegistries)
	v.add("", gvk, resource.AllVerbs)
	if v.subresources.Status != nil {
		v.add("status", gvk, resource.ChangeVerbs)
	}
	if v.subresources.Scale != nil {
		v.add("scale", resource.ScaleKind, resource.ChangeVerbs)
	}
	return v
}

// deprecation names the best later version, if there is one.
func (d *Definition) deprecation(old schema.GroupVersionKind) string {
	best := old
	for _, v := range d.spec.Versions {
		if v.Served && !v.Deprecated && kubeversion.CompareKubeAwareVersionStrings(v.Name, best.Version) > 0 {
			best.Version = v.Name
		}
	}
	text := old.GroupVersion().String() + " " + old.Kind + " is deprecated"
	if best != old {
		text += "; use " + best.GroupVersion().String() + " " + best.Kind
	}
	return text
}

func (v *version) add(subresource string, gvk schema.GroupVersionKind, verbs []string) {
	bind := func(ctx context.Context) (*resource.Handler, error) { return v.open(ctx, subresource, gvk) }
	open := sync.OnceValues(func() (*resource.Handler, error) {
		handler, err := bind(context.Background())
		if err == nil && v.definition.webhook() != nil {
			handler.Bind = bind
		}
		return handler, err
	})
	v.Endpoints = append(v.Endpoints, resource.Endpoint{Subresource: subresource, Kind: gvk, Verbs: verbs, Open: open})
}

func (v *version) newRegistries() (*registries, error) {
	s, err := v.definition.schemas()
	if err != nil {
		return nil, err
	}
	whole, _, err := validation.NewSchemaValidator(s.props[v.Version])
	if err != nil {
		return nil, err
	}
	var ofStatus validation.SchemaValidator
	if props, declared := s.props[v.Version].Properties["status"]; declared {
		if ofStatus, _, err = validation.NewSchemaValidator(&props); err != nil {
			return nil, err
		}
	}
	strategy := customresource.NewStrategy(crdserverscheme.NewUnstructuredObjectTyper(), v.Namespaced, v.GroupVersionKind, whole, ofStatus, s.structural[v.Version],
		(*apiextensions.CustomResourceSubresourceStatus)(v.subresources.Status), (*apiextensions.CustomResourceSubresourceScale)(v.subresources.Scale), nil)
	columns := v.spec.AdditionalPrinterColumns
	if len(columns) == 0 {
		columns = []v1.CustomResourceColumnDefinition{{Name: "Age", Type: "date", JSONPath: ".metadata.creationTimestamp"}}
	}
	table := columnsOf(columns)
	storage, err := customresource.NewStorage(v.Resource.Resource().GroupResource(), schema.GroupResource{Group: v.Group, Resource: v.Singular},
		v.GroupVersionKind, v.GroupVersion().WithKind(v.ListKind), strategy, resource.Options(v, unstructured.UnstructuredJSONScheme), nil, table, v.definition.replicasPaths())
	if err != nil {
		return nil, err
	}
	return &registries{storage, resource.NewRegistry(storage.CustomResource.Store, v), table}, nil
}

func (d *Definition) replicasPaths() managedfields.ResourcePathMappings {
	paths := managedfields.ResourcePathMappings{}
	for _, v := range d.versions {
		var path fieldpath.Path
		if scale := v.subresources.Scale; scale != nil {
			for name := range strings.SplitSeq(strings.TrimPrefix(scale.SpecReplicasPath, "."), ".") {
				path = append(path, fieldpath.PathElement{FieldName: &name})
			}
		}
		paths[v.GroupVersion().String()] = path
	}
	return paths
}

var scaleCodecs = sync.OnceValue(func() serializer.CodecFactory {
	s := runtime.NewScheme()
	s.AddKnownTypes(resource.ScaleKind.GroupVersion(), &autoscalingv1.Scale{})
	metav1.AddToGroupVersion(s, resource.ScaleKind.GroupVersion())
	return serializer.NewCodecFactory(s)
})

func (v *version) open(ctx context.Context, subresource string, gvk schema.GroupVersionKind) (*resource.Handler, error) {
	r, err := v.registries()
	if err != nil {
		return nil, err
	}
	s, objects := must(v.definition.schemas()), objects{v, ctx}
	scope := v.Scope(gvk, subresource)
	scope.Serializer, scope.Creater, scope.Defaulter, scope.Typer = newCodecs(objects), objects, objects, objects
	scope.Convertor, scope.UnsafeConvertor, scope.TableConvertor = objects, objects, r.table
	handler, ignored := &resource.Handler{Scope: scope, Storage: r.main}, r.CustomResource.GetResetFields()
	switch subresource {
	case "status":
		handler.Storage, ignored = r.Status, map[fieldpath.APIVersion]*fieldpath.Set{}
		for _, each := range v.definition.versions {
			if each.subresources.Status != nil {
				ignored[fieldpath.APIVersion(each.GroupVersion().String())] = r.Status.GetResetFields()[fieldpath.APIVersion(v.GroupVersion().String())]
			}
		}
	case "scale":
		handler.Storage, ignored, scope.Serializer, scope.HubGroupVersion = r.Scale, nil, scaleCodecs(), gvk.GroupVersion()
	}
	scope.FieldManager, err = managedfields.NewDefaultCRDFieldManager(s.converter, objects, objects, objects, gvk, gvk.GroupVersion(), subresource, fieldpath.NewExcludeFilterSetMap(ignored))
	return handler, err
}

// columnsOf builds its convertor for each use, because a JSONPath cannot be evaluated by two requests at once.
type columnsOf []v1.CustomResourceColumnDefinition

func (c columnsOf) ConvertToTable(ctx context.Context, obj, options runtime.Object) (*metav1.Table, error) {
	convertor, _ := tableconvertor.New(c) // after a bad column it still prints the others, as on the real server
	return convertor.ConvertToTable(ctx, obj, options)
}
