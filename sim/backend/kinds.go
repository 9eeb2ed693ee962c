package backend

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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
	// Storage marks the version in which a CRD stores its objects. Discovery does not tell, so only KindsOf sets it.
	Storage bool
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

// KindsOf returns the versions that a CustomResourceDefinition serves, in its order. It copies no schema, since one
// may be a megabyte, and takes a field of the wrong type for an absent one.
func KindsOf(crd *unstructured.Unstructured) Kinds {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(crd.Object, path...)
		return value
	}
	shortNames, _, _ := unstructured.NestedStringSlice(crd.Object, "spec", "names", "shortNames")
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	versions, _ := field.([]any)
	var kinds Kinds
	for _, version := range versions {
		if fields, _ := version.(map[string]any); fields["served"] == true {
			name, _ := fields["name"].(string)
			kinds = append(kinds, Kind{
				GroupVersionKind: schema.GroupVersionKind{Group: text("spec", "group"), Version: name, Kind: text("spec", "names", "kind")},
				Plural:           text("spec", "names", "plural"),
				ShortNames:       shortNames,
				Namespaced:       text("spec", "scope") == "Namespaced",
				Watchable:        true,
				Storage:          fields["storage"] == true,
				Schema:           SchemaOf(fields),
			})
		}
	}
	return kinds
}

// Established reports whether the API server has begun to serve the kinds of a CustomResourceDefinition.
func Established(crd *unstructured.Unstructured) bool {
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "status", "conditions")
	conditions, _ := field.([]any)
	return slices.ContainsFunc(conditions, func(condition any) bool {
		fields, _ := condition.(map[string]any)
		return fields["type"] == "Established" && fields["status"] == "True"
	})
}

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
