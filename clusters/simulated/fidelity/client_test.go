//go:build envtest

package fidelity

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"
)

// tree is a JSON object.
type tree = map[string]any

func must[T any](value T, err error) T {
	utilruntime.Must(err)
	return value
}

func encode(value any) []byte { return must(json.Marshal(value)) }

func parse(format string, values ...any) (parsed tree) {
	utilruntime.Must(yaml.Unmarshal(fmt.Appendf(nil, format, values...), &parsed))
	return parsed
}

// merged returns a copy of base with merge patches applied.
func merged(base tree, patches ...tree) (result tree) {
	data := encode(base)
	for _, patch := range patches {
		data = must(jsonpatch.MergePatch(data, encode(patch)))
	}
	utilruntime.Must(json.Unmarshal(data, &result))
	return result
}

func textAt(object tree, path ...string) string {
	text, _, _ := unstructured.NestedString(object, path...)
	return text
}

func treesAt(object tree, path ...string) (trees []tree) {
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	items, _ := value.([]any)
	for _, item := range items {
		trees = append(trees, item.(tree))
	}
	return trees
}

type request struct {
	method, path              string
	contentType, accept, user string
	body                      []byte
}

func get(path string) request { return request{method: http.MethodGet, path: path} }

func post(path string, body tree) request {
	return request{method: http.MethodPost, path: path, body: encode(body)}
}

func put(path string, body tree) request {
	return request{method: http.MethodPut, path: path, body: encode(body)}
}

func remove(path string, options tree) request {
	return request{method: http.MethodDelete, path: path, body: encode(options)}
}

func patch(how types.PatchType, path string, body any) request {
	return request{method: http.MethodPatch, path: path, contentType: string(how), body: encode(body)}
}

func (r request) with(query string) request {
	separator := "?"
	if strings.Contains(r.path, "?") {
		separator = "&"
	}
	r.path += separator + query
	return r
}

func (r request) String() string {
	body := string(r.body)
	if r.contentType == runtime.ContentTypeProtobuf {
		body = fmt.Sprintf("%q", body)
	}
	return strings.Join(strings.Fields(fmt.Sprintln(r.user, r.method, r.path, r.contentType, r.accept, body)), " ")
}

func (r request) open(t *testing.T, server http.RoundTripper) *http.Response {
	req := must(http.NewRequestWithContext(t.Context(), r.method, "http://cluster"+r.path, bytes.NewReader(r.body)))
	req.Header.Set("Content-Type", cmp.Or(r.contentType, runtime.ContentTypeJSON))
	req.Header.Set("Accept", cmp.Or(r.accept, runtime.ContentTypeJSON))
	req.Header.Set("User-Agent", "test")
	if r.user != "" {
		req.Header.Set("Impersonate-User", r.user)
	}
	response, err := server.RoundTrip(req)
	if err != nil {
		t.Fatalf("%s: %v", r, err)
	}
	return response
}

// answer is a response, or a watch event with its type.
type answer struct {
	Code     int
	Event    string
	Warnings []string
	Body     tree
}

func (r request) send(t *testing.T, server http.RoundTripper) answer {
	response := r.open(t, server)
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatalf("%s: %v", r, err)
	}
	got := answer{Code: response.StatusCode, Warnings: response.Header.Values("Warning")}
	if json.Unmarshal(data, &got.Body) != nil {
		got.Body = tree{"text": string(data)}
	}
	return got
}

func (r request) succeed(t *testing.T, server http.RoundTripper) tree {
	t.Helper()
	got := r.send(t, server)
	if got.Code >= http.StatusBadRequest {
		t.Fatalf("%s: %v", r, got.Body)
	}
	return got.Body
}
