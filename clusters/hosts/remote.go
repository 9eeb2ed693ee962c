package hosts

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"sync"

	"github.com/righting-harness/righting/sim/backend"

	"github.com/righting-harness/righting/clusters/hosts/machine"
)

// remote is a host in another process, which serves machine.Control.
type remote struct {
	http.Handler
	spec       backend.HostSpec
	base       string
	transport  *http.Transport
	disconnect context.CancelFunc
	workers    sync.WaitGroup

	mu    sync.Mutex
	state machine.State
	lost  error
}

// Connect returns the host whose hostd listens at address. Closing it leaves hostd running.
func Connect(ctx context.Context, spec backend.HostSpec, address string) (Host, error) {
	r := &remote{spec: spec, base: "http://" + address + "/control/", transport: &http.Transport{}}
	r.Handler = &httputil.ReverseProxy{
		Transport:      r.transport,
		Rewrite:        func(p *httputil.ProxyRequest) { p.SetURL(&url.URL{Scheme: "http", Host: address}) },
		ModifyResponse: func(response *http.Response) error { return r.refresh(response.Request.Context(), 0) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			w.WriteHeader(http.StatusBadGateway)
			_, _ = io.WriteString(w, err.Error())
		},
	}
	if err := r.refresh(ctx, 0); err != nil {
		return nil, err
	}
	ctx, r.disconnect = context.WithCancel(context.Background())
	r.repeat(ctx, func() error { return r.refresh(ctx, r.State().Revision+1) })
	r.repeat(ctx, func() error { return r.relayCall(ctx) })
	return r, nil
}

// repeat keeps a long poll going, and remembers for Close if the host stopped answering it.
func (r *remote) repeat(ctx context.Context, poll func() error) {
	r.workers.Go(func() {
		err := poll()
		for err == nil {
			err = poll()
		}
		if ctx.Err() == nil {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.lost = fmt.Errorf("lost touch with %s: %w", r.spec.Name, err)
		}
	})
}

// refresh waits for the host to reach a revision, and keeps the newest state seen.
func (r *remote) refresh(ctx context.Context, revision int) error {
	var state machine.State
	if err := exchange(ctx, r.transport, http.MethodGet, r.base+"state/"+strconv.Itoa(revision), nil, &state); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if state.Revision > r.state.Revision {
		r.state = state
		r.spec.Changed()
	}
	return nil
}

func (r *remote) relayCall(ctx context.Context) error {
	var call machine.RelayedCall
	if err := exchange(ctx, r.transport, http.MethodPost, r.base+"next-call", nil, &call); err != nil {
		return err
	}
	r.workers.Go(func() {
		if err := callBalancer(ctx, r.spec.Network, call.Call); err != nil {
			call.Error = err.Error()
		}
		_ = exchange(ctx, r.transport, http.MethodPost, r.base+"outcome", call, nil) // the polls notice a lost host
	})
	return nil
}

func (r *remote) State() machine.State {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state
}

func (r *remote) Tamper(ctx context.Context, how machine.Tampering) error {
	return errors.Join(exchange(ctx, r.transport, http.MethodPost, r.base+"tamper", how, nil), r.refresh(ctx, 0))
}

func (r *remote) StopService(ctx context.Context) error {
	return r.Tamper(ctx, machine.Tampering{StopService: true})
}

// WriteLog leaves the log to whoever started hostd.
func (*remote) WriteLog(context.Context, io.Writer) error { return nil }

func (r *remote) Close() error {
	r.disconnect()
	r.workers.Wait()
	r.transport.CloseIdleConnections()
	return r.lost
}
