package webhooks

import (
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/righting-harness/righting/sim/process"
)

func TestAnOperatorsAuthorityDoesNotDisplaceOurs(t *testing.T) {
	const hooks = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/op"
	theirs, both := base64.StdEncoding.EncodeToString([]byte("theirs")), base64.StdEncoding.EncodeToString([]byte("theirs\nours"))
	typed := runtime.EncodeOrDie(scheme.Codecs.EncoderForVersion(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), admissionv1.SchemeGroupVersion),
		&admissionv1.MutatingWebhookConfiguration{Webhooks: []admissionv1.MutatingWebhook{{ClientConfig: admissionv1.WebhookClientConfig{CABundle: []byte("theirs")}}}})
	for name, c := range map[string]struct{ path, contentType, body, want string }{
		"an object":    {hooks, runtime.ContentTypeJSON, `{"caBundle": "` + theirs + `"}`, both},
		"a JSON patch": {hooks, runtime.ContentTypeJSON, `[{"path":"/webhooks/0/clientConfig/caBundle","value":"` + theirs + `"}]`, both},
		"protobuf":     {hooks, runtime.ContentTypeProtobuf, typed, both},
		"written back": {hooks, runtime.ContentTypeJSON, `{"caBundle":"` + both + `"}`, both},
		"another kind": {"/api/v1/namespaces/a/secrets/op", runtime.ContentTypeJSON, `{"caBundle":"` + theirs + `"}`, theirs},
	} {
		var trust Trust
		trust.Add([]byte("ours"))
		req := httptest.NewRequest(http.MethodPut, c.path, strings.NewReader(c.body))
		req.Header.Set("Content-Type", c.contentType)
		var sent []byte
		_, err := trust.Keep(process.RoundTripper(func(req *http.Request) (_ *http.Response, err error) {
			sent, err = io.ReadAll(req.Body)
			return nil, err
		})).RoundTrip(req)
		if err != nil || !strings.Contains(string(sent), `"`+c.want+`"`) {
			t.Errorf("%s: sent %s, %v", name, sent, err)
		}
	}
}
