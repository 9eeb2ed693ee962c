package shipped

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/righting-harness/righting/sim/ref"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// IsAdmission says whether object configures admission webhooks.
func IsAdmission(object ref.Manifest) bool {
	return is(object, "admissionregistration.k8s.io", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
}

// HasWebhooks says whether object makes the API server call a webhook, for admission or for conversion.
func HasWebhooks(object ref.Manifest) bool { return Webhooks(object) > 0 }

// Webhooks counts them.
func Webhooks(object ref.Manifest) int { return len(clientConfigs(object)) }

// Redirect changes object so that its webhooks are called at their own paths under root, whose certificate is from ca.
func Redirect(object ref.Manifest, root string, ca []byte) {
	for _, config := range clientConfigs(object) {
		path, _, _ := unstructured.NestedString(config, "service", "path")
		if address, ok := config["url"].(string); ok {
			_, path, _ = strings.Cut(strings.TrimPrefix(address, "https://"), "/")
		}
		delete(config, "service")
		config["url"], config["caBundle"] = root+"/"+strings.TrimPrefix(path, "/"), base64.StdEncoding.EncodeToString(ca)
	}
}

// DropConversion changes a CRD so that its versions differ in name alone, and says whether it had a webhook for them.
func DropConversion(object ref.Manifest) bool {
	had := IsCRD(object) && HasWebhooks(object)
	if had {
		unstructured.RemoveNestedField(object.Object, "spec", "conversion")
	}
	return had
}

func clientConfigs(object ref.Manifest) []map[string]any {
	var hooks []any
	if IsAdmission(object) {
		hooks, _ = object.Object["webhooks"].([]any)
	} else if IsCRD(object) {
		hook, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "conversion", "webhook")
		hooks = []any{hook}
	}
	var configs []map[string]any
	for _, hook := range hooks {
		fields, _ := hook.(map[string]any)
		if config, ok := fields["clientConfig"].(map[string]any); ok {
			configs = append(configs, config)
		}
	}
	return configs
}

// defaultWebhookPort is the port of its Service at which a webhook that names none is called.
const defaultWebhookPort = 443

// WebhookAddress is a port of a Service.
type WebhookAddress struct {
	service string
	port    int64
}

// WebhookAddresses lists where the webhooks among objects lead, which Redirect wipes out.
func WebhookAddresses(objects []ref.Manifest) (addresses []WebhookAddress) {
	for _, object := range objects {
		for _, config := range clientConfigs(object) {
			name, _, _ := unstructured.NestedString(config, "service", "name")
			port, _, _ := unstructured.NestedInt64(config, "service", "port")
			addresses = append(addresses, WebhookAddress{name, cmp.Or(port, defaultWebhookPort)})
		}
	}
	return addresses
}
