package lockstep

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/command"
	"github.com/righting-harness/righting/sim/process/pod"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/wire"
)

// network carries a program's connections to the scenario's clusters, services and datastores.
type network struct {
	life     *process.Life
	activity *command.Activity
	stacks   *stacks
}

// stream is the harness's end of one of a program's connections, on either clock.
type stream interface {
	net.Conn
	// accept completes the program's dial. abort fails that or its next read, with the errno in err or else a reset.
	accept()
	abort(err error)
	startsWith(prefix string) bool
	// awaitTurn lets the connections that one turn has woken go on one at a time.
	awaitTurn()
	// lifetime ends when either side closes.
	lifetime() context.Context
}

// opening is what a program says as it dials: HOST:PORT and, for HTTP, the method and path that it wants.
type opening struct {
	host         string
	port         int
	method, path string
}

func openingOf(text string) (o opening) {
	words := append(strings.Fields(text), "", "", "")
	host, port, _ := net.SplitHostPort(words[0]) // the program joined them
	o.port, _ = strconv.Atoi(port)
	o.host, o.method, o.path = strings.TrimSuffix(host, "."), words[1], words[2]
	return o
}

// ownCluster is the host at which a program finds the cluster that it manages.
const ownCluster = "kubernetes.default.svc"

func (n network) serve(c stream, o opening) {
	c.awaitTurn()
	place := n.life.Placement()
	to := place.Route(o.host, o.port)
	switch endpoint, served := n.life.Endpoint(to.Endpoint); {
	case !served:
		c.abort(n.unserved(to, o))
	case endpoint.Dial != nil:
		c.abort(n.forward(c, to.Endpoint))
	case to.Endpoint == place.Cluster:
		c.abort(n.proxy(c, o.host, n.activity.Watch(n.life.OwnCluster())))
	default:
		c.abort(n.proxy(c, o.host, process.RoundTripper(func(request *http.Request) (*http.Response, error) {
			if to.Unchanged == nil || !to.Unchanged() {
				now := place.Route(o.host, o.port)
				if now.Endpoint != to.Endpoint { // its pod has gone
					return nil, syscall.ECONNRESET
				}
				to = now
			}
			return n.life.Transport(to.Endpoint).RoundTrip(request)
		})))
	}
}

// unserved tells the user how to answer a call, and returns the error that the program gets.
func (n network) unserved(to process.Destination, o opening) error {
	switch {
	case to.Unserved == "":
	case o.method == "":
		n.life.Note("%q called %s, which no step serves, so it got an error; a step can answer only HTTP, or as a datastore", n.life.Actor.Name, to.Unserved)
	default:
		n.life.Note("%q called %s, which no step serves, so it got an error; it asked for %s %s, and this answers:\n%s\n  \"\"\"\n  - {method: %[3]s, path: %[4]q, status: 200, body: {}}\n  \"\"\"",
			n.life.Actor.Name, to.Unserved, o.method, anyRun(o.path), "Given "+to.Step)
	}
	if to.Known {
		return syscall.ECONNREFUSED
	}
	return syscall.ENOENT
}

// anyRun spells a path so that it fits the same request in another run.
func anyRun(path string) string {
	parts := strings.Split(cmp.Or(path, "/"), "/")
	for i, part := range parts {
		if ref.LooksGenerated(part) {
			parts[i] = "*"
		}
	}
	return strings.Join(parts, "/")
}

// forward joins a connection to a datastore.
func (n network) forward(c stream, datastore string) error {
	server, err := n.life.Dial(c.lifetime(), datastore)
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

type gatedReader struct{ stream }

func (r gatedReader) Read(b []byte) (int, error) {
	defer r.awaitTurn()
	return r.stream.Read(b)
}

const (
	tlsHandshake = "\x16"
	http2Preface = "PRI"
	// callersHeader tells a request's stack, as stacks.find takes it.
	callersHeader = "Righting-Callers"
)

// proxy passes HTTP/1.1 requests to next. It is not net/http's server, whose goroutines race to decide where a chunk ends.
func (n network) proxy(c stream, host string, next http.RoundTripper) error {
	c.accept()
	refuseHTTP2 := func() error {
		n.life.Fail(needsRealClock(n.life, "speaks only HTTP/2 or gRPC to "+host))
		return errors.ErrUnsupported
	}
	var plain net.Conn = c
	if c.startsWith(tlsHandshake) {
		plain = tls.Server(c, serverConfig(host, refuseHTTP2))
	}
	for requests, room := bufio.NewReader(plain), make([]byte, 8<<10); ; {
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
		request = request.WithContext(wire.WithCallSite(c.lifetime(), func() string { return sourceAt(n.stacks.find(callers).place()) }))
		request.URL.Scheme, request.URL.Host, request.RequestURI, request.Body = "http", host, "", io.NopCloser(bytes.NewReader(body))
		if request.Header.Del(callersHeader); request.Header.Get("Authorization") == "Bearer "+pod.Token {
			request.Header.Del("Authorization")
		}
		if host == ownCluster && execPath.MatchString(request.URL.Path) {
			return n.exec(c, plain, request)
		}
		if err := relay(plain, request, next, room); err != nil {
			return err
		}
	}
}

func relay(to io.Writer, request *http.Request, next http.RoundTripper, room []byte) error {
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
		_, err = io.CopyBuffer(httputil.NewChunkedWriter(to), response.Body, room)
	}
	if err == nil {
		_, err = io.WriteString(to, "0\r\n\r\n")
	}
	return err
}

// curves has one whose messages are short, and quick to make.
var curves = []tls.CurveID{tls.X25519}

// noChance makes each handshake the same in every run, as a History needs. These connections never leave the machine.
type noChance struct{}

func (noChance) Read(b []byte) (int, error) {
	clear(b)
	return len(b), nil
}

// serverConfig calls onlyHTTP2 for a client that will not speak HTTP/1.1.
func serverConfig(host string, onlyHTTP2 func() error) *tls.Config {
	return &tls.Config{Rand: noChance{}, SessionTicketsDisabled: true, CurvePreferences: curves, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		if slices.Equal(hello.SupportedProtos, []string{"h2"}) {
			return nil, onlyHTTP2()
		}
		return pod.CertificateFor(host), nil
	}}
}
