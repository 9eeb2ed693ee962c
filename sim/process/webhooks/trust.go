package webhooks

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// Trust keeps a real API server able to call the harness, when an operator writes its own authority into its webhooks.
type Trust struct {
	mu sync.Mutex
	// authorities are in PEM.
	authorities []byte
}

// Add has a certificate, in PEM, added to each bundle that is written from now on.
func (t *Trust) Add(authority []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.authorities = slices.Concat(t.authorities, authority)
}

// Keep returns the way to a cluster on which that is done. The operator's own authority stays, so its next write of the
// same changes nothing.
func (t *Trust) Keep(cluster http.RoundTripper) http.RoundTripper { return keeper{t, cluster} }

type keeper struct {
	*Trust
	cluster http.RoundTripper
}

var (
	hasBundles = regexp.MustCompile(`/((mutating|validating)webhookconfigurations|customresourcedefinitions)/[^/]+$`)
	// bundle is as in an object, or in a JSON patch.
	bundle = regexp.MustCompile(`(caBundle"\s*(?:,\s*"value"\s*)?:\s*")([^"]+)`)
)

func (k keeper) RoundTrip(req *http.Request) (*http.Response, error) {
	k.mu.Lock()
	own := k.authorities
	k.mu.Unlock()
	if len(own) == 0 || req.Body == nil || req.Method != http.MethodPut && req.Method != http.MethodPatch || !hasBundles.MatchString(req.URL.Path) {
		return k.cluster.RoundTrip(req)
	}
	body, err := io.ReadAll(req.Body)
	if _ = req.Body.Close(); err != nil {
		return nil, err
	}
	req = req.Clone(req.Context())
	if strings.HasPrefix(req.Header.Get("Content-Type"), runtime.ContentTypeProtobuf) {
		if object, err := runtime.Decode(scheme.Codecs.UniversalDeserializer(), body); err == nil {
			body, _ = json.Marshal(object) // any of Kubernetes' types can be
			req.Header.Set("Content-Type", runtime.ContentTypeJSON)
		}
	}
	body = bundle.ReplaceAllFunc(body, func(field []byte) []byte {
		parts := bundle.FindSubmatch(field)
		theirs, err := base64.StdEncoding.AppendDecode(nil, parts[2])
		if err != nil || bytes.Contains(theirs, own) {
			return field
		}
		return base64.StdEncoding.AppendEncode(slices.Clone(parts[1]), slices.Concat(theirs, []byte("\n"), own))
	})
	req.Body, req.ContentLength, req.GetBody = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	return k.cluster.RoundTrip(req)
}
