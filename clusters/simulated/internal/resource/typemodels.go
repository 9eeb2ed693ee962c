package resource

import (
	"reflect"
	"strings"

	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
)

// TypeModels derives OpenAPI models from Go types. Kubernetes' generated ones would add megabytes to every program, for
// little more than which fields are required.
type TypeModels struct {
	// Merging says how lists and maps are merged, for the types that it has.
	Merging *smd.Schema
	// All collects the models by name.
	All map[string]*spec.Schema
}

// What a type may say of itself.
type (
	documented interface{ SwaggerDoc() map[string]string }
	scalar     interface {
		OpenAPISchemaType() []string
		OpenAPISchemaFormat() string
	}
	union interface{ OpenAPIV3OneOfTypes() []string }
)

// Add adds the model of a struct and those that it refers to, and returns its name.
func (m TypeModels) Add(t reflect.Type) string {
	zero := reflect.New(t).Interface()
	name := util.GetCanonicalTypeName(zero)
	if m.All[name] != nil {
		return name
	}
	if _, isGenerated := generated()[name]; isGenerated {
		addGenerated(m.All, name)
		return name
	}
	model := &spec.Schema{}
	m.All[name] = model
	if own, isScalar := zero.(scalar); isScalar {
		model.Type, model.Format = own.OpenAPISchemaType(), own.OpenAPISchemaFormat()
		if either, isUnion := zero.(union); isUnion {
			model.AddExtension(common.ExtensionV2Schema, *model)
			model.Type, model.OneOf = nil, common.GenerateOpenAPIV3OneOfSchema(either.OpenAPIV3OneOfTypes())
		}
		return name
	}
	merging, _ := m.Merging.FindNamedType(name)
	model.Type, model.Description = []string{"object"}, docsOf(t)[""]
	m.addFields(model, t, merging.Map)
	addMerging(model, merging.Atom)
	return name
}

func docsOf(t reflect.Type) map[string]string {
	if own, has := reflect.New(t).Interface().(documented); has {
		return own.SwaggerDoc()
	}
	return nil
}

func (m TypeModels) addFields(model *spec.Schema, t reflect.Type, merging *smd.Map) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			m.addFields(model, field.Type, merging)
		}
		if name == "" || name == "-" {
			continue
		}
		property := m.of(field.Type)
		property.Description = docsOf(t)[name]
		if strategy := field.Tag.Get("patchStrategy"); strategy != "" {
			property.AddExtension("x-kubernetes-patch-strategy", strategy)
		}
		if key := field.Tag.Get("patchMergeKey"); key != "" {
			property.AddExtension("x-kubernetes-patch-merge-key", key)
		}
		if merging != nil {
			known, _ := merging.FindField(name)
			property.Default = known.Default
			if _, isObject := known.Default.(map[any]any); isObject { // always an empty one, in a form that JSON lacks
				property.Default = struct{}{}
			}
			addMerging(property, known.Type.Inlined)
		}
		model.SetProperty(name, *property)
	}
}

func addMerging(model *spec.Schema, how smd.Atom) {
	switch {
	case how.Map != nil && how.Map.ElementRelationship == smd.Atomic:
		model.AddExtension("x-kubernetes-map-type", "atomic")
	case how.List == nil:
	case how.List.ElementRelationship != smd.Associative:
		model.AddExtension("x-kubernetes-list-type", "atomic")
	case len(how.Keys) == 0:
		model.AddExtension("x-kubernetes-list-type", "set")
	default:
		var keys []any
		for _, key := range how.Keys {
			keys = append(keys, key)
		}
		model.AddExtension("x-kubernetes-list-type", "map")
		model.AddExtension("x-kubernetes-list-map-keys", keys)
	}
}

func (m TypeModels) of(t reflect.Type) *spec.Schema {
	switch t.Kind() {
	case reflect.Pointer:
		return m.of(t.Elem())
	case reflect.Struct:
		return &spec.Schema{SchemaProps: spec.SchemaProps{Ref: Reference(m.Add(t))}}
	case reflect.Map:
		return spec.MapProperty(m.of(t.Elem()))
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return spec.StrFmtProperty("byte")
		}
		return spec.ArrayProperty(m.of(t.Elem()))
	}
	return new(spec.Schema).Typed(common.OpenAPITypeFormat(t.Kind().String()))
}
