package steps

import (
	"fmt"
	"slices"

	"github.com/righting-harness/righting/sim/process/loopback"
	"github.com/righting-harness/righting/sim/process/webhooks"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/shipped"
)

// webhookRouters holds a router for each cluster, by name.
type webhookRouters map[string]*webhooks.Router

// webhooksOf returns what carries a cluster's webhook calls to its controllers.
func (w *World) webhooksOf(cluster string) *webhooks.Router {
	routers := State[webhookRouters](w)
	if *routers == nil {
		*routers = webhookRouters{}
	}
	if (*routers)[cluster] == nil {
		(*routers)[cluster] = &webhooks.Router{Unserved: func(path string) {
			if !w.disturbed() {
				w.note("no running controller served the webhook %s; start its controller first, register the webhook in Setup "+
					`or give the command {{webhookPort}} and {{certDir}}, or say "is installed without webhooks"`, path)
			}
		}}
	}
	return (*routers)[cluster]
}

// connectWebhooks points a real API server at the router. One in memory has been given it already.
func (w *World) connectWebhooks(i *installation) error {
	traits := w.runner.Backend.Traits()
	switch {
	case traits.VirtualTime || !slices.ContainsFunc(i.objects, shipped.HasWebhooks):
		return nil
	case traits.RealWorkloads:
		return result.Errorf(result.CheckUnsupported, "it installs webhooks, and the API server of %s cannot reach this machine's loopback; "+
			`run it on sim or envtest, or say "is installed without webhooks"`, traits.Name)
	}
	server, err := loopback.Serve(w.ctx, loopback.Access{TLS: true, InPath: true}, w.webhooksOf(i.cluster.name))
	if err != nil {
		return fmt.Errorf("serving webhooks on loopback: %w", err)
	}
	w.Secret(server.Credential)
	for _, object := range i.objects {
		shipped.Redirect(object, server.URL, server.CA)
	}
	i.probe = func() error { return webhooks.AwaitConfigured(w.ctx, i.cluster.Transport(), server) }
	return nil
}

func dropWebhooks(i *installation) error {
	i.leaveOut("as the step asks", shipped.IsAdmission)
	for _, object := range i.objects {
		if shipped.DropConversion(object) {
			i.leftOut = append(i.leftOut, fmt.Sprintf("the conversion webhook of %q (as the step asks)", object.GetName()))
		}
	}
	return nil
}
