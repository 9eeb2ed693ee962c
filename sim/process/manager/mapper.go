package manager

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/utils/lru"
)

// decodedDiscovery holds a mapper for each recent answer to discovery. Decoding one costs as much as the rest of a
// manager's start, and run after run gets the same.
var decodedDiscovery = lru.New(64)

// sharedMapper asks a simulated cluster for discovery when controller-runtime's own mapper would: at first use, and
// for a kind that it does not know. So it meets the same outages.
type sharedMapper struct {
	config *rest.Config
	client *http.Client
	known  atomic.Pointer[meta.RESTMapper]
}

func newSharedMapper(config *rest.Config, client *http.Client) (meta.RESTMapper, error) {
	return &sharedMapper{config: config, client: client}, nil
}

func (m *sharedMapper) discover() (meta.RESTMapper, error) {
	var answer strings.Builder
	for _, path := range []string{"/api", "/apis"} {
		request, err := http.NewRequest(http.MethodGet, m.config.Host+path, nil) //nolint:noctx // it never waits
		if err != nil {
			return nil, err
		}
		request.Header.Set("Accept", discovery.AcceptV2)
		response, err := m.client.Do(request)
		if err != nil {
			return nil, err
		}
		_, err = io.Copy(&answer, response.Body)
		if _ = response.Body.Close(); err != nil {
			return nil, err
		}
	}
	if mapper, found := decodedDiscovery.Get(answer.String()); found {
		return mapper.(meta.RESTMapper), nil
	}
	server, err := discovery.NewDiscoveryClientForConfigAndClient(m.config, m.client)
	if err != nil {
		return nil, err
	}
	groups, err := restmapper.GetAPIGroupResources(server)
	if err != nil {
		return nil, err
	}
	mapper := &rememberingMapper{RESTMapper: restmapper.NewDiscoveryRESTMapper(groups)}
	decodedDiscovery.Add(answer.String(), mapper)
	return mapper, nil
}

func ask[T any](m *sharedMapper, question func(meta.RESTMapper) (T, error)) (answer T, err error) {
	if known := m.known.Load(); known != nil {
		if answer, err = question(*known); !meta.IsNoMatchError(err) {
			return answer, err
		}
	}
	fresh, err := m.discover()
	if err != nil {
		return answer, fmt.Errorf("failed to get server groups: %w", err)
	}
	m.known.Store(&fresh)
	return question(fresh)
}

func (m *sharedMapper) KindFor(r schema.GroupVersionResource) (schema.GroupVersionKind, error) {
	return ask(m, func(k meta.RESTMapper) (schema.GroupVersionKind, error) { return k.KindFor(r) })
}

func (m *sharedMapper) KindsFor(r schema.GroupVersionResource) ([]schema.GroupVersionKind, error) {
	return ask(m, func(k meta.RESTMapper) ([]schema.GroupVersionKind, error) { return k.KindsFor(r) })
}

func (m *sharedMapper) ResourceFor(r schema.GroupVersionResource) (schema.GroupVersionResource, error) {
	return ask(m, func(k meta.RESTMapper) (schema.GroupVersionResource, error) { return k.ResourceFor(r) })
}

func (m *sharedMapper) ResourcesFor(r schema.GroupVersionResource) ([]schema.GroupVersionResource, error) {
	return ask(m, func(k meta.RESTMapper) ([]schema.GroupVersionResource, error) { return k.ResourcesFor(r) })
}

func (m *sharedMapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	return ask(m, func(k meta.RESTMapper) (*meta.RESTMapping, error) { return k.RESTMapping(kind, versions...) })
}

func (m *sharedMapper) RESTMappings(kind schema.GroupKind, versions ...string) ([]*meta.RESTMapping, error) {
	return ask(m, func(k meta.RESTMapper) ([]*meta.RESTMapping, error) { return k.RESTMappings(kind, versions...) })
}

func (m *sharedMapper) ResourceSingularizer(resource string) (string, error) {
	return ask(m, func(k meta.RESTMapper) (string, error) { return k.ResourceSingularizer(resource) })
}

// rememberingMapper looks for each kind once, which takes a search of every group.
type rememberingMapper struct {
	meta.RESTMapper
	mappings sync.Map
}

func (m *rememberingMapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	key := kind.WithVersion(strings.Join(versions, " "))
	if known, found := m.mappings.Load(key); found {
		return new(known.(meta.RESTMapping)), nil
	}
	mapping, err := m.RESTMapper.RESTMapping(kind, versions...)
	if err == nil {
		m.mappings.Store(key, *mapping)
	}
	return mapping, err
}
