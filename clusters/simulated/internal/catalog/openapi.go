package catalog

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"

	"k8s.io/kube-openapi/pkg/builder3/util"
	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/handler"
	"k8s.io/kube-openapi/pkg/handler3"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
)

const (
	openAPIRoot = "/openapi/v3"
	swaggerPath = "/openapi/v2"
)

var openAPIInfo = &spec.Info{InfoProps: spec.InfoProps{Title: "Kubernetes", Version: modelledVersion.GitVersion}}

func (c *Catalog) openAPIIndex() handler3.OpenAPIV3Discovery {
	index := handler3.OpenAPIV3Discovery{Paths: map[string]handler3.OpenAPIV3DiscoveryGroupVersion{}}
	for _, g := range c.groups() {
		for _, v := range g.versions {
			index.Paths[strings.TrimPrefix(v.path(), "/")] = handler3.OpenAPIV3DiscoveryGroupVersion{ServerRelativeURL: openAPIRoot + v.path()}
		}
	}
	return index
}

func modelsOf(resources []*resource.Resource, v2 bool) map[string]*spec.Schema {
	all := map[string]*spec.Schema{}
	for _, r := range resources {
		if r.AddModels != nil {
			r.AddModels(all, v2)
		}
	}
	for name, model := range all {
		if simpler, has := model.Extensions[common.ExtensionV2Schema].(spec.Schema); has && v2 {
			all[name] = &simpler
		} else if has {
			richer := *model
			richer.Extensions = maps.Clone(model.Extensions)
			delete(richer.Extensions, common.ExtensionV2Schema)
			all[name] = &richer
		}
	}
	return all
}

func kindOf(r *resource.Resource) spec.VendorExtensible {
	return spec.VendorExtensible{Extensions: spec.Extensions{
		"x-kubernetes-group-version-kind": map[string]string{"group": r.Group, "version": r.Version, "kind": r.Kind.Kind},
	}}
}

// openAPI has every schema, and of the operations only a patch. That says that each kind takes fieldValidation, upon
// which kubectl leaves validation to the server and computes patches from its own types.
func (v *groupVersion) openAPI() *spec3.OpenAPI {
	paths, models := map[string]*spec3.Path{}, modelsOf(v.resources, false)
	for _, r := range v.resources {
		patch := &spec3.Operation{VendorExtensible: kindOf(r), OperationProps: spec3.OperationProps{
			Parameters:  []*spec3.Parameter{{ParameterProps: spec3.ParameterProps{Name: "fieldValidation", In: "query", Schema: spec.StringProperty()}}},
			RequestBody: &spec3.RequestBody{RequestBodyProps: spec3.RequestBodyProps{Content: map[string]*spec3.MediaType{"application/merge-patch+json": {}}}},
			Responses: &spec3.Responses{ResponsesProps: spec3.ResponsesProps{
				StatusCodeResponses: map[int]*spec3.Response{200: {ResponseProps: spec3.ResponseProps{Description: "OK"}}},
			}},
		}}
		paths[r.Path("{namespace}", "{name}")] = &spec3.Path{PathProps: spec3.PathProps{Patch: patch}}
	}
	for name, model := range models {
		models[name] = util.WrapRefs(model)
	}
	return &spec3.OpenAPI{Version: "3.0.0", Info: openAPIInfo, Paths: &spec3.Paths{Paths: paths}, Components: &spec3.Components{Schemas: models}}
}

// swagger is the same for all groups at once, in OpenAPI 2.
func (c *Catalog) swagger() json.RawMessage {
	document := spec.SwaggerProps{Swagger: "2.0", Info: openAPIInfo, Paths: &spec.Paths{Paths: map[string]spec.PathItem{}}, Definitions: spec.Definitions{}}
	for name, model := range modelsOf(c.resources, true) {
		document.Definitions[name] = *model
	}
	for _, r := range c.resources {
		patch := &spec.Operation{VendorExtensible: kindOf(r), OperationProps: spec.OperationProps{Responses: &spec.Responses{
			ResponsesProps: spec.ResponsesProps{StatusCodeResponses: map[int]spec.Response{200: {ResponseProps: spec.ResponseProps{Description: "OK"}}}},
		}}}
		for _, name := range []string{"dryRun", "fieldValidation"} {
			patch.Parameters = append(patch.Parameters, spec.Parameter{ParamProps: spec.ParamProps{Name: name, In: "query"}, SimpleSchema: spec.SimpleSchema{Type: "string"}})
		}
		document.Paths.Paths[r.Path("{namespace}", "{name}")] = spec.PathItem{PathItemProps: spec.PathItemProps{Patch: patch}}
	}
	return bytes.ReplaceAll(encode(&spec.Swagger{SwaggerProps: document}), []byte(`"$ref":"#/components/schemas/`), []byte(`"$ref":"#/definitions/`))
}

// inProtobuf converts an OpenAPI document.
func inProtobuf(path string, document []byte) (Document, error) {
	version, convert := "v3", handler3.ToV3ProtoBinary
	if path == swaggerPath {
		version, convert = "v2", handler.ToProtoBinary
	}
	body, err := convert(document)
	return Document{ContentType: "application/com.github.proto-openapi.spec." + version + ".v1.0+protobuf", Body: body}, err
}
