package wire

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
)

// Serve runs a real HTTP server over in-memory connections until ctx ends, and returns the way to it.
func Serve(ctx context.Context, handler http.Handler) http.RoundTripper {
	listener := &pipeListener{ctx: ctx, accepted: make(chan net.Conn)}
	server := &http.Server{Handler: handler, BaseContext: func(net.Listener) context.Context { return ctx }, ErrorLog: log.New(io.Discard, "", 0)}
	go func() {
		_ = server.Serve(listener) // ends only with ctx
		_ = server.Close()
	}()
	// A fake service has no certificate, so https is served in the clear too.
	return &http.Transport{DialContext: listener.dial, DialTLSContext: listener.dial, DisableKeepAlives: true, DisableCompression: true}
}

type pipeListener struct {
	ctx      context.Context
	accepted chan net.Conn
}

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.accepted <- server:
		return client, nil
	case <-l.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (*pipeListener) Close() error   { return nil }
func (*pipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe"} }
