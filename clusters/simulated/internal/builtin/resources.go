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
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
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
			Namespaced: !k.is(clusterScoped), Watchable: !k.is(unstored | notModelled),
		},
		Singular: strings.ToLower(k.name), ListKind: k.name + "List", Fields: k.fields, Entangled: k.is(entangled),
	}}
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
	if k.is(notModelled) {
		s.Unmodelled = k.plural + " in version " + version.String()
	}
	if k.is(readOnly | notModelled) {
		s.Endpoints = []resource.Endpoint{{Kind: s.GroupVersionKind, Verbs: resource.AllVerbs}}
		return s.Resource
	}
	s.registry = sync.OnceValue(s.newRegistry)
	s.addEndpoints()
	return s.Resource
}

func (s served) newRegistry() resource.Registry {
	rules := s.strategy()
	kept := &registry.Store{
		NewFunc:                   func() runtime.Object { return newObject(s.GroupVersionKind) },
		NewListFunc:               func() runtime.Object { return newObject(s.GroupVersion().WithKind(s.ListKind)) },
		DefaultQualifiedResource:  schema.GroupResource{Group: s.Group, Resource: s.Plural},
		SingularQualifiedResource: schema.GroupResource{Group: s.Group, Resource: s.Singular},
		CreateStrategy:            rules,
		UpdateStrategy:            rules,
		DeleteStrategy:            rules,
		ReturnDeletedObject:       s.kind.is(returnsDeleted),
		TableConvertor:            rest.NewDefaultTableConvertor(schema.GroupResource{}),
	}
	switch s.kind.name {
	case "Pod":
		kept.DeleteStrategy = gracefulPod{rules}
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
	var ignored []string
	if s.kind.is(hasStatus) {
		ignored = []string{"status"}
	}
	s.add("", s.GroupVersionKind, resource.AllVerbs, ignored, s.mainStorage)
	switch s.kind.name {
	case "Namespace":
		s.addNamespaceEndpoints()
	case "Pod":
		s.addPodActions()
	}
	if s.kind.is(hasScale) {
		s.add("scale", resource.ScaleKind, resource.ChangeVerbs, nil, func() resource.Storage { return scale{s.registry().Store, s.GroupVersion()} })
	}
	if s.kind.is(hasStatus) {
		s.add("status", s.GroupVersionKind, resource.ChangeVerbs, s.kind.ignoredByStatus(), func() resource.Storage {
			return s.under(statusStrategy{s.strategy()})
		})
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
	}
	return s.registry()
}

// under returns the same objects under another strategy.
func (s served) under(rules rest.RESTUpdateStrategy) resource.Subresource {
	copied := *s.registry().Store
	copied.UpdateStrategy, copied.Decorator = rules, nil
	return resource.Subresource{Store: &copied}
}

// add adds an endpoint. ignored are the dotted paths that it cannot change, and so never gives to a field manager.
func (s served) add(subresource string, gvk schema.GroupVersionKind, verbs, ignored []string, storage func() resource.Storage) {
	open := func() (*resource.Handler, error) {
		scope := s.Scope(gvk, subresource)
		scope.Serializer, scope.Creater, scope.Defaulter, scope.Typer = codecs(), scheme(), scheme(), scheme()
		scope.Convertor, scope.UnsafeConvertor = scheme(), runtime.UnsafeObjectConvertor(scheme())
		reset := fieldpath.NewSet()
		for _, path := range ignored {
			var elements fieldpath.Path
			for name := range strings.SplitSeq(path, ".") {
				elements = append(elements, fieldpath.PathElement{FieldName: &name})
			}
			reset.Insert(elements)
		}
		filter := map[fieldpath.APIVersion]fieldpath.Filter{fieldpath.APIVersion(gvk.GroupVersion().String()): fieldpath.NewExcludeSetFilter(reset)}
		converter, err := converterFor(gvk, verbs)
		if err != nil {
			return nil, err
		}
		scope.FieldManager, err = managedfields.NewDefaultFieldManager(converter, scope.UnsafeConvertor, scheme(), scheme(), gvk, gvk.GroupVersion(), subresource, filter)
		return &resource.Handler{Scope: scope, Storage: storage()}, err
	}
	s.Endpoints = append(s.Endpoints, resource.Endpoint{Subresource: subresource, Kind: gvk, Verbs: verbs, Open: sync.OnceValues(open)})
}

// converterFor allows for client-go having no schema of what is never stored.
func converterFor(gvk schema.GroupVersionKind, verbs []string) (managedfields.TypeConverter, error) {
	switch {
	case gvk == resource.ScaleKind:
		return managedfields.NewTypeConverter(resource.ScaleModels(), false)
	case slices.Equal(verbs, resource.CreateVerb):
		return managedfields.NewDeducedTypeConverter(), nil
	}
	return typeConverter(), nil
}
