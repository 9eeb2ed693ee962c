package fault

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

var errorKinds = []plan.Kind{{
	Topic: inRequests, Action: Error{}, Places: placeErrors,
	Sentence: someRequests + ` fails/fail with {status:error}( and the message {message:string})(, and so does every one for {for:duration})`,
	Example:  `the next 2 creates of Pod by "db" fail with 500`,
	Doc: `Requests are a verb (get, list, watch, create, update, patch, delete, read or write) of Kind, of Kind "name", of the status of Kind, ` +
		`of Kind "name" itself (and not its status), of service "s", or of "/path" on service "s". A name may end in *. For "next", write "3rd" to let two pass. ` +
		`The error is 400, 401, 403, 404, 409, 410, 422, 429, 500, 503, a time-out or a network error, in the API server's own words; ` +
		`a message, such as "exceeded quota", replaces the cause in them. A write that names a resourceVersion gets its 409 from a real change by someone else. ` +
		`"List" and "read" cover an informer's streaming list.`,
}, {
	Topic: inRequests, Action: Refusal{},
	Sentence: `every {calls} by {actor} fails with {status:error}( and the message {message:string}) for {for:duration}`,
	Example:  `every delete of Pod by "db" fails with 403 for 2m`, Doc: "A refusal that lasts from now.",
}, {
	Topic: inRequests, Action: RejectedCredential{}, Sentence: `the credential of {actor} is rejected for {for:duration}`,
	Example: `the credential of "db" is rejected for 5m`, Doc: "As after a rotation: each new request gets 401.",
}, {
	Topic: inRequests, Action: LandedError{}, Sentence: someRequests + ` lands/land, but fails/fail with {status:error}`,
	Example: `the next create of Pod by "db" lands, but fails with 500`, Doc: "The server acts, and then answers with that error, as when etcd times out.",
}}

// Answer is the error that a request gets.
type Answer struct {
	// Status is 0 for a network error.
	Status  int
	Message string
}

// Validate refuses a message that nothing could carry.
func (a Answer) Validate() error {
	if a.Status == 0 && a.Message != "" {
		return errors.New("a network error brings no answer, and so no message; give a status code, or drop the message")
	}
	return nil
}

func (a Answer) rule() wire.Rule {
	if a.Status == 0 {
		return wire.Rule{Effect: wire.NetworkError}
	}
	return wire.Rule{Effect: wire.Refuse, Status: a.Status, Message: a.Message}
}

// Error fails some requests, and with For every one like them from then on.
type Error struct {
	Requests
	Answer
	For time.Duration
}

// Do implements plan.Action.
func (a Error) Do(w *world.World) error {
	rule := a.rule()
	rule.Duration = a.For
	return a.arm(w, rule)
}

// LandedError lets requests have their effect, and tells their caller that they failed.
type LandedError struct {
	Requests
	Status int
}

// Do implements plan.Action.
func (a LandedError) Do(w *world.World) error {
	return a.arm(w, wire.Rule{Effect: wire.LoseReply, Status: a.Status})
}

// underQuota are the kinds that a ResourceQuota commonly counts.
var underQuota = []string{"Pod", "PersistentVolumeClaim", "Service"}

func placeErrors(s *plan.Survey) {
	for _, p := range s.Places {
		fails := func(status int, d time.Duration) Error { return Error{requestAt(p), Answer{Status: status}, d} }
		s.Add(p.With("error", fails(http.StatusInternalServerError, 0)).Rated(plan.Likely))
		s.Add(p.Randomly("network error", fails(0, 0)))
		s.Add(p.Randomly("time-out", fails(http.StatusGatewayTimeout, 0)))
		refusal := fails(http.StatusForbidden, plan.Lasting)
		switch {
		case p.Kind == "":
			refusal.Status = http.StatusServiceUnavailable
		case !p.IsWrite():
			s.Add(p.Randomly("refusal", refusal))
			continue
		case p.Verb == "create" && slices.Contains(underQuota, p.Kind):
			refusal.Message = "exceeded quota"
		}
		s.Add(p.With("refusal", refusal).Rated(plan.Likely))
		if p.Verb == "create" {
			s.Add(p.With("error after it landed", LandedError{requestAt(p), http.StatusInternalServerError}).Rated(plan.Rare))
		}
	}
	placeRefusedReads(s)
	placeStuckNamespace(s)
	for _, actor := range s.Controllers {
		for _, start := range s.Starts {
			s.Add(plan.Placed{Action: RejectedCredential{actor, plan.Lasting}, Before: start, Immediate: true, Place: ref.Quote(actor), Label: "rejected", Odds: plan.Rare})
		}
	}
}

// placeRefusedReads keeps a controller from a kind that it begins to watch only once there is work.
func placeRefusedReads(s *plan.Survey) {
	watched := map[Watch]bool{}
	for _, r := range s.Requests {
		watch := Watch{r.Actor, ref.Object{Cluster: s.Cluster(r.Target), Kind: r.Kind}}
		if r.Verb != "watch" || watched[watch] || !slices.Contains(s.Controllers, r.Actor) {
			continue
		}
		if watched[watch] = true; r.Life == 1 && s.StartOf(r) >= 0 {
			refusal := Refusal{ref.Calls{Verb: "read", Object: watch.Kind}, r.Actor, Answer{Status: http.StatusForbidden}, plan.Long}
			s.Add(plan.Placed{Action: refusal, Before: s.StartOf(r), Place: fmt.Sprintf("%s by %s", refusal.Calls, ref.Quote(r.Actor)), Label: "long refusal"})
		}
	}
}

// Refusal fails every such request for a time.
type Refusal struct {
	Calls ref.Calls
	Actor string
	Answer
	For time.Duration
}

// Do implements plan.Action.
func (a Refusal) Do(w *world.World) error {
	match, err := w.Targets.Match(a.Actor, a.Calls)
	if err == nil {
		refuse(w, match, a.Answer, a.For)
	}
	return err
}

// RejectedCredential fails all of an actor's requests for a time.
type RejectedCredential struct {
	Actor string
	For   time.Duration
}

// Do implements plan.Action.
func (a RejectedCredential) Do(w *world.World) error {
	refuse(w, wire.Match{Actor: a.Actor}, Answer{Status: http.StatusUnauthorized}, a.For)
	return nil
}

func refuse(w *world.World, match wire.Match, answer Answer, d time.Duration) {
	rule := answer.rule()
	rule.Match, rule.Fault = match, w.DeclareFault()
	w.Wire.AddRule(rule)
	rule.Fault.Last(d, rule.Fault.End)
}
