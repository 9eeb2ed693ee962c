package steps

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

// someCalls is the part of a pattern that picks requests. It has four placeholders.
const someCalls = `the {nth}( {int}) {calls} by {actor}`

func requestFaultSteps() []definition {
	return asFaults([]definition{{
		pattern: someCalls + ` fail(s) with {error}( and the message {string})(, and so does every one for {duration})`, example: `the next 2 creates of Pod by "db" fail with 500`,
		doc: `Requests are a verb (get, list, watch, create, update, patch, delete, read or write) of Kind, of Kind "name", of the status of Kind, ` +
			`of Kind "name" itself (and not its status), of service "s", or of "/path" on service "s". A name may end in *. For "next", write "3rd" to let two pass. ` +
			`The error is 400, 401, 403, 404, 409, 410, 422, 429, 500, 503, a time-out or a network error, in the API server's own words; ` +
			`a message, such as "exceeded quota", replaces the cause in them. A write that names a resourceVersion gets its 409 from a real change by someone else. ` +
			`"List" and "read" cover an informer's streaming list.`,
		check: checkError(4),
		act: onSomeCalls(func(a Args) wire.Rule {
			rule := errorRule(a, 4)
			rule.Linger = a.Duration(6)
			return rule
		}),
	}, {
		pattern: `every {calls} by {actor} fails with {error}( and the message {string}) for {duration}`, example: `every delete of Pod by "db" fails with 403 for 2m`,
		doc: "A refusal that lasts from now.", check: checkError(2),
		act: func(w *World, a Args) error {
			match, err := w.matchOf(a.Text(1), a.values[0].calls)
			if err == nil {
				w.refuseFor(match, errorRule(a, 2), a.Duration(4))
			}
			return err
		},
	}, rivalStep(), {
		pattern: `the credential of {actor} is rejected for {duration}`, example: `the credential of "db" is rejected for 5m`,
		doc: "As after a rotation: each new request gets 401.",
		act: func(w *World, a Args) error {
			w.refuseFor(wire.Match{Actor: a.Text(0)}, wire.Rule{Effect: wire.Refuse, Status: http.StatusUnauthorized}, a.Duration(1))
			return nil
		},
	}, {
		pattern: `the reply/replies to ` + someCalls + ` is/are lost`, example: `the reply to the next create of Pod by "db" is lost`,
		doc: "The server acts, and the caller gets a network error.", act: onSomeCalls(effect(wire.LoseReply)),
	}, {
		pattern: someCalls + ` is/are delayed by {duration}`, example: `the next update of Database by "db" is delayed by 10s`,
		doc: "It reaches the server late.",
		act: onSomeCalls(func(a Args) wire.Rule { return wire.Rule{Effect: wire.Delay, Delay: a.Duration(4)} }),
	}, {
		pattern: someCalls + ` hang(s)`, example: `the next get of service "vault" by "db" hangs`,
		doc: "It is never answered.", act: onSomeCalls(effect(wire.Hang)),
	}, {
		pattern: `the {nth} {kind}( {string})( in cluster {cluster}) created by {actor} vanishes( at once)( after {duration})`,
		example: `the next Pod created by "db" vanishes at once`,
		doc:     `Someone else deletes it, with no grace period: before its creator hears the reply or, with "after 1m", later.`, act: armVanishing,
	}, {
		pattern: `right after the {nth} {calls} by {actor}, {step}`, example: `right after the next create of Pod by "db", cluster "main" goes offline for 1m`,
		doc: "Takes another step once that request has succeeded, to place a fault exactly.", act: armDeferred,
	}})
}

func asFaults(definitions []definition) []definition {
	for i := range definitions {
		definitions[i].fault, definitions[i].keepsGoals = true, true
	}
	return definitions
}

func parseError(text string) (value, error) {
	code, err := strconv.Atoi(text)
	switch {
	case text == "a time-out":
		code = http.StatusGatewayTimeout
	case err == nil && !wire.CanRefuseWith(code):
		return value{}, fmt.Errorf("%d is no error that can be injected; use 400, 401, 403, 404, 409, 410, 422, 429, 500, 503 or 504", code)
	}
	return value{text: text, number: code}, nil
}

// checkError and errorRule read the error at a placeholder, and the message after it.
func checkError(at int) func(*scope, Args) error {
	return func(_ *scope, a Args) error {
		if a.Int(at) == 0 && a.given(at+1) {
			return errors.New("a network error brings no answer, and so no message; give a status code, or drop the message")
		}
		return nil
	}
}

func errorRule(a Args, at int) wire.Rule {
	if a.Int(at) == 0 {
		return wire.Rule{Effect: wire.NetworkError}
	}
	return wire.Rule{Effect: wire.Refuse, Status: a.Int(at), Message: a.Text(at + 1)}
}

func effect(e wire.Effect) func(Args) wire.Rule {
	return func(Args) wire.Rule { return wire.Rule{Effect: e} }
}

// declareFault declares the current step as a fault.
func (w *World) declareFault() *wire.Fault { return w.layer.Declare(w.step.Text, w.step.Line) }

