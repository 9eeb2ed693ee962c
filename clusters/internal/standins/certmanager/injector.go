package certmanager

import (
	"context"
	"encoding/base64"
	"net"
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/sim/backend"
)

// allowsInjection must be "true" on a Secret that is named directly.
const allowsInjection = "cert-manager.io/allow-direct-injection"

func (s *StandIn) addIfAnnotated(e *control.Entry) {
	if backend.AsksForInjection(e) {
		s.queue.Add(e.ID())
	}
}

// authorityFor returns what an object's annotation asks for, or nil while that is not there.
func (s *StandIn) authorityFor(e *control.Entry) []byte {
	key, direct := e.GetAnnotations()[backend.InjectFromSecret], true
	if certificate := s.cache.Get(certificateKind, e.GetAnnotations()[backend.InjectFrom]); certificate != nil {
		spec, _ := part[certificateSpec](certificate, "spec") // a bad one has no Secret
		key, direct = control.Key(certificate.GetNamespace(), spec.SecretName), false
	}
	if secret := secretKind.Get(s.cache, key); secret != nil && (!direct || secret.Annotations[allowsInjection] == "true") {
		return secret.Data[authorityKey]
	}
	return nil
}

func (s *StandIn) inject(ctx context.Context, e *control.Entry) error {
	bundle := base64.StdEncoding.EncodeToString(s.authorityFor(e))
	if bundle == "" || !slices.ContainsFunc(bundleHolders(e.Unstructured), func(holder map[string]any) bool { return holder["caBundle"] != bundle }) {
		return nil
	}
	object := e.DeepCopy()
	for _, holder := range bundleHolders(object) {
		holder["caBundle"] = bundle
	}
	return s.api.Update(ctx, e.Kind, object)
}

// bundleHolders returns the parts of an object that have a caBundle. It leaves out the webhooks that Righting has
// pointed at this machine, since those have a certificate of Righting's.
func bundleHolders(object *unstructured.Unstructured) (holders []map[string]any) {
	add := func(within any, path ...string) {
		fields, _ := within.(map[string]any)
		found, _, _ := unstructured.NestedFieldNoCopy(fields, path...)
		if holder, is := found.(map[string]any); is && !isLoopback(holder["url"]) {
			holders = append(holders, holder)
		}
	}
	if object.GetKind() == "APIService" {
		add(object.Object, "spec")
	}
	add(object.Object, "spec", "conversion", "webhook", "clientConfig")
	webhooks, _ := object.Object["webhooks"].([]any)
	for _, webhook := range webhooks {
		add(webhook, "clientConfig")
	}
	return holders
}

func isLoopback(address any) bool {
	text, _ := address.(string)
	parsed, err := url.Parse(text)
	return err == nil && net.ParseIP(parsed.Hostname()).IsLoopback()
}
