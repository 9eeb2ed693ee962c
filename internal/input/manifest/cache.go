package manifest

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/lru"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/shipped"
)

// rememberedManifests bounds the memory of a process that meets ever new manifests.
const rememberedManifests = 256

// A chaos search reads the same manifests thousands of times.
var (
	texts = lru.New(rememberedManifests) // textKey to []Object
	paths = lru.New(rememberedManifests) // path to loaded
)

type textKey struct {
	file string
	line int
	text string
}

func clone(objects []ref.Manifest) []ref.Manifest {
	copies := make([]ref.Manifest, len(objects))
	for i, object := range objects {
		copies[i] = ref.Manifest{Unstructured: object.DeepCopy(), File: object.File, Line: object.Line}
	}
	return copies
}

// cloneButSchemas shares the versions of each CRD, which are most of a large install.
func cloneButSchemas(objects []ref.Manifest) []ref.Manifest {
	light, versions := slices.Clone(objects), make([]any, len(objects))
	for i, object := range objects {
		if spec, _ := object.Object["spec"].(map[string]any); shipped.IsCRD(object) && spec["versions"] != nil {
			spec, light[i].Unstructured = maps.Clone(spec), &unstructured.Unstructured{Object: maps.Clone(object.Object)}
			versions[i], spec["versions"], light[i].Object["spec"] = spec["versions"], nil, spec
		}
	}
	copies := clone(light)
	for i, shared := range versions {
		if shared != nil {
			copies[i].Object["spec"].(map[string]any)["versions"] = shared
		}
	}
	return copies
}
