package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The aggregated API that is down while discovery is partial.
const (
	downGroup   = "metrics.righting.test"
	downVersion = "v1beta1"
)

// BreakDiscovery adds a group that does not answer to an actor's discovery, while a fault lasts.
func (l *Layer) BreakDiscovery(actor string, f *Fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.partial[actor] = f
}

func (l *Layer) partialDiscoveryOf(a *Actor) *Fault {
	l.mu.Lock()
	defer l.mu.Unlock()
	if f := l.partial[a.Name]; f != nil && f.active {
		return f
	}
	return nil
}

// discoverPartly answers as an API server does whose APIService has no endpoint.
func (x *exchange) discoverPartly(f *Fault) (*http.Response, error) {
	path := strings.TrimSuffix(x.request.URL.Path, "/")
	if path == "/apis/"+downGroup+"/"+downVersion {
		return refusal(http.StatusServiceUnavailable, x.event.Call), nil
	}
	response, err := x.endpoint.Transport.RoundTrip(x.request)
	if err != nil || path != "/apis" || response.StatusCode != http.StatusOK {
		return response, err
	}
	body, err := drain(response.Body)
	var list map[string]any
	if err == nil {
		err = json.Unmarshal(body, &list)
	}
	if err != nil {
		return nil, fmt.Errorf("reading discovery: %w", err)
	}
	version := metav1.GroupVersionForDiscovery{GroupVersion: downGroup + "/" + downVersion, Version: downVersion}
	if groups, plain := list["groups"].([]any); plain {
		list["groups"] = append(groups, metav1.APIGroup{Name: downGroup, Versions: []metav1.GroupVersionForDiscovery{version}, PreferredVersion: version})
	} else {
		items, _ := list["items"].([]any)
		list["items"] = append(items, json.RawMessage(`{"metadata":{"name":"`+downGroup+`"},"versions":[{"version":"`+downVersion+`","freshness":"Stale"}]}`))
	}
	body, _ = json.Marshal(list) // it was decoded from JSON
	f.Fire(fmt.Sprintf("%s discovery of %s", x.actor, x.event.Target))
	response.Header.Del("Content-Length")
	response.Header.Del("Etag")
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response, nil
}
