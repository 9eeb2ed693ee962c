package world

import (
	"maps"

	"k8s.io/utils/lru"

	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/shipped"
)

// encodedCRDs spares run after run the encoding of the same schemas.
var encodedCRDs = lru.New(256)

// encode returns a manifest as JSON, which must not be changed. The versions of a shipped CRD are shared and never
// change, so where they lie says what they are.
func encode(m ref.Manifest, isShipped bool) []byte {
	spec, _ := m.Object["spec"].(map[string]any)
	versions, _ := spec["versions"].([]any)
	if !isShipped || !shipped.IsCRD(m) || len(versions) == 0 {
		return []byte(predicate.Encode(m.Object))
	}
	rest, restOfSpec := maps.Clone(m.Object), maps.Clone(spec)
	rest["spec"], restOfSpec["versions"] = restOfSpec, len(versions)
	key := struct {
		versions *any
		rest     string
	}{&versions[0], predicate.Encode(rest)}
	if known, found := encodedCRDs.Get(key); found {
		return known.([]byte)
	}
	encoded := []byte(predicate.Encode(m.Object))
	encodedCRDs.Add(key, encoded)
	return encoded
}
