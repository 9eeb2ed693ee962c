package loopback

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"time"
)

// Server is an HTTP server on loopback.
type Server struct {
	// URL is its root. It ends in the credential if that is InPath.
	URL string
	// Credential is what a request must show. It is made for this server alone.
	Credential string
	// CA is the authority of its certificate as PEM, if it has one.
	CA []byte
}

// Access says how clients connect and show the credential.
type Access struct {
	TLS bool
	// InPath takes the credential as the path's first part, from clients that can be given nothing but a URL.
	// Otherwise it is a bearer token.
	InPath bool
}

var quiet = log.New(io.Discard, "", 0)

// Serve passes each request that shows the credential to next, until ctx ends. If next fails, the client sees the
// connection break.
func Serve(ctx context.Context, access Access, next http.RoundTripper) (Server, error) {
	s := Server{URL: "http://", Credential: rand.Text()}
	server := &http.Server{Handler: access.admit(s.Credential, proxy(next)), ErrorLog: quiet, ReadHeaderTimeout: time.Minute}
	serve := server.Serve
	if access.TLS {
		identity, err := Own()
		if err != nil {
			return Server{}, err
		}
		pair, err := tls.X509KeyPair(identity.Certificate, identity.Key)
		if err != nil {
			return Server{}, err
		}
		s.URL, s.CA = "https://", identity.CA
		server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
		serve = func(l net.Listener) error { return server.ServeTLS(l, "", "") }
	}
	listener, err := listen(ctx)
	if err != nil {
		return Server{}, err
	}
	if s.URL += listener.Addr().String(); access.InPath {
		s.URL += "/" + s.Credential
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = serve(listener) }() // ends only with ctx
	return s, nil
}

func (d Access) admit(credential string, next http.Handler) http.Handler {
	if d.InPath {
		next = http.StripPrefix("/"+credential, next)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		shown, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		if !d.InPath {
			shown = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
			r.Header.Del("Authorization")
		}
		switch {
		case subtle.ConstantTimeCompare([]byte(shown), []byte(credential)) != 1:
			http.Error(w, "this server answers only to the programs of its own Righting run", http.StatusUnauthorized)
		case r.Header.Get("Upgrade") != "":
			http.Error(w, "Righting does not carry exec, attach, port-forward or WebSocket connections", http.StatusNotImplemented)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func proxy(next http.RoundTripper) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host, r.Out.RequestURI = "http", "loopback.invalid", "", ""
			if r.Out.URL.Path == "" {
				r.Out.URL.Path = "/"
			}
		},
		Transport:     next,
		FlushInterval: -1,
		ErrorLog:      quiet,
		ErrorHandler:  func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
}

// Forward joins each connection to one from dial, until ctx ends, and returns the address to connect to. It asks for
// no credential: what is behind it must.
func Forward(ctx context.Context, dial func(context.Context) (net.Conn, error)) (string, error) {
	listener, err := listen(ctx)
	if err != nil {
		return "", err
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go join(ctx, client, dial)
		}
	}()
	return listener.Addr().String(), nil
}

func join(ctx context.Context, client net.Conn, dial func(context.Context) (net.Conn, error)) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	server, err := dial(ctx)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() {
		_, _ = io.Copy(server, client)
		hangUp()
	}()
	_, _ = io.Copy(client, server)
}

func listen(ctx context.Context) (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		context.AfterFunc(ctx, func() { _ = listener.Close() })
	}
	return listener, err
}
