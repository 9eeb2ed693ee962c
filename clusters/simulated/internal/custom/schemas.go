package custom

import (
	"maps"
	"reflect"
	"sync"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	openapiv2 "k8s.io/apiextensions-apiserver/pkg/controller/openapi/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// schemas are a definition's schemas, by version, in the shapes that the libraries want.
type schemas struct {
	props      map[string]*apiextensions.JSONSchemaProps
	structural map[string]*structural.Structural
	converter  managedfields.TypeConverter
}

func (d *Definition) compileSchemas() (*schemas, error) {
	s := &schemas{props: map[string]*apiextensions.JSONSchemaProps{}, structural: map[string]*structural.Structural{}}
	all := maps.Clone(resource.ScaleModels())
	for name, v := range d.versions {
		props := &apiextensions.JSONSchemaProps{}
		if err := v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(v.spec.Schema.OpenAPIV3Schema, props, nil); err != nil {
			return nil, err
		}
		shape, err := structural.NewStructural(props)
		if err != nil {
			return nil, err
		}
		shape = shape.DeepCopy()
		if err := defaulting.PruneDefaults(shape); err != nil {
			return nil, err
		}
		s.props[name], s.structural[name] = props, shape
		model := shape.ToKubeOpenAPI()
		addObjectFields(model, true)
		all[d.Table()+"."+name] = resource.OfKind(*model, v.GroupVersionKind)
	}
	converter, err := managedfields.NewTypeConverter(all, false)
	s.converter = resource.Ordered{TypeConverter: converter}
	return s, err
}

// addModels names the version's model as the real server does, after its group in reverse.
func (v *version) addModels(to map[string]*spec.Schema, v2 bool) {
	shape := v.shape()
	if v2 {
		shape = openapiv2.ToStructuralOpenAPIV2(shape)
	}
	model := shape.ToKubeOpenAPI()
	if v2 && v.shape().XPreserveUnknownFields { // or clients would refuse the unknown fields
		model = new(spec.Schema).Typed("object", "")
	} else {
		addObjectFields(model, true)
	}
	resource.TypeModels{All: to}.Add(reflect.TypeFor[metav1.ObjectMeta]())
	to[util.ToRESTFriendlyName(v.GroupVersion().String()+"/"+v.Kind.Kind)] = resource.OfKind(*model, v.GroupVersionKind)
}

// addObjectFields declares apiVersion, kind and metadata at the root and in each embedded resource.
func addObjectFields(model *spec.Schema, root bool) {
	for name, property := range model.Properties {
		addObjectFields(&property, false)
		model.Properties[name] = property
	}
	if model.Items != nil && model.Items.Schema != nil {
		addObjectFields(model.Items.Schema, false)
	}
	if model.AdditionalProperties != nil && model.AdditionalProperties.Schema != nil {
		addObjectFields(model.AdditionalProperties.Schema, false)
	}
	if embedded, _ := model.Extensions.GetBool("x-kubernetes-embedded-resource"); root || embedded {
		model.SetProperty("apiVersion", *spec.StringProperty())
		model.SetProperty("kind", *spec.StringProperty())
		model.SetProperty("metadata", spec.Schema{SchemaProps: spec.SchemaProps{Ref: resource.Reference(metav1.ObjectMeta{}.OpenAPIModelName())}})
	}
}

var crdTypeConverter = sync.OnceValues(func() (managedfields.TypeConverter, error) {
	converter, err := managedfields.NewTypeConverter(resource.Models(v1.CustomResourceDefinition{}.OpenAPIModelName(), crdKind), false)
	return resource.Ordered{TypeConverter: converter}, err
})
