package manifest

import (
	"k8s.io/utils/lru"

	"github.com/righting-harness/righting/sim/ref"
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
