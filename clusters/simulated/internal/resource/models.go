package resource

import (
	"maps"
	"sync"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	"k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// ScaleKind is the kind of every scale subresource.
var ScaleKind = autoscalingv1.SchemeGroupVersion.WithKind("Scale")

// OfKind marks a model as that of a kind.
func OfKind(model spec.Schema, gvk schema.GroupVersionKind) *spec.Schema {
	model.Extensions = maps.Clone(model.Extensions)
	model.AddExtension("x-kubernetes-group-version-kind", []any{map[string]any{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind}})
	return &model
}

// Reference points to a model by name.
func Reference(name string) spec.Ref { return spec.MustCreateRef("#/components/schemas/" + name) }

var generated = sync.OnceValue(func() map[string]common.OpenAPIDefinition { return openapi.GetOpenAPIDefinitions(Reference) })

// Models returns a generated model, marked with its kind, and those that it refers to.
func Models(root string, gvk schema.GroupVersionKind) map[string]*spec.Schema {
	all := map[string]*spec.Schema{}
	addGenerated(all, root)
	all[root] = OfKind(*all[root], gvk)
	return all
}

func addGenerated(all map[string]*spec.Schema, root string) {
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		if definition := generated()[queue[0]]; all[queue[0]] == nil {
			all[queue[0]] = &definition.Schema
			queue = append(queue, definition.Dependencies...)
		}
	}
}

// ScaleModels are Scale and, through it, ObjectMeta.
var ScaleModels = sync.OnceValue(func() map[string]*spec.Schema { return Models(autoscalingv1.Scale{}.OpenAPIModelName(), ScaleKind) })
