package lockstep

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"slices"
	"syscall"

	"github.com/righting-harness/righting/sim/process"
)

// webhookPort is controller-runtime's default.
const webhookPort = 9443

// serveWebhooks sends the cluster's webhook calls to the first of the likely ports at which a program listens.
func serveWebhooks(life *process.Life, dial func(port int) (stream, error)) {
	place, ports := life.Placement(), []int{webhookPort}
	if place.Pod != nil {
		ports = slices.Concat(place.Pod.WebhookPorts, ports)
	}
	place.ServeWebhooks(life.Actor.Alive(), process.RoundTripper(func(request *http.Request) (*http.Response, error) {
		for _, port := range ports {
			if c, err := dial(port); err == nil {
				return callWebhook(c, request)
			}
		}
		return nil, syscall.ECONNREFUSED
	}))
}

// callWebhook does without net/http's transport, whose calls race for connections.
func callWebhook(c stream, request *http.Request) (*http.Response, error) {
	defer func() { _ = c.Close() }()
	defer c.awaitTurn() // one turn may answer several calls
	defer context.AfterFunc(request.Context(), func() { _ = c.Close() })()
	// No one else can be at the other end, so the certificate is not checked.
	secure := tls.Client(c, &tls.Config{Rand: noChance{}, InsecureSkipVerify: true, CurvePreferences: curves})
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
