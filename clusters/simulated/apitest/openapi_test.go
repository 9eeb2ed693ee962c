package apitest

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/cel/openapi/resolver"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/openapi"
	"k8s.io/client-go/rest"
	"k8s.io/kube-openapi/pkg/util/proto"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

var (
	deploymentKind = schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"}
	widgetKind     = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}
)

func (a api) discovery() *discovery.DiscoveryClient {
	return discovery.NewDiscoveryClientForConfigOrDie(&rest.Config{Host: "http://cluster", Transport: a.cluster.Transport(), QPS: -1})
}

func TestExpressionsCanBeTypedFromOpenAPI(t *testing.T) {
	types := resolver.ClientDiscoveryResolver{Discovery: newAPI(t).withWidgets().discovery()}
	at := func(kind schema.GroupVersionKind, path ...string) spec.Schema {
		found, err := types.ResolveSchema(kind)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range path {
			if name == "[]" {
				found = found.Items.Schema
			} else {
				found = new(found.Properties[name])
			}
		}
		return *found
	}
	containers := []string{"spec", "template", "spec", "containers"}
	for want, got := range map[string]spec.Schema{
		"integer int32":    at(deploymentKind, "spec", "replicas"),
		"string date-time": at(deploymentKind, "metadata", "creationTimestamp"),
		"array ":           at(deploymentKind, containers...),
		"string ":          at(widgetKind, "metadata", "name"),
		"number ":          at(widgetKind, "spec", "parts", "[]", "weight"),
		"string byte":      *at(schema.GroupVersionKind{Version: "v1", Kind: "Secret"}, "data").AdditionalProperties.Schema,
	} {
		if len(got.Type) != 1 || got.Type[0]+" "+got.Format != want {
			t.Errorf("got %v %s, want %s", got.Type, got.Format, want)
		}
	}
	if keys, _ := at(deploymentKind, containers...).Extensions.GetStringSlice("x-kubernetes-list-map-keys"); !slices.Equal(keys, []string{"name"}) {
		t.Errorf("containers are keyed by %q", keys)
	}
	if surge := at(deploymentKind, "spec", "strategy", "rollingUpdate", "maxSurge"); surge.Format != "int-or-string" || len(surge.OneOf) != 2 {
		t.Errorf("maxSurge is %+v", surge.SchemaProps)
	}
}

func TestEveryOpenAPIDocumentParses(t *testing.T) {
	client := newAPI(t).withWidgets().discovery()
	if _, err := openapi.NewTypeConverter(client.OpenAPIV3(), false); err != nil {
		t.Errorf("v3: %v", err)
	}
	paths, err := client.OpenAPIV3().Paths()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := paths["apis/example.com/v1"].Schema(openapi.ContentTypeOpenAPIV3PB); err != nil {
		t.Errorf("v3 as protobuf: %v", err)
	}
	document, err := client.OpenAPISchema()
	if err != nil {
		t.Fatal(err)
	}
	models, err := proto.NewOpenAPIData(document)
	if err != nil {
		t.Fatal(err)
	}
	parser, err := managedfields.NewGVKParser(models, false)
	if err != nil || parser.Type(deploymentKind) == nil || parser.Type(widgetKind) == nil {
		t.Errorf("v2 lacks a kind: %v", err)
	}
}
