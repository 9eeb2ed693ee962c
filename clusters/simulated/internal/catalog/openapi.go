package catalog

import (
	"strings"

	"k8s.io/kube-openapi/pkg/handler3"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

const openAPIRoot = "/openapi/v3"

func (c *Catalog) openAPIIndex() handler3.OpenAPIV3Discovery {
	index := handler3.OpenAPIV3Discovery{Paths: map[string]handler3.OpenAPIV3DiscoveryGroupVersion{}}
	for _, g := range c.groups() {
		for _, v := range g.versions {
			index.Paths[strings.TrimPrefix(v.path(), "/")] = handler3.OpenAPIV3DiscoveryGroupVersion{ServerRelativeURL: openAPIRoot + v.path()}
		}
	}
	return index
}

// openAPI has no schemas. It says that each kind takes fieldValidation, upon which kubectl leaves validation to
// the server and computes patches from its own types.
func (v *groupVersion) openAPI() *spec3.OpenAPI {
	paths := map[string]*spec3.Path{}
	for _, r := range v.resources {
		patch := &spec3.Operation{OperationProps: spec3.OperationProps{
			Parameters:  []*spec3.Parameter{{ParameterProps: spec3.ParameterProps{Name: "fieldValidation", In: "query", Schema: spec.StringProperty()}}},
			RequestBody: &spec3.RequestBody{RequestBodyProps: spec3.RequestBodyProps{Content: map[string]*spec3.MediaType{"application/merge-patch+json": {}}}},
		}}
		patch.AddExtension("x-kubernetes-group-version-kind", map[string]string{"group": r.Group, "version": r.Version, "kind": r.Kind.Kind})
		paths[r.Path("{namespace}", "{name}")] = &spec3.Path{PathProps: spec3.PathProps{Patch: patch}}
	}
	return &spec3.OpenAPI{
		Version: "3.0.0",
		Info:    &spec.Info{InfoProps: spec.InfoProps{Title: "Kubernetes", Version: modelledVersion.GitVersion}},
		Paths:   &spec3.Paths{Paths: paths},
	}
}
