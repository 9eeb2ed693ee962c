package kindschema

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Of returns the schema of a kind. openAPI is its CRD's openAPIV3Schema, or nil. Of a kind that has neither that nor a
// Go type, only the metadata is known.
func Of(kind schema.GroupVersionKind, openAPI map[string]any) *Schema {
	if goType := builtinType(kind); openAPI == nil && goType != nil {
		return ofGoType(goType)
	}
	root := openAPIObject(openAPI, openAPI == nil || openAPI[preserveUnknown] == true, true)
	root.Custom = true
	return root
}

const preserveUnknown = "x-kubernetes-preserve-unknown-fields"

var openAPIScalars = map[string]Type{"string": Text, "integer": Integer, "number": Number, "boolean": Boolean}

func openAPIField(property map[string]any, required bool) Field {
	// None of these is ever left out for being zero, so one that is not there has no value.
	toldApart := required || property["nullable"] == true || property["default"] != nil || property["format"] == "date-time"
	return Field{Schema: ofOpenAPI(property, false), Declared: true, OmittedIsZero: !toldApart}
}

func ofOpenAPI(node map[string]any, open bool) *Schema {
	open = open || node[preserveUnknown] == true
	name, _ := node["type"].(string)
	switch others := node["additionalProperties"]; {
	case node["x-kubernetes-int-or-string"] == true:
		return &Schema{Type: QuantityOrText}
	case name == "string" && node["format"] == "byte":
		return &Schema{Type: Bytes}
	case openAPIScalars[name] != "":
		enum, _ := node["enum"].([]any)
		return &Schema{Type: openAPIScalars[name], Enum: enum}
	case name == "array":
		items, _ := node["items"].(map[string]any)
		return &Schema{Type: List, item: ofOpenAPI(items, open)}
	case name != "object":
		return nil
	case others != nil && others != false && node["properties"] == nil:
		values, _ := others.(map[string]any)
		return &Schema{Type: Map, item: ofOpenAPI(values, false)}
	default:
		return openAPIObject(node, open || others == true, node["x-kubernetes-embedded-resource"] == true)
	}
}

func openAPIObject(node map[string]any, open, isResource bool) *Schema {
	s := &Schema{Type: Object, open: open}
	s.properties, _ = node["properties"].(map[string]any)
	s.required, _ = node["required"].([]any)
	if isResource {
		s.fields = ofGoType(reflect.TypeFor[metav1.PartialObjectMetadata]()).fields
	}
	return s
}
