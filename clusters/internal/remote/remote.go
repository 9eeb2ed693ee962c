// Package remote observes a real API server. It is the part of a cluster that the envtest and kind backends share.
//
// It is internal to Righting: its exports are no promise.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
)

const (
	// patience is how long a caller waits for an API server that does not answer.
	patience = 2 * time.Minute
	// retryEvery spaces the attempts to reach it.
	retryEvery = 100 * time.Millisecond
)

// ErrClosed is the usual reason to Disconnect.
var ErrClosed = errors.New("the cluster is closed")

// Server is a connection to an API server. It has every method of clusters.Cluster but Close.
type Server struct {
	address *url.URL
	next    http.RoundTripper
	dialer  *connrotation.Dialer

	life    context.Context
	end     context.CancelCauseFunc
	running sync.WaitGroup

	mu    sync.Mutex
	feeds map[schema.GroupVersionResource]*feed

	catalog catalog

	// calls is held for reading by each call that may ask the server, so that none is in flight when it goes away.
	calls     sync.RWMutex
	suspended bool
}

// Connect prepares a connection with the credentials in config. It sends no request.
func Connect(config *rest.Config) (*Server, error) {
	s := &Server{
		dialer: connrotation.NewDialer((&net.Dialer{Timeout: 30 * time.Second}).DialContext),
		feeds:  map[schema.GroupVersionResource]*feed{},
	}
	s.catalog.custom = map[schema.GroupVersionResource]bool{}
	config = rest.CopyConfig(config)
	config.Dial = s.dialer.DialContext
	config.Proxy = func(*http.Request) (*url.URL, error) { return nil, nil }
	config.DisableCompression = true
	var err error
	if s.address, _, err = rest.DefaultServerUrlFor(config); err != nil {
		return nil, fmt.Errorf("reading the API server's address: %w", err)
	}
	if s.next, err = rest.TransportFor(config); err != nil {
		return nil, fmt.Errorf("reading the API server's credentials: %w", err)
	}
	s.life, s.end = context.WithCancelCause(context.Background())
	return s, nil
}

// Transport implements clusters.Cluster.
func (s *Server) Transport() http.RoundTripper { return (*transport)(s) }

type transport Server

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.life.Err() != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, context.Cause(t.life)
	}
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host, request.Host, request.RequestURI = t.address.Scheme, t.address.Host, "", ""
	if request.Method != http.MethodGet && strings.HasPrefix(request.URL.Path, definitions.Path("", "")) {
		defer t.catalog.writes.Add(1)
	}
	return t.next.RoundTrip(request)
}

// Disconnect ends all subscriptions, and makes every call fail with cause. The first cause stays.
func (s *Server) Disconnect(cause error) {
	s.mu.Lock()
	s.end(cause)
	s.mu.Unlock()
	s.dialer.CloseAll()
	s.running.Wait()
}

// WaitReady returns once the API server says that it is ready and has made the default namespace.
func (s *Server) WaitReady(ctx context.Context) error {
	ctx, cancel := s.bound(ctx)
	defer cancel()
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		err := retry(ctx, func(error) bool { return true }, func() error {
			body, err := s.open(ctx, path, acceptJSON)
			if err != nil {
				return err
			}
			return body.Close()
		})
		if err != nil {
			return fmt.Errorf("waiting for the API server to be ready: %w", err)
		}
	}
	return nil
}

// bound ends ctx when patience runs out or the server is disconnected, and says which in its cause.
func (s *Server) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, expire := context.WithTimeoutCause(ctx, patience, fmt.Errorf("gave up on the API server after %s", patience))
	ctx, cancel := context.WithCancelCause(ctx)
	if s.life.Err() != nil {
		cancel(context.Cause(s.life))
	}
	stop := context.AfterFunc(s.life, func() { cancel(context.Cause(s.life)) })
	return ctx, func() { stop(); cancel(nil); expire() }
}

const acceptJSON = "application/json"

// open sends a GET, and turns any answer but 200 into an API error.
func (s *Server) open(ctx context.Context, path, accept string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", accept)
	response, err := s.Transport().RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 1<<16))
	var status metav1.Status
	if json.Unmarshal(text, &status) != nil || status.Code == 0 {
		status = metav1.Status{Code: int32(response.StatusCode), Message: response.Status + ": " + strings.TrimSpace(string(text))}
	}
	return nil, &apierrors.StatusError{ErrStatus: status}
}

func fetch[T any](ctx context.Context, s *Server, path, accept string) (T, error) {
	var answer T
	body, err := s.open(ctx, path, accept)
	if err != nil {
		return answer, err
	}
	defer func() { _ = body.Close() }()
	text, err := io.ReadAll(body)
	if err == nil {
		err = json.Unmarshal(text, &answer)
	}
	return answer, err
}

// transient says whether asking again may help.
func transient(err error) bool {
	var answer *apierrors.StatusError
	if !errors.As(err, &answer) {
		return true
	}
	return answer.ErrStatus.Code >= http.StatusInternalServerError || answer.ErrStatus.Code == http.StatusTooManyRequests
}

func retry(ctx context.Context, again func(error) bool, try func() error) error {
	var last error
	for {
		err := try()
		if err == nil {
			return nil
		}
		if ctx.Err() == nil {
			if last = err; !again(err) {
				return err
			}
		}
		if !sleep(ctx, retryEvery) {
			if last == nil {
				return context.Cause(ctx)
			}
			return fmt.Errorf("%w (last error: %v)", context.Cause(ctx), last)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
