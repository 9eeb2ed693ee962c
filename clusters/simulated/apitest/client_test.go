package apitest

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/sim/backend"
)

//go:embed testdata/widgets.yaml
var widgetDefinition string

const (
	definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	namespaces  = "/api/v1/namespaces"
	configMaps  = "/api/v1/namespaces/default/configmaps"
	pods        = "/api/v1/namespaces/default/pods"
	services    = "/api/v1/namespaces/default/services"
	deployments = "/apis/apps/v1/namespaces/default/deployments"
	widgets     = "/apis/example.com/v1/namespaces/default/widgets"

	podSpec        = `{containers: [{name: app, image: "app:1"}]}`
	deploymentSpec = `{selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: ` + podSpec + `}}`
)

// The patches are methods of their own here, each with its content type.
var patchTypes = map[string]string{
	"MERGE":     "application/merge-patch+json",
	"JSONPATCH": "application/json-patch+json",
	"STRATEGIC": "application/strategic-merge-patch+json",
	"APPLY":     "application/apply-patch+yaml",
}

// api talks to a cluster in raw HTTP, with bodies written in YAML.
type api struct {
	t          testing.TB
	cluster    backend.Cluster
	header     http.Header
	unmodelled *[]string
}

func newAPI(t testing.TB) api { return newAPIWith(t, backend.Spec{Name: "main"}) }

func newAPIWith(t testing.TB, spec backend.Spec) api {
	a := api{t: t, unmodelled: &[]string{}}
	spec.Unmodelled = func(what string) { *a.unmodelled = append(*a.unmodelled, what) }
	var err error
	if a.cluster, err = simulated.New().NewCluster(t.Context(), spec); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.close)
	return a
}

func (a api) close() {
	if _, err := a.cluster.Close(backend.Closing{}); err != nil {
		a.t.Error(err)
	}
}

func (a api) withWidgets() api {
	a.t.Helper()
	a.want(201, "POST", definitions, widgetDefinition)
	return a
}

func (a api) with(header, value string) api {
	if a.header = a.header.Clone(); a.header == nil {
		a.header = http.Header{}
	}
	a.header.Add(header, value)
	return a
}

func toJSON(t testing.TB, text string) []byte {
	t.Helper()
	if text == "" || json.Valid([]byte(text)) {
		return []byte(text)
	}
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return data
}

func (a api) open(ctx context.Context, method, path, body string) *http.Response {
	a.t.Helper()
	contentType, isPatch := patchTypes[method]
	if isPatch {
		method = http.MethodPatch
	}
	req, err := http.NewRequestWithContext(ctx, method, "http://cluster"+path, bytes.NewReader(toJSON(a.t, body)))
	if err != nil {
		a.t.Fatal(err)
	}
	req.Header.Set("Content-Type", cmp.Or(contentType, "application/json"))
	req.Header.Set("User-Agent", "test")
	maps.Copy(req.Header, a.header)
	response, err := a.cluster.Transport().RoundTrip(req)
	if err != nil {
		a.t.Fatalf("%s %s: %v", method, path, err)
	}
	return response
}

// answer is a decoded response, or the object of a watch event.
type answer struct {
	t        testing.TB
	code     int
	warnings []string
	tree     map[string]any
}

func (a api) do(method, path, body string) answer {
	a.t.Helper()
	response := a.open(a.t.Context(), method, path, body)
	defer func() { _ = response.Body.Close() }()
	got := answer{t: a.t, code: response.StatusCode, warnings: response.Header.Values("Warning")}
	data, err := io.ReadAll(response.Body)
	if err != nil {
		a.t.Fatal(err)
	}
	if json.Unmarshal(data, &got.tree) != nil {
		got.tree = map[string]any{"text": string(data)}
	}
	return got
}

func (a api) want(code int, method, path, body string) answer {
	a.t.Helper()
	got := a.do(method, path, body)
	if got.code != code {
		a.t.Fatalf("%s %s: got %d, want %d: %v", method, path, got.code, code, got.tree)
	}
	return got
}

// at prints the value at a dotted path, or "" if there is none. A * visits every item of a list.
func (a answer) at(path string) string { return lookUp(a.tree, strings.Split(path, ".")) }

func lookUp(value any, path []string) string {
	if len(path) == 0 && value != nil {
		return fmt.Sprint(value)
	}
	switch value := value.(type) {
	case map[string]any:
		return lookUp(value[path[0]], path[1:])
	case []any:
		var found []string
		for i, item := range value {
			if path[0] == "*" || path[0] == strconv.Itoa(i) {
				found = append(found, lookUp(item, path[1:]))
			}
		}
		return strings.Join(found, " ")
	}
	return ""
}

func (a answer) has(path, want string) answer {
	a.t.Helper()
	if got := a.at(path); got != want {
		a.t.Errorf("%s is %q, want %q", path, got, want)
	}
	return a
}

func (a answer) contains(path, want string) {
	a.t.Helper()
	if got := a.at(path); !strings.Contains(got, want) {
		a.t.Errorf("%s is %q, want it to hold %q", path, got, want)
	}
}

func (a answer) says(want string) {
	a.t.Helper()
	a.contains("message", want)
}

func (a answer) version() string { return a.at("metadata.resourceVersion") }

type watcher struct {
	t     testing.TB
	body  io.ReadCloser
	lines *bufio.Reader
}

func (a api) watch(ctx context.Context, path string) watcher {
	a.t.Helper()
	response := a.open(ctx, "GET", path, "")
	a.t.Cleanup(func() { _ = response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		a.t.Fatalf("watch %s: %s", path, response.Status)
	}
	return watcher{a.t, response.Body, bufio.NewReader(response.Body)}
}

func (w watcher) read() (answer, error) {
	event := answer{t: w.t}
	line, err := w.lines.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &event.tree)
	}
	return event, err
}

func (w watcher) next(eventType, name string) answer {
	w.t.Helper()
	event, err := w.read()
	if err != nil {
		w.t.Fatalf("waiting for %s %s: %v", eventType, name, err)
	}
	return event.has("type", eventType).has("object.metadata.name", name)
}

func named(name, rest string) string { return "{metadata: {name: " + name + "}, " + rest + "}" }

func widget(name, spec string) string {
	return named(name, "apiVersion: example.com/v1, kind: Widget, spec: "+spec)
}
