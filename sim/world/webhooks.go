package world

import (
	"fmt"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/process/loopback"
	"github.com/righting-harness/righting/sim/process/webhooks"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/shipped"
	"github.com/righting-harness/righting/sim/view"
)

// Webhooks carries each cluster's webhook calls to the controllers that are running.
type Webhooks struct {
	parts
	routers map[string]*webhooks.Router
	trust   webhooks.Trust
	// addresses has, for each cluster, where its installed webhooks were shipped to lead.
	addresses map[string][]shipped.WebhookAddress
}

func (h *Webhooks) routerOf(cluster string) *webhooks.Router {
	if h.routers[cluster] == nil {
		h.routers[cluster] = &webhooks.Router{Unserved: func(path string) {
			if !h.faultBegun() {
				h.run.Note("no running controller served the webhook %s; start its controller first, register the webhook in Setup "+
					`or give the command {{webhookPort}} and {{certDir}}, or say "is installed without webhooks"`, path)
			}
		}}
	}
	return h.routers[cluster]
}

// Connect points the webhooks among some manifests at the cluster's controllers. Once they have been applied, await
// waits for them to take effect.
func (h *Webhooks) Connect(c *view.Cluster, manifests []ref.Manifest) (await func() error, err error) {
	h.addresses[c.Name] = append(h.addresses[c.Name], shipped.WebhookAddresses(manifests)...)
	if !h.traits().DialsWebhooks || !slices.ContainsFunc(manifests, shipped.HasWebhooks) {
		return func() error { return nil }, nil
	}
	server, err := loopback.Serve(h.run.Ctx, loopback.Access{TLS: true, InPath: true}, h.routerOf(c.Name))
	if err != nil {
		return nil, fmt.Errorf("serving webhooks on loopback: %w", err)
	}
	h.run.Trace.Secrets.Add(server.Credential)
	h.trust.Add(server.CA)
	if far, isFar := c.Cluster.(backend.Tunneller); isFar {
		here, _, _ := strings.Cut(strings.TrimPrefix(server.URL, "https://"), "/")
		there, err := far.Tunnel(here)
		if err != nil {
			return nil, fmt.Errorf("opening a way for the API server to its webhooks: %w", err)
		}
		server.URL = strings.Replace(server.URL, here, there, 1)
	}
	for _, m := range manifests {
		shipped.Redirect(m, server.URL, server.CA)
	}
	return func() error { return webhooks.AwaitConfigured(h.run.Ctx, c.Transport(), server) }, nil
}
