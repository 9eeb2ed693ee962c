package steps

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
)

// userName is the scenario's name in the trace, and its field manager.
const userName = "test"

// Client returns the user's live client for a cluster. Its writes are traced, and no fault touches it.
func (w *World) Client(cluster string, scheme *runtime.Scheme) (client.Client, error) {
	c, err := w.cluster(cluster)
	if err != nil {
		return nil, err
	}
	return client.New(process.Config(userName, userTransport{w, c}), client.Options{Scheme: scheme})
}

// userTransport carries the scenario's own requests.
type userTransport struct {
	world   *World
	cluster *cluster
}

// The user's patience with a webhook that a fault has taken down.
const (
	webhookPatience = 10 * time.Minute
	webhookPause    = 2 * time.Second
)

// webhookIsDown is in the answer of an API server that could not reach an admission or a conversion webhook.
var webhookIsDown = regexp.MustCompile(`failed calling webhook|conversion webhook for .* failed`)

// RoundTrip tries again while a webhook is down, if a fault may be why.
func (t userTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	w := t.world
	body, err := readBody(request.Body)
	if err != nil {
		return nil, err
	}
	for start := time.Now(); ; {
		attempt := request.Clone(request.Context())
		attempt.Body = io.NopCloser(bytes.NewReader(body))
		response, err := t.once(attempt)
		if err != nil || response.StatusCode < http.StatusInternalServerError || !w.disturbed() || w.driving.Load() {
			return response, err
		}
		answer, err := readBody(response.Body)
		if err != nil {
			return nil, err
		}
		if !webhookIsDown.Match(answer) || time.Now().After(w.deadline(start, webhookPatience)) {
			response.Body = io.NopCloser(bytes.NewReader(answer))
			return response, nil
		}
		if _, err := w.Wait(webhookPause, nil); err != nil {
			return nil, err
		}
	}
}

// disturbed reports whether a fault has begun. One that kills a controller may fire only once that is back.
func (w *World) disturbed() bool {
	faults := w.layer.FaultState()
	return faults.Fired > 0 || faults.Active
}

func readBody(body io.ReadCloser) ([]byte, error) {
	if body == nil {
		return nil, nil
	}
	defer func() { _ = body.Close() }()
	return io.ReadAll(body)
}

func (t userTransport) once(request *http.Request) (response *http.Response, err error) {
	w, name := t.world, t.cluster.name
	// Like anyone else, the user has to wait for a cluster that is away.
	if w.layer.AwayFor(name) > 0 {
		if _, err := w.Wait(2*maxDuration, func() bool { return w.layer.AwayFor(name) == 0 || !w.layer.FaultState().Temporary }); err != nil {
			return nil, err
		}
		if w.layer.AwayFor(name) > 0 {
			return nil, badInput("cluster %q is offline, so the user cannot reach it either; bring it back first", name)
		}
	}
	err = w.await(func() (err error) {
		response, err = w.layer.Transport(w.user, name).RoundTrip(request) //nolint:bodyclose // the caller's to close
		return err
	})
	if err != nil {
		return nil, err
	}
	return response, nil
}

// call is one request of the user's.
type call struct {
	method, contentType, subresource, query string
	body                                    any
}

// refusal is an API server's answer to a request that it did not accept.
type refusal struct {
	code int
	*result.Failure
}

func (r refusal) Unwrap() error { return r.Failure }

func isNotFound(err error) bool {
	r, refused := errors.AsType[refusal](err)
	return refused && r.code == http.StatusNotFound
}

// fetch reads an object live.
func (w *World) fetch(ref objectRef) (*unstructured.Unstructured, error) {
	body, err := w.requestOn(ref, call{method: http.MethodGet})
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{}
	return object, object.UnmarshalJSON(body)
}

func (w *World) requestOn(ref objectRef, c call) ([]byte, error) {
	cluster, err := w.cluster(ref.cluster)
	if err != nil {
		return nil, err
	}
	kind, err := cluster.resolve(w.ctx, ref.kind)
	if err != nil {
		return nil, err
	}
	return w.request(cluster, strings.TrimSuffix(kind.Path(cmp.Or(ref.namespace, defaultNamespace), ref.name)+"/"+c.subresource, "/"), c)
}

func (w *World) request(cluster *cluster, path string, c call) ([]byte, error) {
	var encoded []byte
	if c.body != nil {
		var err error
		if encoded, err = json.Marshal(c.body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(w.ctx, c.method, "http://cluster.invalid", bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.URL.Path = path
	if c.method == http.MethodPatch || c.method == http.MethodPost {
		request.URL.RawQuery = "fieldManager=" + userName + "&fieldValidation=Strict" + c.query
	}
	request.Header.Set("Content-Type", cmp.Or(c.contentType, "application/json"))
	request.Header.Set("Accept", "application/json")
	response, err := userTransport{w, cluster}.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("cluster %q: %w", cluster.name, err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return body, err
	}
	var status metav1.Status
	_ = json.Unmarshal(body, &status) // the code alone will do
	message := cmp.Or(status.Message, response.Status)
	// An apply with a field that the schema lacks is answered with 500.
	if response.StatusCode >= http.StatusInternalServerError && !strings.Contains(message, "typed patch object") {
		return nil, refusal{response.StatusCode, result.Errorf(result.CheckHarness, "cluster %q answered: %s", cluster.name, message)}
	}
	return nil, refusal{response.StatusCode, result.Errorf(result.CheckBadInput, "the API server refused it: %s; correct the step or the manifest", message)}
}

func mergePatch(from, to any) (map[string]json.RawMessage, error) {
	encoded, err := jsonpatch.CreateMergePatch([]byte(encode(from)), []byte(encode(to)))
	if err != nil {
		return nil, err
	}
	var patch map[string]json.RawMessage
	return patch, json.Unmarshal(encoded, &patch)
}
