package catalog

import (
	"encoding/json"
	"runtime"
	"strings"

	discoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/version"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/sim/backend"
)

const (
	plainType      = "application/json"
	aggregatedType = plainType + ";g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
)

// modelledVersion is the release whose behaviour the server copies.
var modelledVersion = version.Info{Major: "1", Minor: backend.KubernetesMinor, GitVersion: backend.KubernetesVersion + "+righting", Platform: runtime.GOOS + "/" + runtime.GOARCH}

// Document is an answer that depends on the catalog alone.
type Document struct {
	ContentType string
	Body        []byte
}

// Document returns what is served at a path that names no resource, or false.
func (c *Catalog) Document(path, accept string) (Document, bool) {
	type request struct {
		path                 string
		aggregated, protobuf bool
	}
	path = strings.TrimSuffix(path, "/")
	key := request{path, (path == "/api" || path == "/apis") && strings.Contains(accept, aggregatedType),
		(path == swaggerPath || strings.HasPrefix(path, openAPIRoot+"/")) && strings.HasPrefix(accept, "application/com.github.proto-openapi")}
	if known, found := c.documents.Load(key); found {
		return known.(Document), true
	}
	document, content := Document{ContentType: plainType}, c.content(path)
	if key.aggregated {
		document.ContentType, content = aggregatedType, c.aggregated(path == "/api")
	}
	if content == nil {
		return Document{}, false
	}
	if document.Body = encode(content); key.protobuf {
		var err error
		document, err = inProtobuf(path, document.Body)
		utilruntime.Must(err)
	}
	c.documents.Store(key, document)
	return document, true
}

func encode(content any) []byte {
	data, err := json.Marshal(content)
	utilruntime.Must(err)
	return data
}

func typeOf(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }

func (c *Catalog) content(path string) any {
	switch path {
	case "/version":
		return modelledVersion
	case "/api":
		return metav1.APIVersions{TypeMeta: typeOf("APIVersions"), Versions: []string{"v1"}, ServerAddressByClientCIDRs: []metav1.ServerAddressByClientCIDR{}}
	case "/apis":
		list := metav1.APIGroupList{TypeMeta: typeOf("APIGroupList")}
		for _, g := range c.groups()[1:] {
			list.Groups = append(list.Groups, g.legacy())
		}
		return list
	case swaggerPath:
		return c.swagger()
	case openAPIRoot:
		return c.openAPIIndex()
	}
	for _, g := range c.groups() {
		if path == "/apis/"+g.name {
			found := g.legacy()
			found.TypeMeta = typeOf("APIGroup")
			return found
		}
		for _, v := range g.versions {
			switch path {
			case v.path():
				return v.legacy()
			case openAPIRoot + v.path():
				return v.openAPI()
			}
		}
	}
	return nil
}

func (g *group) legacy() metav1.APIGroup {
	found := metav1.APIGroup{Name: g.name}
	for _, v := range g.versions {
		found.Versions = append(found.Versions, metav1.GroupVersionForDiscovery{GroupVersion: v.String(), Version: v.Version})
	}
	found.PreferredVersion = found.Versions[0]
	return found
}

func (v *groupVersion) legacy() metav1.APIResourceList {
	list := metav1.APIResourceList{TypeMeta: typeOf("APIResourceList"), GroupVersion: v.String()}
	for _, r := range v.resources {
		for _, e := range r.Endpoints {
			entry := metav1.APIResource{Name: r.Plural + "/" + e.Subresource, Namespaced: r.Namespaced, Kind: e.Kind.Kind, Verbs: e.Verbs}
			if e.Subresource == "" {
				entry.Name, entry.SingularName, entry.ShortNames, entry.Categories = r.Plural, r.Singular, r.ShortNames, r.Categories
			}
			if e.Kind.GroupVersion() != v.GroupVersion {
				entry.Group, entry.Version = e.Kind.Group, e.Kind.Version
			}
			list.APIResources = append(list.APIResources, entry)
		}
	}
	return list
}

// aggregated lists the core group, or all the others.
func (c *Catalog) aggregated(core bool) discoveryv2.APIGroupDiscoveryList {
	list := discoveryv2.APIGroupDiscoveryList{TypeMeta: metav1.TypeMeta{APIVersion: discoveryv2.SchemeGroupVersion.String(), Kind: "APIGroupDiscoveryList"}}
	for _, g := range c.groups() {
		if core != (g.name == "") {
			continue
		}
		item := discoveryv2.APIGroupDiscovery{ObjectMeta: metav1.ObjectMeta{Name: g.name}}
		for _, v := range g.versions {
			entry := discoveryv2.APIVersionDiscovery{Version: v.Version, Freshness: discoveryv2.DiscoveryFreshnessCurrent}
			for _, r := range v.resources {
				entry.Resources = append(entry.Resources, aggregatedResource(r))
			}
			item.Versions = append(item.Versions, entry)
		}
		list.Items = append(list.Items, item)
	}
	return list
}

func aggregatedResource(r *resource.Resource) discoveryv2.APIResourceDiscovery {
	entry := discoveryv2.APIResourceDiscovery{
		Resource: r.Plural, SingularResource: r.Singular, ShortNames: r.ShortNames, Categories: r.Categories,
		ResponseKind: new(metav1.GroupVersionKind(r.GroupVersionKind)), Scope: discoveryv2.ScopeCluster, Verbs: r.Endpoints[0].Verbs,
	}
	if r.Namespaced {
		entry.Scope = discoveryv2.ScopeNamespace
	}
	for _, e := range r.Endpoints[1:] {
		entry.Subresources = append(entry.Subresources,
			discoveryv2.APISubresourceDiscovery{Subresource: e.Subresource, ResponseKind: new(metav1.GroupVersionKind(e.Kind)), Verbs: e.Verbs})
	}
	return entry
}
