// Package custom serves CustomResourceDefinitions and the resources that they define, on the libraries of
// apiextensions-apiserver. What is derived from a definition's spec is built once in a process, however many clusters
// install it.
//
// It is internal to Righting: its exports are no promise.
package custom

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	kubeversion "k8s.io/apimachinery/pkg/version"
	"k8s.io/utils/lru"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	"github.com/righting-harness/righting/sim/backend"
)

// rememberedDefinitions bounds the memory of a process that meets ever new definitions.
const rememberedDefinitions = 512

// Definition is the spec of a CustomResourceDefinition, with all that follows from it.
type Definition struct {
	// Digest is the same for equal specs.
	Digest [sha256.Size]byte
	// Resources are the served versions.
	Resources []*resource.Resource

	spec     *v1.CustomResourceDefinitionSpec
	json     func() []byte
	tree     func() map[string]any
	versions map[string]*version
	storage  *version
	// preferred is the served version that discovery lists first, or nil.
	preferred *version
	schemas   func() (*schemas, error)
}

var definitions = lru.New(rememberedDefinitions)

// define returns the Definition of a valid spec.
func define(spec *v1.CustomResourceDefinitionSpec) (*Definition, error) {
	data, err := spec.Marshal()
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(data)
	if known, found := definitions.Get(digest); found {
		return known.(*Definition), nil
	}
	d := &Definition{Digest: digest, spec: &v1.CustomResourceDefinitionSpec{}, versions: map[string]*version{}}
	if err := d.spec.Unmarshal(data); err != nil {
		return nil, err
	}
	d.json = sync.OnceValue(func() []byte { return must(json.Marshal(d.spec)) })
	d.tree = sync.OnceValue(func() map[string]any { return must(runtime.DefaultUnstructuredConverter.ToUnstructured(d.spec)) })
	d.schemas = sync.OnceValues(d.compileSchemas)
	_, readsTimes := timesIn(d.tree())
	readsTimes = readsTimes || bytes.Contains(data, []byte(store.Year)) || bytes.Contains(data, []byte("timestamp("))
	for i := range d.spec.Versions {
		v := newVersion(d, &d.spec.Versions[i])
		v.Schema = backend.SchemaOf(d.tree()["versions"].([]any)[i])
		v.ReadsTimes = readsTimes
		d.versions[v.Version] = v
		if v.spec.Storage {
			d.storage = v
		}
		if v.spec.Served {
			d.Resources = append(d.Resources, v.Resource)
			if d.preferred == nil || kubeversion.CompareKubeAwareVersionStrings(v.Version, d.preferred.Version) > 0 {
				d.preferred = v
			}
		}
	}
	definitions.Add(digest, d)
	return d, nil
}

// timesIn reports whether a part of a spec has a field that is a time, and whether a rule or a pattern can see one.
func timesIn(part any) (has, seen bool) {
	fields, _ := part.(map[string]any)
	children, _ := part.([]any)
	for _, child := range slices.AppendSeq(slices.Clip(children), maps.Values(fields)) {
		childHas, childSeen := timesIn(child)
		has, seen = has || childHas, seen || childSeen
	}
	format, _ := fields["format"].(string)
	has = has || strings.HasPrefix(format, "date")
	return has, seen || has && (fields["x-kubernetes-validations"] != nil || fields["pattern"] != nil)
}

// Table names the table of the definition's objects.
func (d *Definition) Table() string { return d.spec.Names.Plural + "." + d.spec.Group }

// must is for encoding and converting what has been decoded and validated before.
func must[T any](value T, err error) T {
	utilruntime.Must(err)
	return value
}
