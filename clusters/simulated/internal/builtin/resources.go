package builtin

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	"github.com/righting-harness/righting/sim/backend"
)

// Resources returns every built-in resource but CustomResourceDefinition. Each builds its handlers on first use.
var Resources = sync.OnceValue(func() []*resource.Resource {
	var all []*resource.Resource
	for _, group := range groups {
		version, err := schema.ParseGroupVersion(group.version)
		utilruntime.Must(err)
		for i := range group.kinds {
			all = append(all, describe(version, &group.kinds[i]))
		}
	}
	return all
})

// simpleKinds are those that the basic rules know well enough, and that a cluster's own parts write in every run.
var simpleKinds = []string{"ConfigMap", "Event", "Lease", "Namespace", "Node", "ServiceAccount", "StorageClass"}

// served is a built-in resource under construction.
type served struct {
	*resource.Resource
	kind     *kind
	registry func() resource.Registry
}

func describe(version schema.GroupVersion, k *kind) *resource.Resource {
	s := served{kind: k, Resource: &resource.Resource{
		Kind: backend.Kind{
			GroupVersionKind: version.WithKind(k.name), Plural: k.plural, ShortNames: strings.Fields(k.short),
			Namespaced: !k.is(clusterScoped), Watchable: !k.is(unstored),
		},
		Singular: strings.ToLower(k.name), ListKind: k.name + "List", Fields: k.fields, Entangled: k.is(entangled),
	}}
	s.AddModels = s.addModels
	if k.is(inAll) {
		s.Categories = []string{"all"}
	} else if s.Group == "admissionregistration.k8s.io" || s.Group == "apiregistration.k8s.io" {
		s.Categories = []string{"api-extensions"}
	}
	if k.is(unstored) {
		s.addUnstored()
		return s.Resource
	}
	table := s.Resource.Resource().GroupResource().String()
	if k.name == "Event" {
		table = store.Events
	}
	s.Form = &form{kind: s.GroupVersionKind, table: table}
	if k.is(converted) && rules.Upstream == nil {
		s.Unmodelled, s.Watchable = k.plural+" in version "+version.String()+" "+rules.Cure, false
	}
	if k.is(readOnly) || (k.is(upstreamOnly) && rules.Upstream == nil) {
		if s.ReadOnly = "writes to " + table; !k.is(readOnly) {
			s.ReadOnly += " " + rules.Cure
		}
		s.Endpoints = []resource.Endpoint{{Kind: s.GroupVersionKind, Verbs: resource.AllVerbs}}
		return s.Resource
	}
	s.PartlyChecked = rules.Upstream == nil && !slices.Contains(simpleKinds, k.name)
	s.registry = sync.OnceValue(s.newRegistry)
	s.addEndpoints()
	return s.Resource
}

func (s served) newRegistry() resource.Registry {
	chosen := s.strategy("")
	kept := &registry.Store{
		NewFunc:                   func() runtime.Object { return newObject(s.GroupVersionKind) },
		NewListFunc:               func() runtime.Object { return newObject(s.GroupVersion().WithKind(s.ListKind)) },
		DefaultQualifiedResource:  schema.GroupResource{Group: s.Group, Resource: s.Plural},
		SingularQualifiedResource: schema.GroupResource{Group: s.Group, Resource: s.Singular},
		CreateStrategy:            chosen,
		UpdateStrategy:            chosen,
		DeleteStrategy:            chosen,
		ReturnDeletedObject:       s.kind.is(returnsDeleted),
		TableConvertor:            rest.NewDefaultTableConvertor(schema.GroupResource{}),
	}
	switch s.kind.name {
	case "Pod":
		kept.DeleteStrategy = gracefulPod{chosen}
	case "Namespace":
		kept.ShouldDeleteDuringUpdate = namespaceIsFinalized
	case "Service":
		kept.Decorator = hideTrafficPolicy
	}
	options := resource.Options(s.Form, codecs().LegacyCodec(s.GroupVersion()))
	utilruntime.Must(kept.CompleteWithOptions(&generic.StoreOptions{RESTOptions: options}))
	return resource.NewRegistry(kept, s.Form)
}

