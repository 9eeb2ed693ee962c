package backend

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is one version of one resource that a cluster serves.
type Kind struct {
	schema.GroupVersionKind
	Plural     string
	ShortNames []string
	Namespaced bool
	// Watchable is false for kinds that are never stored, such as TokenReview.
	Watchable bool
	// Schema is the openAPIV3Schema of a custom kind, and nil for any other. It is shared and must not be changed.
	Schema map[string]any
}

// SchemaOf returns the openAPIV3Schema of an item of a CRD's spec.versions, or nil.
func SchemaOf(version any) map[string]any {
	fields, _ := version.(map[string]any)
	validation, _ := fields["schema"].(map[string]any)
	openAPI, _ := validation["openAPIV3Schema"].(map[string]any)
	return openAPI
}

// Resource returns the kind's group, version and plural.
func (k Kind) Resource() schema.GroupVersionResource { return k.GroupVersion().WithResource(k.Plural) }

// Path returns the URL path of an object, or with no name of its collection.
func (k Kind) Path(namespace, name string) string {
	path := "/apis/" + k.Group + "/" + k.Version
	if k.Group == "" {
		path = "/api/" + k.Version
	}
	if k.Namespaced && namespace != "" {
		path += "/namespaces/" + namespace
	}
	path += "/" + k.Plural
	if name != "" {
		path += "/" + name
	}
	return path
}

// Kinds is a cluster's kinds, the built-in ones first.
type Kinds []Kind

// Resolve finds a kind as kubectl does: by kind, plural or short name in any case, with an optional ".group".
func (all Kinds) Resolve(word string) (Kind, bool) {
	name, group, qualified := strings.Cut(strings.ToLower(word), ".")
	for _, byShortName := range []bool{false, true} {
		for _, k := range all {
			if qualified && group != k.Group && group != k.Version+"."+k.Group && !strings.HasPrefix(k.Group, group+".") {
				continue
			}
			if name == k.Plural || strings.EqualFold(name, k.Kind) || byShortName && slices.Contains(k.ShortNames, name) {
				return k, true
			}
		}
	}
	return Kind{}, false
}

// Find returns the kind with exactly this group, version and name.
func (all Kinds) Find(gvk schema.GroupVersionKind) (Kind, bool) {
	at := slices.IndexFunc(all, func(k Kind) bool { return k.GroupVersionKind == gvk })
	if at < 0 {
		return Kind{}, false
	}
	return all[at], true
}
