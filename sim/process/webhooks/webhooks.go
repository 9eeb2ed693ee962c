// Package webhooks stands where an operator's webhook Service would: between the API server and whichever of the
// scenario's controllers are running.
//
// It is internal to Righting: its exports are no promise.
package webhooks

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Router passes each call to the first running controller that serves its path.
type Router struct {
	// Unserved is told the path of each call that no controller answered.
	Unserved func(path string)

	mu      sync.Mutex
	servers []server
}

type server struct {
	alive context.Context
	http.RoundTripper
}

// Add routes to a controller's server for as long as alive lasts.
func (r *Router) Add(alive context.Context, to http.RoundTripper) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.servers = append(r.servers, server{alive, to})
}

func (r *Router) running() []server {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.servers = slices.DeleteFunc(r.servers, func(s server) bool { return s.alive.Err() != nil })
	return slices.Clone(r.servers)
}

// RoundTrip implements http.RoundTripper. When nobody answers, the webhook's failurePolicy decides, as in a cluster.
func (r *Router) RoundTrip(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(req.Body)
	_ = req.Body.Close()
	if err != nil {
		return nil, err
	}
	for _, s := range r.running() {
		attempt := req.Clone(req.Context())
		attempt.Body, attempt.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		response, err := s.RoundTrip(attempt)
		if err != nil {
			continue
		}
		if response.StatusCode != http.StatusNotFound && s.alive.Err() == nil {
			return response, nil
		}
		_ = response.Body.Close()
	}
	if req.URL.Path != probePath {
		r.Unserved(req.URL.Path)
	}
	return unserved(req.URL.Path)
}

// unserved answers with a Status, whose message the API server passes on to its own client.
func unserved(path string) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Content-Type", "application/json")
	recorder.WriteHeader(http.StatusServiceUnavailable)
	err := json.NewEncoder(recorder).Encode(metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: http.StatusServiceUnavailable, Reason: metav1.StatusReasonServiceUnavailable,
		Message: "no running controller serves the webhook " + path,
	})
	return recorder.Result(), err
}