func (s served) addEndpoints() {
	s.add("", s.GroupVersionKind, resource.AllVerbs, s.mainStorage)
	switch s.kind.name {
	case "Namespace":
		s.addNamespaceEndpoints()
	case "Pod":
		s.addPodActions()
	case "ServiceAccount":
		s.addAction("token", tokenRequestKind, requestToken)
	case "CertificateSigningRequest":
		s.addPart("approval", resource.ChangeVerbs)
	}
	if s.kind.is(hasScale) {
		s.add("scale", resource.ScaleKind, resource.ChangeVerbs, func() resource.Storage { return scale{s.registry().Store, s.GroupVersion()} })
	}
	if s.kind.is(hasStatus) {
		s.addPart("status", resource.ChangeVerbs)
	}
	for _, name := range s.kind.unmodelled {
		s.Endpoints = append(s.Endpoints, resource.Endpoint{Subresource: name, Kind: s.GroupVersionKind, Verbs: []string{"create", "get"}})
	}
}

func (s served) mainStorage() resource.Storage {
	switch s.kind.name {
	case "Namespace":
		return namespaces{s.registry()}
	case "Event":
		return events{s.registry()}
	case "Job":
		return jobs{s.registry()}
	}
	return s.registry()
}

// addPart adds a subresource through which a part of the object is changed.
func (s served) addPart(subresource string, verbs []string) {
	s.add(subresource, s.GroupVersionKind, verbs, func() resource.Storage { return s.under(subresource) })
}

// under returns the same objects under the strategy of a subresource.
func (s served) under(subresource string) resource.Subresource {
	copied := *s.registry().Store
	copied.UpdateStrategy, copied.Decorator = s.strategy(subresource), nil
	return resource.Subresource{Store: &copied}
}

func (s served) add(subresource string, gvk schema.GroupVersionKind, verbs []string, storage func() resource.Storage) {
	open := func() (*resource.Handler, error) {
		scope := s.Scope(gvk, subresource)
		scope.Serializer, scope.Creater, scope.Defaulter, scope.Typer = codecs(), scheme(), scheme(), scheme()
		scope.Convertor, scope.UnsafeConvertor = scheme(), runtime.UnsafeObjectConvertor(scheme())
		var filter map[fieldpath.APIVersion]fieldpath.Filter
		if gvk == s.GroupVersionKind && s.Form != nil {
			filter = s.strategy(subresource).ResetFields()
		}
		converter, err := s.converterFor(gvk, verbs)
		if err != nil {
			return nil, err
		}
		scope.FieldManager, err = managedfields.NewDefaultFieldManager(converter, scope.UnsafeConvertor, scheme(), scheme(), gvk, gvk.GroupVersion(), subresource, filter)
		return &resource.Handler{Scope: scope, Storage: storage()}, err
	}
	s.Endpoints = append(s.Endpoints, resource.Endpoint{Subresource: subresource, Kind: gvk, Verbs: verbs, Open: sync.OnceValues(open)})
}

// converterFor allows for client-go having no schema of what is never stored, nor of APIService.
func (s served) converterFor(gvk schema.GroupVersionKind, verbs []string) (managedfields.TypeConverter, error) {
	switch {
	case gvk == resource.ScaleKind:
		return managedfields.NewTypeConverter(resource.ScaleModels(), false)
	case gvk.Kind == "APIService":
		models := map[string]*spec.Schema{}
		s.addModels(models, false)
		converter, err := managedfields.NewTypeConverter(models, false)
		return resource.Ordered{TypeConverter: converter}, err
	case slices.Equal(verbs, resource.CreateVerb):
		return managedfields.NewDeducedTypeConverter(), nil
	}
	return typeConverter(), nil
}
