package lockstep

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"syscall"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/command"
	"github.com/righting-harness/righting/sim/wire"
)

// network carries a program's connections to the scenario's clusters, services and datastores.
type network struct {
	life     *process.Life
	activity *command.Activity
}

// ownCluster is the host at which a program finds the cluster that it manages.
const ownCluster = "kubernetes.default.svc"

func (n network) serve(c *conn) {
	c.awaitTurn()
	target := c.host
	if target == ownCluster {
		target = n.life.Placement().Cluster
	}
	switch endpoint, served := n.life.Endpoint(target); {
	case !served:
		n.life.Note("%q called %s, which no step serves, so it got an error; a step such as this serves a name: a service \"NAME\" that answers \"ok\"", n.life.Actor.Name, c.host)
		if net.ParseIP(c.host) != nil {
			c.abort(syscall.ECONNREFUSED)
		} else {
			c.abort(syscall.ENOENT)
		}
	case endpoint.Dial != nil:
		c.abort(n.forward(c))
	case target == n.life.Placement().Cluster:
		c.abort(n.proxy(c, n.activity.Watch(n.life.OwnCluster())))
	default:
		c.abort(n.proxy(c, n.life.Transport(target)))
	}
}

// forward joins a connection to a datastore.
func (n network) forward(c *conn) error {
	server, err := n.life.Dial(c.open, c.host)
	if err != nil {
		return err
	}
	c.accept()
	go func() {
		_, _ = io.Copy(server, gatedReader{c}) // the other direction reports it
		_ = server.Close()
	}()
	if _, err := io.Copy(c, server); err != nil {
		return err
	}
	return c.Close()
}

type gatedReader struct{ *conn }

func (r gatedReader) Read(b []byte) (int, error) {
	defer r.awaitTurn()
	return r.conn.Read(b)
}

const (
	tlsHandshake = "\x16"
	http2Preface = "PRI"
	// callersHeader holds a request's stack, with | for each newline.
	callersHeader = "Righting-Callers"
)

// proxy passes HTTP/1.1 requests to next. It is not net/http's server, whose goroutines race to decide where a chunk ends.
func (n network) proxy(c *conn, next http.RoundTripper) error {
	c.accept()
	refuseHTTP2 := func() error {
		n.life.Fail(needsRealClock(n.life, "speaks only HTTP/2 or gRPC to "+c.host))
		return errors.ErrUnsupported
	}
	var stream net.Conn = c
	if c.startsWith(tlsHandshake) {
		stream = tls.Server(c, serverConfig(c.host, refuseHTTP2))
	}
	for requests := bufio.NewReader(stream); ; {
		request, err := http.ReadRequest(requests)
		if err != nil {
			return err
		}
		body, err := io.ReadAll(request.Body)
		if c.awaitTurn(); err != nil {
			return err
		}
		if request.Method == http2Preface {
			return refuseHTTP2()
		}
		callers := request.Header.Get(callersHeader)
		request = request.WithContext(wire.WithCallSite(c.open, func() string { return sourceIn(strings.ReplaceAll(callers, "|", "\n")) }))
		request.URL.Scheme, request.URL.Host, request.RequestURI, request.Body = "http", c.host, "", io.NopCloser(bytes.NewReader(body))
		if request.Header.Del(callersHeader); request.Header.Get("Authorization") == "Bearer "+accountToken {
			request.Header.Del("Authorization")
		}
		if err := relay(stream, request, next); err != nil {
			return err
		}
	}
}

func relay(to io.Writer, request *http.Request, next http.RoundTripper) error {
	response, err := next.RoundTrip(request)
	if err != nil {
		// Unless a reply has begun, net/http quietly repeats a GET on a connection that it had reused.
		_, _ = io.WriteString(to, "HTTP/1.1 500 Broken\r\n")
		return err
	}
	defer func() { _ = response.Body.Close() }()
	var head bytes.Buffer
	status := response.StatusCode
	fmt.Fprintf(&head, "HTTP/1.1 %d %s\r\n", status, http.StatusText(status))
	_ = response.Header.WriteSubset(&head, map[string]bool{"Content-Length": true, "Transfer-Encoding": true, "Connection": true}) // a buffer takes all
	if request.Method == http.MethodHead || status == http.StatusNoContent || status == http.StatusNotModified {
		_, err = io.WriteString(to, head.String()+"\r\n")
		return err
	}
	if _, err = io.WriteString(to, head.String()+"Transfer-Encoding: chunked\r\n\r\n"); err == nil {
		_, err = io.Copy(httputil.NewChunkedWriter(to), response.Body)
	}
	if err == nil {
		_, err = io.WriteString(to, "0\r\n\r\n")
	}
	return err
}

// webhookCaller calls a program's webhook server. It is not net/http's transport, whose calls race for connections.
type webhookCaller struct{ program *program }

func (w webhookCaller) RoundTrip(request *http.Request) (*http.Response, error) {
	c := w.program.dial(webhookPort)
	defer func() { _ = c.Close() }()
	defer c.awaitTurn() // one turn may answer several calls
	defer context.AfterFunc(request.Context(), func() { _ = c.Close() })()
	// No one else can be at the other end, so the certificate is not checked.
	secure := tls.Client(c, &tls.Config{InsecureSkipVerify: true, CurvePreferences: curves})
	if err := request.Write(secure); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(bufio.NewReader(secure), request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}
