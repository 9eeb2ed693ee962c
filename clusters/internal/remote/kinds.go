package remote

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	discovery "k8s.io/api/apidiscovery/v2"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/righting-harness/righting/sim/backend"
)

const acceptDiscovery = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"

var definitions = backend.Kind{
	GroupVersionKind: apiextensions.SchemeGroupVersion.WithKind("CustomResourceDefinition"),
	Plural:           "customresourcedefinitions",
}

// catalog caches discovery for as long as the custom resource definitions stay as they are.
type catalog struct {
	// writes counts the writes of definitions that passed through the transport.
	writes atomic.Uint64

	mu    sync.Mutex
	kinds backend.Kinds
	// basis is what kinds was made from.
	basis basis
	// custom holds each resource that a definition has ever served.
	custom map[schema.GroupVersionResource]bool
}

type basis struct {
	writes uint64
	// told is how many changes of definitions the feed had told.
	told    uint64
	served  map[schema.GroupVersionResource]bool
	schemas map[schema.GroupVersionResource]map[string]any
	// settled is false while a definition is on its way in or out.
	settled bool
}

// Kinds implements backend.Cluster. It sends no request unless a definition has changed.
func (s *Server) Kinds(ctx context.Context) (backend.Kinds, error) {
	s.calls.RLock()
	defer s.calls.RUnlock()
	f := s.follow(definitions)
	if kinds := s.catalog.cached(f, s.suspended); kinds != nil {
		return kinds, nil
	}
	ctx, cancel := s.bound(ctx)
	defer cancel()
	var kinds backend.Kinds
	err := retry(ctx, transient, func() error {
		writes := s.catalog.writes.Load()
		if err := s.catchUp(ctx, f); err != nil {
			return err
		}
		now := readDefinitions(f)
		now.writes = writes
		var err error
		if kinds, err = s.discover(ctx); err != nil {
			return err
		}
		for i := range kinds {
			kinds[i].Schema = now.schemas[kinds[i].Resource()]
		}
		return s.catalog.store(kinds, now)
	})
	if err != nil {
		return nil, fmt.Errorf("discovering the cluster's kinds: %w", err)
	}
	return kinds, nil
}

func (c *catalog) cached(f *feed, evenIfStale bool) backend.Kinds {
	f.mu.Lock()
	told := f.told
	f.mu.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if evenIfStale || c.basis.settled && c.basis.told == told && c.basis.writes == c.writes.Load() {
		return c.kinds
	}
	return nil
}

// store refuses a discovery document that lags behind the definitions, as it does for a moment after each change.
func (c *catalog) store(kinds backend.Kinds, from basis) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.Copy(c.custom, from.served)
	for resource := range c.custom {
		listed := slices.ContainsFunc(kinds, func(k backend.Kind) bool { return k.Resource() == resource })
		if wanted, sure := from.served[resource]; listed != wanted && (wanted || !sure) {
			return fmt.Errorf("discovery and the definition of %s disagree", resource.GroupResource())
		}
	}
	c.kinds, c.basis = kinds, from
	return nil
}

// readDefinitions maps each resource of an established definition to true, and of an unsettled one to false.
func readDefinitions(f *feed) basis {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := basis{told: f.told, served: map[schema.GroupVersionResource]bool{}, schemas: map[schema.GroupVersionResource]map[string]any{}, settled: true}
	for _, object := range f.objects {
		settled := backend.Established(object) && object.GetDeletionTimestamp() == nil
		now.settled = now.settled && settled
		for _, kind := range backend.KindsOf(object) {
			now.served[kind.Resource()], now.schemas[kind.Resource()] = settled, kind.Schema
		}
	}
	return now
}

// discover keeps the server's order, which has built-in groups and preferred versions first.
func (s *Server) discover(ctx context.Context) (backend.Kinds, error) {
	var kinds backend.Kinds
	for _, path := range []string{"/api", "/apis"} {
		groups, err := fetch[discovery.APIGroupDiscoveryList](ctx, s, path, acceptDiscovery)
		if err != nil {
			return nil, err
		}
		for _, group := range groups.Items {
			for _, version := range group.Versions {
				for _, resource := range version.Resources {
					if resource.ResponseKind == nil || resource.ResponseKind.Kind == "" {
						continue
					}
					kinds = append(kinds, backend.Kind{
						GroupVersionKind: schema.GroupVersionKind{Group: group.Name, Version: version.Version, Kind: resource.ResponseKind.Kind},
						Plural:           resource.Resource,
						ShortNames:       resource.ShortNames,
						Namespaced:       resource.Scope == discovery.ScopeNamespace,
						Watchable:        slices.Contains(resource.Verbs, "watch"),
					})
				}
			}
		}
	}
	return kinds, nil
}
