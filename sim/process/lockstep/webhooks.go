package lockstep

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/command"
)

// webhookPort is controller-runtime's default.
const webhookPort = 9443

func likelyWebhookPorts(life *process.Life) []int {
	if own := life.Placement().Pod; own != nil {
		return append(slices.Clone(own.WebhookPorts), webhookPort)
	}
	return []int{webhookPort}
}

// awaitWebhooks makes a first start wait for the webhooks that are installed, as its user would wait for the pod to be ready.
func awaitWebhooks(life *process.Life, activity *command.Activity, listens func(port int) bool) {
	if own := life.Placement().Pod; own != nil && own.HasWebhooks && life.Actor.Life == 1 {
		activity.ServesWebhooks = func() bool { return slices.ContainsFunc(likelyWebhookPorts(life), listens) }
	}
}

// serveWebhooks sends the cluster's webhook calls to the first of the likely ports at which a program listens.
func serveWebhooks(life *process.Life, dial func(port int) (stream, error)) {
	place, ports := life.Placement(), likelyWebhookPorts(life)
	var last atomic.Pointer[webhookConn]
	place.ServeWebhooks(life.Actor.Alive(), process.RoundTripper(func(request *http.Request) (*http.Response, error) {
		c := last.Swap(nil)
		if c != nil && (c.lifetime().Err() != nil || time.Since(c.idleSince) > webhookIdleLimit) {
			_, c = c.Close(), nil
		}
		for i := 0; c == nil && i < len(ports); i++ {
			c = dialWebhook(dial, ports[i])
		}
		if c == nil {
			return nil, syscall.ECONNREFUSED
		}
		response, err := c.call(request)
		if c.idleSince = time.Now(); err != nil || response.Close || !life.Sched().Virtual() || !last.CompareAndSwap(nil, c) {
			_ = c.Close()
		}
		return response, err
	}))
}

// webhookIdleLimit is how long a connection is kept for another call, since a handshake costs more than most calls. It is
// too short for a server to close it just as that call is sent.
const webhookIdleLimit = time.Second

// webhookConn does without net/http's transport, whose calls race for connections.
type webhookConn struct {
	stream
	secure    *tls.Conn
	replies   *bufio.Reader
	idleSince time.Time
}

func dialWebhook(dial func(port int) (stream, error), port int) *webhookConn {
	c, err := dial(port)
	if err != nil {
		return nil
	}
	// No one else can be at the other end, so the certificate is not checked.
	secure := tls.Client(c, &tls.Config{Rand: noChance{}, InsecureSkipVerify: true, CurvePreferences: curves})
	return &webhookConn{stream: c, secure: secure, replies: bufio.NewReader(secure)}
}

func (c *webhookConn) call(request *http.Request) (*http.Response, error) {
	defer c.awaitTurn() // one turn may answer several calls
	defer context.AfterFunc(request.Context(), func() { _ = c.Close() })()
	if err := request.Write(c.secure); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(c.replies, request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}
