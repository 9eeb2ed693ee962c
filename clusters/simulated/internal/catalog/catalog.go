// Package catalog lists what a cluster serves, and renders that as discovery and OpenAPI documents. Clusters with
// the same definitions share one Catalog.
//
// It is internal to Righting: its exports are no promise.
package catalog

import (
	"cmp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/utils/lru"

	"github.com/righting-harness/righting/clusters/simulated/internal/builtin"
	"github.com/righting-harness/righting/clusters/simulated/internal/custom"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/sim/backend"
)

const rememberedCatalogs = 256

// Catalog never changes.
type Catalog struct {
	// Kinds has the built-in kinds first, and the preferred version of each kind before its others.
	Kinds backend.Kinds

	resources []*resource.Resource
	index     map[schema.GroupVersionResource]*resource.Resource
	groups    func() []*group
	documents sync.Map
}

type group struct {
	name     string
	versions []*groupVersion
}

type groupVersion struct {
	schema.GroupVersion
	resources []*resource.Resource
}

var catalogs = lru.New(rememberedCatalogs)

// Of returns the catalog of a cluster with these definitions.
func Of(installed []custom.Installed) *Catalog {
	var key []byte
	for _, definition := range installed {
		key = append(key, definition.Digest[:]...)
	}
	if known, found := catalogs.Get(string(key)); found {
		return known.(*Catalog)
	}
	var defined []*resource.Resource
	for _, definition := range installed {
		defined = append(defined, definition.Resources...)
	}
	slices.SortStableFunc(defined, func(a, b *resource.Resource) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), version.CompareKubeAwareVersionStrings(b.Version, a.Version))
	})
	c := &Catalog{index: map[schema.GroupVersionResource]*resource.Resource{}}
	for _, r := range slices.Concat(builtin.Resources(), []*resource.Resource{custom.Definitions()}, defined) {
		if c.index[r.Resource()] == nil {
			c.index[r.Resource()], c.resources, c.Kinds = r, append(c.resources, r), append(c.Kinds, r.Kind)
		}
	}
	c.groups = sync.OnceValue(c.group)
	catalogs.Add(string(key), c)
	return c
}

// Find returns nil for a resource that is not served.
func (c *Catalog) Find(gvr schema.GroupVersionResource) *resource.Resource { return c.index[gvr] }

// Versions returns the resources that show the same objects as this one.
func (c *Catalog) Versions(of schema.GroupVersionResource) []*resource.Resource {
	one := c.Find(of)
	if one == nil || one.Form == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.resources), func(r *resource.Resource) bool { return r.Form == nil || r.Form.Table() != one.Form.Table() })
}

func (c *Catalog) group() []*group {
	var groups []*group
	byName, byVersion := map[string]*group{}, map[schema.GroupVersion]*groupVersion{}
	for _, r := range c.resources {
		if byName[r.Group] == nil {
			byName[r.Group] = &group{name: r.Group}
			groups = append(groups, byName[r.Group])
		}
		gv := r.GroupVersion()
		if byVersion[gv] == nil {
			byVersion[gv] = &groupVersion{GroupVersion: gv}
			byName[r.Group].versions = append(byName[r.Group].versions, byVersion[gv])
		}
		byVersion[gv].resources = append(byVersion[gv].resources, r)
	}
	return groups
}

// path is where the version is served.
func (v *groupVersion) path() string {
	if v.Group == "" {
		return "/api/" + v.Version
	}
	return "/apis/" + v.String()
}
