package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"syscall"
	"time"

	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
)

// Transport carries an actor's requests to a target or, if that is empty, to the host that each names.
func (l *Layer) Transport(a *Actor, target string) http.RoundTripper {
	return &transport{layer: l, actor: a, target: target}
}

type transport struct {
	layer  *Layer
	actor  *Actor
	target string
}

const dryRun = "dry run"

// exchange is one request on its way through the layer.
type exchange struct {
	*transport
	endpoint Endpoint
	request  *http.Request
	key      string
	event    trace.Event
	// reply is as in Observation.
	reply uint32
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	body, err := drain(req.Body)
	if err != nil {
		return nil, err
	}
	if t.actor.alive.Err() != nil {
		return nil, errKilled
	}
	target := t.target
	if target == "" {
		target = req.URL.Hostname()
	}
	endpoint, _ := t.layer.Endpoint(target)
	if endpoint.Transport == nil {
		return nil, unknownHost(target)
	}
	call := readCall(target, endpoint, req, body)
	if call.Kind == "Secret" {
		t.layer.trace.Secrets.AddSecret(body)
	}
	ctx, end := t.actor.whileAlive(req.Context())
	x := &exchange{
		transport: t, endpoint: endpoint, request: wantJSON(ctx, req), key: schedulingKey(t.actor, call, req, body),
		event: trace.Event{Type: trace.Request, Actor: t.actor.Name, Life: t.actor.Life, Role: t.actor.Role, Call: call, Conditional: t.actor.Role == trace.Controller && isConditional(call, body)},
	}
	if len(body) > 0 {
		x.request.Body, x.request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	var response *http.Response
	if call.Verb == "" || (call.Kind == "Event" && call.IsWrite() && t.actor.Role == trace.Controller) {
		response, err = x.sendUnscheduled()
	} else {
		response, err = x.sendScheduled(ctx, end)
	}
	if err != nil {
		end(err)
		return nil, err
	}
	response.Body = &closer{ReadCloser: response.Body, end: end}
	return response, nil
}

// sendUnscheduled serves discovery and Events. Their callers hold mutexes, so they can be neither parked nor delayed.
func (x *exchange) sendUnscheduled() (*http.Response, error) {
	if link, _ := x.layer.brokenLink(x.actor, x.event.Target); link != nil && link.State != Slow {
		if x.event.Verb == "" { // a controller that starts during an outage may get no further
			x.actor.met.Store(true)
			link.Fault.Fire(fmt.Sprintf("%s discovery of %s", x.actor, x.event.Target))
		}
		return nil, connectionError("dial", syscall.ECONNREFUSED)
	}
	if fault := x.layer.partialDiscoveryOf(x.actor); fault != nil && x.event.Verb == "" {
		return x.discoverPartly(fault)
	}
	return x.endpoint.Transport.RoundTrip(x.request)
}

func (x *exchange) sendScheduled(ctx context.Context, end context.CancelCauseFunc) (*http.Response, error) {
	l, asked := x.layer, x.event.Name
	// The scenario's own goroutine drives the scheduler, so it cannot wait for it.
	if x.actor.Role != trace.Scenario {
		if err := l.sched.ParkSeeded(ctx, x.key); err != nil {
			return nil, context.Cause(ctx)
		}
	}
	var s *stream
	if x.event.Verb == "watch" || x.endpoint.KindOf == nil {
		s = l.open(ctx, x.actor, x.event.Call, end)
	}
	rule, response, err := x.attempt(ctx)
	if err != nil && ctx.Err() != nil && rule.Effect == 0 && x.event.Fault == 0 {
		if l.sched.Virtual() {
			return nil, context.Cause(ctx) // those who give up at one instant race, so they stay out of the trace
		}
		err = context.Cause(ctx)
	}
	applied := err == nil && response.StatusCode < http.StatusMultipleChoices && x.event.Text != dryRun
	if err == nil && (rule.Effect == LoseReply || rule.Effect == KillAfter) {
		_ = response.Body.Close()
		// Not io.EOF or a reset, which client-go would quietly retry for a read.
		response, err = nil, fmt.Errorf("the reply was lost: %w", connectionError("read", syscall.ETIMEDOUT))
		if rule.Status != 0 {
			response, err = x.refuse(rule), nil
		}
	}
	if err != nil {
		x.event.Text = err.Error()
	} else {
		x.event.Status = response.StatusCode
	}
	if ctx.Err() != nil && x.actor.Role != trace.Scenario && l.sched.Park(x.actor.alive, x.key) != nil {
		return nil, errKilled
	}
	event := l.trace.Add(x.event)
	l.observer(Observation{Event: event, Asked: asked, From: x.actor, Landed: applied, Reply: x.reply})
	if applied {
		l.runTriggers(event)
	}
	if rule.Effect == KillBefore || rule.Effect == KillAfter {
		x.actor.Kill()
		return nil, errKilled
	}
	if applied && err == nil && rule.Effect != LoseReply && x.event.Verb == "watch" {
		response.Body = newWatch(ctx, l, s, response.Body)
	}
	return response, err
}

// attempt takes the request over its link and past the rules, to the server if they let it.
func (x *exchange) attempt(ctx context.Context) (Rule, *http.Response, error) {
	l := x.layer
	var timeout time.Duration
	if x.endpoint.KindOf != nil {
		timeout = healthCheckTimeout
	}
	met, err := l.applyLinkFaults(ctx, x.actor, x.event.Call, x.key, timeout)
	if met != nil {
		x.event.Fault = met.number
	}
	if err != nil {
		return Rule{}, nil, err
	}
	rule := l.ruleFor(x.actor, x.event.Call)
	if rule.Effect == ConcurrentWrite && !x.concurrentWrite() {
		rule = Rule{} // there was nothing that anyone could change
	}
	if rule.Effect != 0 {
		x.event.Fault, x.event.Source = rule.Fault.number, callSite(ctx)
		rule.Fault.fireAt(x.actor, x.event.Call, x.event.Source)
	}
	switch rule.Effect {
	case Refuse:
		if rule.Status != http.StatusConflict {
			return rule, x.refuse(rule), nil
		}
		response, err := x.conflict(rule)
		return rule, response, err
	case NetworkError:
		return rule, nil, connectionError("dial", syscall.ECONNREFUSED)
	case KillBefore:
		return rule, nil, errKilled
	case Hang:
		<-ctx.Done()
		return rule, nil, context.Cause(ctx)
	case Delay:
		if err := sched.Sleep(ctx, l.sched, rule.Delay, x.key); err != nil {
			return rule, nil, err
		}
	}
	response, err := x.send()
	return rule, response, err
}

// send passes the request to the server, and notes what a cluster answered.
func (x *exchange) send() (*http.Response, error) {
	if refused := x.layer.makeStale(x); refused != nil {
		return refused, nil
	}
	response, err := x.endpoint.Transport.RoundTrip(x.request)
	if err != nil {
		return nil, err
	}
	if x.endpoint.KindOf == nil {
		return x.noteReply(response)
	}
	failed := response.StatusCode >= http.StatusBadRequest
	if !failed && !x.event.IsWrite() {
		return response, nil
	}
	body, err := drain(response.Body)
	if err != nil {
		return nil, err
	}
	if !failed && isAbridged(x.request.Context(), body) {
		body = abridge(x.event.Call, body)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	switch {
	case failed:
		var status struct{ Message string }
		_ = json.Unmarshal(body, &status) // a body that is no Status has no message
		x.event.Text = status.Message
	case x.request.URL.Query().Has("dryRun"):
		x.event.Text = dryRun
	default:
		x.event.Object, x.event.Created = body, response.StatusCode == http.StatusCreated && x.event.Subresource == ""
		if x.event.Verb == "create" && x.event.Created {
			x.event.Name = metadataOf(body).Name
		}
		if x.event.Created {
			x.event.Reconcile = CallerOf(x.request.Context())
		}
		x.layer.trace.Secrets.AddPasswords(body)
		if x.event.Kind == "Secret" {
			x.layer.trace.Secrets.AddSecret(body)
		}
		if x.event.Subresource == "token" || x.event.Kind == "TokenReview" {
			x.layer.trace.Secrets.AddTokens(body)
		}
	}
	return response, nil
}

// noteReply hashes a service's answer to a create, unless that is a stream.
func (x *exchange) noteReply(response *http.Response) (*http.Response, error) {
	if x.event.Verb != "create" || response.ContentLength <= 0 {
		return response, nil
	}
	body, err := drain(response.Body)
	if err != nil {
		return nil, err
	}
	x.reply, response.Body = crc32.ChecksumIEEE(body), io.NopCloser(bytes.NewReader(body))
	return response, nil
}

func drain(body io.ReadCloser) ([]byte, error) {
	if body == nil || body == http.NoBody {
		return nil, nil
	}
	defer func() { _ = body.Close() }()
	var buffer bytes.Buffer
	_, err := io.Copy(&buffer, body)
	return buffer.Bytes(), err
}

// closer ends a request's context when its body is closed.
type closer struct {
	io.ReadCloser
	end context.CancelCauseFunc
}

func (c *closer) Close() error {
	c.end(context.Canceled)
	return c.ReadCloser.Close()
}
