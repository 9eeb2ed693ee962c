package manifest

import "k8s.io/utils/lru"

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

func clone(objects []Object) []Object {
	copies := make([]Object, len(objects))
	for i, object := range objects {
		copies[i] = Object{object.DeepCopy(), object.File, object.Line}
	}
	return copies
}