// Fault declares a fault of a registered step's own. Any goroutine may call what it returns.
func (w *World) Fault(description string) (fired func()) {
	fault := w.layer.Declare(description, w.step.Line)
	return func() { fault.Fire(description) }
}

func onSomeCalls(ruleOf func(Args) wire.Rule) func(*World, Args) error {
	return func(w *World, a Args) (err error) {
		rule := ruleOf(a)
		rule.Fault, rule.Skip, rule.Count = w.declareFault(), a.Int(0), a.count(1)
		if rule.Match, err = w.matchOf(a.Text(3), a.values[2].calls); err == nil {
			w.layer.AddRule(rule)
		}
		return err
	}
}

func (w *World) refuseFor(match wire.Match, rule wire.Rule, d time.Duration) {
	rule.Match, rule.Fault = match, w.declareFault()
	w.layer.AddRule(rule)
	rule.Fault.Last(d, rule.Fault.End)
}

// matchOf turns a step's words into a Match. With no cluster, it covers every cluster that the controller calls.
func (w *World) matchOf(actor string, calls callsRef) (wire.Match, error) {
	match := wire.Match{Actor: actor, Call: trace.Call{Verb: calls.verb, Subresource: calls.subresource}, Itself: calls.itself}
	if calls.service != "" {
		match.Target, match.Name = calls.service, calls.path
		return match, w.checkTarget("service", calls.service)
	}
	ref := calls.object
	named, err := w.cluster(ref.cluster)
	if err != nil {
		return match, err
	}
	kind, err := named.resolve(w.ctx, ref.kind)
	for _, c := range w.clusters {
		if err != nil && ref.cluster == "" {
			kind, err = c.resolve(w.ctx, ref.kind)
		}
	}
	match.Target, match.Kind, match.Namespace, match.Name = ref.cluster, kind.Kind, ref.namespace, ref.name
	if kind.Namespaced && ref.name != "" {
		match.Namespace = cmp.Or(ref.namespace, defaultNamespace)
	}
	return match, err
}

func armVanishing(w *World, a Args) error {
	match, err := w.matchOf(a.Text(4), callsRef{verb: "create", object: newObjectRef(a.Text(3), a.Text(1), a.Text(2))})
	if err != nil {
		return err
	}
	fault, delay, known := w.declareFault(), a.Duration(5), maps.Clone(w.byName)
	w.layer.AddTrigger(wire.Trigger{Match: match, Skip: a.Int(0), Act: func(e trace.Event) {
		if known[e.Target] == nil {
			return // a cluster that was added after this step
		}
		if delay == 0 {
			w.vanish(known[e.Target], e, fault)
			return
		}
		fault.Last(delay, func() {
			w.vanish(known[e.Target], e, fault)
			fault.End()
		})
	}})
	return nil
}

// vanish deletes the object that an event created, unless it is gone already. Any goroutine may call it.
func (w *World) vanish(c *cluster, creation trace.Event, fault *wire.Fault) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(creation.Object); err != nil {
		w.fail(err)
		return
	}
	kinds, _ := c.Kinds(w.ctx) // with no answer, the delete finds nothing and the fault does not fire
	kind, _ := kinds.Find(object.GroupVersionKind())
	options := fmt.Sprintf(`{"gracePeriodSeconds":0,"propagationPolicy":"Background","preconditions":{"uid":%q}}`, object.GetUID())
	request, err := http.NewRequestWithContext(w.ctx, http.MethodDelete, "http://cluster.invalid"+kind.Path(object.GetNamespace(), object.GetName()), strings.NewReader(options))
	if err != nil {
		w.fail(err)
		return
	}
	request.Header.Set("Content-Type", "application/json")
	if response, err := w.layer.Transport(w.user, creation.Target).RoundTrip(request); err == nil {
		_ = response.Body.Close()
		if response.StatusCode < http.StatusMultipleChoices {
			fault.Fire(fmt.Sprintf("%s, made by %s#%d, was deleted", creation.Subject(), creation.Actor, creation.Life))
		}
	}
}

func armDeferred(w *World, a Args) error {
	match, err := w.matchOf(a.Text(2), a.values[1].calls)
	if err != nil {
		return err
	}
	fault, inner := w.declareFault(), a.values[3].nested[0]
	w.layer.AddTrigger(wire.Trigger{Match: match, Skip: a.Int(0), Act: func(trace.Event) {
		taken := make(chan struct{})
		w.later(func() error {
			defer close(taken)
			interrupted := w.step
			defer func() { w.step = interrupted }()
			w.step = a.step
			fault.Withdraw()
			return inner.act(w, inner.args(a.step))
		})
		// The request's caller waits, so that the step lands before whatever it does next.
		select {
		case <-taken:
		case <-time.After(deferredPatience):
		case <-w.ctx.Done():
		}
		_ = sched.Sleep(w.ctx, w.sched, 0, a.step.Text) // an error means that the scenario is over
	}})
	return nil
}

// deferredPatience frees a caller whose deferred step is itself waiting for that caller.
const deferredPatience = 5 * time.Second
