package world

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/run"
)

// The user's patience with a webhook that a fault has taken down.
const (
	webhookPatience = 10 * time.Minute
	webhookPause    = 2 * time.Second
)

// webhookIsDown is in the answer of an API server that could not reach an admission or a conversion webhook.
var webhookIsDown = regexp.MustCompile(`failed calling webhook|conversion webhook for .* failed`)

// userTransport carries the scenario's own requests, and lets the world run while they wait.
type userTransport struct {
	*User
	cluster string
}

// RoundTrip tries again while a webhook is down, if a fault may be why.
func (t userTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	body, err := reread(&request.Body)
	if err != nil {
		return nil, err
	}
	for start := time.Now(); ; {
		request.Body = io.NopCloser(bytes.NewReader(body))
		response, err := t.once(request)
		if err != nil || response.StatusCode < http.StatusInternalServerError || !t.faultBegun() || t.run.Driving() {
			return response, err
		}
		answer, err := reread(&response.Body)
		if err != nil {
			return nil, err
		}
		if !webhookIsDown.Match(answer) || time.Now().After(t.deadlines.Of(start, webhookPatience)) {
			return response, nil
		}
		if err := t.run.Sleep(webhookPause); err != nil {
			return nil, err
		}
	}
}

func (t userTransport) once(request *http.Request) (response *http.Response, err error) {
	// Like anyone else, the user has to wait for a cluster that is away.
	if t.wire.AwayFor(t.cluster) > 0 {
		if _, err := t.run.Wait(run.Forever, func() bool { return t.wire.AwayFor(t.cluster) == 0 || !t.wire.FaultState().Temporary }); err != nil {
			return nil, err
		}
		if t.wire.AwayFor(t.cluster) > 0 {
			return nil, result.BadInput("cluster %q is offline, so the user cannot reach it either; bring it back first", t.cluster)
		}
	}
	err = t.run.Await(func() (err error) {
		response, err = t.wire.Transport(t.actor, t.cluster).RoundTrip(request) //nolint:bodyclose // the caller's to close
		return err
	})
	if err != nil {
		return nil, err
	}
	return response, nil
}

// reread reads a body, and leaves a copy in its place.
func reread(body *io.ReadCloser) ([]byte, error) {
	if *body == nil {
		return nil, nil
	}
	content, err := io.ReadAll(*body)
	_ = (*body).Close()
	*body = io.NopCloser(bytes.NewReader(content))
	return content, err
}

// unread spares a caller that wants only errors the decoding of an object.
type unread struct{ http.RoundTripper }

func (u unread) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := u.RoundTripper.RoundTrip(request)
	if err == nil && response.StatusCode < http.StatusMultipleChoices {
		_ = response.Body.Close()
		response.Body, response.ContentLength = io.NopCloser(strings.NewReader(`{"apiVersion":"v1","kind":"Unread"}`)), -1
	}
	return response, err
}
