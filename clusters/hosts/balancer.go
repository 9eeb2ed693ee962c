package hosts

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/righting-harness/righting/sim/backend"

	"github.com/righting-harness/righting/clusters/hosts/machine"
)

// Balancers is the part of a backend that makes load balancers.
type Balancers struct{}

// NewBalancer returns the load balancer. It accepts connections even when no controller is up, and passes a join
// on to the controller that issued its token.
func (Balancers) NewBalancer(hosts []backend.Host) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /ping", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /join", func(w http.ResponseWriter, r *http.Request) {
		var call machine.Call
		var body bytes.Buffer
		if err := json.NewDecoder(io.TeeReader(r.Body, &body)).Decode(&call); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(&body)
		for _, host := range hosts {
			if _, valid := host.(Host).State().Admits(call.Token); valid {
				host.ServeHTTP(w, r)
				return
			}
		}
		http.Error(w, "the join token is not valid", http.StatusUnauthorized)
	})
	return mux
}

func callBalancer(ctx context.Context, network http.RoundTripper, call machine.Call) error {
	if call.Token == "" {
		return exchange(ctx, network, http.MethodGet, "http://"+call.Address+"/ping", nil, nil)
	}
	return exchange(ctx, network, http.MethodPost, "http://"+call.Address+"/join", call, nil)
}

// exchange sends in and receives out as JSON. Either may be nil.
func exchange(ctx context.Context, network http.RoundTripper, method, url string, in, out any) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, &body)
	if err != nil {
		return err
	}
	response, err := network.RoundTrip(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("status %d: %s", response.StatusCode, bytes.TrimSpace(answer))
	case out == nil:
		return nil
	}
	return json.Unmarshal(answer, out)
}
