package wire_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

func TestMatch(t *testing.T) {
	type call = trace.Call
	for _, c := range []struct {
		match, hit, miss call
		itself           bool
	}{
		{match: call{Target: "main"}, hit: call{Target: "main", Kind: "Pod"}, miss: call{Target: "edge"}},
		{match: call{Kind: "Pod"}, hit: call{Kind: "Pod", Subresource: "status"}, miss: call{Kind: "Node"}},
		{match: call{Kind: "Pod"}, itself: true, hit: call{Kind: "Pod"}, miss: call{Kind: "Pod", Subresource: "status"}},
		{match: call{Subresource: "status"}, hit: call{Subresource: "status"}},
		{match: call{Namespace: "shop"}, hit: call{Namespace: "shop"}, miss: call{Namespace: "bank"}},
		{match: call{Name: "db"}, hit: call{Name: "db"}, miss: call{Name: "db-0"}},
		{match: call{Name: "db-*"}, hit: call{Name: "db-0"}, miss: call{Name: "my-db-0"}},
		{match: call{Verb: "update"}, hit: call{Verb: "update"}, miss: call{Verb: "patch"}},
		{match: call{Verb: "write"}, hit: call{Verb: "patch"}, miss: call{Verb: "get"}},
		{match: call{Verb: "read"}, hit: call{Verb: "get"}, miss: call{Verb: "update"}},
		{match: call{Verb: "read"}, hit: call{Verb: "list"}, miss: call{Verb: "watch"}},
		{match: call{Verb: "read"}, hit: call{Verb: "watch", StreamingList: true}},
		{match: call{Verb: "list"}, hit: call{Verb: "list"}, miss: call{Verb: "get"}},
		{match: call{Verb: "list"}, hit: call{Verb: "watch", StreamingList: true}, miss: call{Verb: "watch"}},
		{match: call{Verb: "delete"}, hit: call{Verb: "deletecollection"}, miss: call{Verb: "create"}},
	} {
		m := wire.Match{Actor: "op", Call: c.match, Itself: c.itself}
		hits := func(actor string, c call) bool { return m.Hits(trace.Event{Actor: actor, Call: c}) }
		if got := [3]bool{hits("op", c.hit), hits("op", c.miss), hits("other", c.hit)}; got != [3]bool{true} {
			t.Errorf("%+v on %+v, on %+v and on another actor: got %v", m, c.hit, c.miss, got)
		}
	}
}

func TestEffects(t *testing.T) {
	for name, c := range map[string]struct {
		rule    wire.Rule
		outcome string
		took    time.Duration
		applied bool
		status  int
	}{
		"refuse":        {rule: wire.Rule{Effect: wire.Refuse, Status: 503}, outcome: "503", status: 503},
		"network error": {rule: wire.Rule{Effect: wire.NetworkError}, outcome: "refused"},
		"lose reply":    {rule: wire.Rule{Effect: wire.LoseReply}, outcome: "lost", applied: true},
		"delay":         {rule: wire.Rule{Effect: wire.Delay, Delay: 5 * time.Second}, outcome: "200", took: 5 * time.Second, applied: true, status: 200},
		"long delay":    {rule: wire.Rule{Effect: wire.Delay, Delay: 2 * time.Hour}, outcome: "cancelled", took: time.Hour},
		"hang":          {rule: wire.Rule{Effect: wire.Hang}, outcome: "cancelled", took: time.Hour},
		"kill before":   {rule: wire.Rule{Effect: wire.KillBefore}, outcome: killed},
		"kill after":    {rule: wire.Rule{Effect: wire.KillAfter}, outcome: killed, applied: true},
	} {
		run(t, name, func(f *fixture) {
			c.rule.Count = 1
			f.addRule(c.rule)
			equal(f, "met a fault beforehand", f.op.MetFault(), false)
			r := f.send(update)
			f.wait(time.Hour - time.Second)
			r.cancel()
			f.wait(time.Second)
			e := f.lastEvent()
			equal(f, "outcome", r.outcome, c.outcome)
			equal(f, "took", r.took, c.took)
			equal(f, "reached the server", len(f.served) == 1, c.applied)
			equal(f, "recorded as applied", e.Object != nil, c.applied)
			equal(f, "recorded status", e.Status, c.status)
			equal(f, "recorded fault", e.Fault, 1)
			equal(f, "disconnected", f.op.Alive().Err() != nil, c.outcome == killed)
			equal(f, "met a fault", f.op.MetFault(), true)
			contains(f, f.Records()[0].Where, "op#1 update Pod/shop/a (fixture_test.go:")
		})
	}
}

func TestWhichRequestsARuleHits(t *testing.T) {
	const twoAndAHalf = 2500 * time.Millisecond // requests are a second apart
	for name, c := range map[string]struct {
		rules     []wire.Rule
		activeFor time.Duration
		want      string
	}{
		"count":                     {rules: []wire.Rule{{Count: 2}}, want: "500 500 200 200 200"},
		"skip":                      {rules: []wire.Rule{{Skip: 2, Count: 1}}, want: "200 200 500 200 200"},
		"no match":                  {rules: []wire.Rule{{Count: 1, Match: wire.Match{Call: trace.Call{Verb: "write"}}}}, want: "200 200 200 200 200"},
		"while its fault lasts":     {rules: []wire.Rule{{}}, activeFor: twoAndAHalf, want: "500 500 500 200 200"},
		"lasts from the first hit":  {rules: []wire.Rule{{Skip: 1, Count: 1, Duration: twoAndAHalf}}, want: "200 500 500 500 200"},
		"the earliest wins":         {rules: []wire.Rule{{Count: 1}, {Count: 1, Status: 503}}, want: "500 503 200 200 200"},
		"skip counts another's hit": {rules: []wire.Rule{{Count: 1}, {Skip: 2, Count: 1, Status: 503}}, want: "500 200 503 200 200"},
	} {
		run(t, name, func(f *fixture) {
			for _, r := range c.rules {
				r.Effect, r.Status = wire.Refuse, cmp.Or(r.Status, 500)
				if c.activeFor > 0 {
					r.Fault = f.activeFault(c.activeFor)
				}
				f.addRule(r)
			}
			equal(f, "outcomes", f.outcomes(get, get, get, get, get), c.want)
			equal(f, "fired", f.fired(), strings.Count(c.want, "500"))
		})
	}
}

func TestRuleWithDurationStartsItsFaultOnce(t *testing.T) {
	run(t, "a minute from the first hit", func(f *fixture) {
		f.addRule(wire.Rule{Effect: wire.NetworkError, Count: 1, Duration: time.Minute})
		f.outcomes(get, get)
		f.wait(time.Hour)
		var traced []trace.Type
		for _, e := range f.recorder.File().Events {
			traced = append(traced, e.Type)
		}
		equal(f, "traced", fmt.Sprint(traced), "[fault request request faultEnd]")
	})
}

func TestTriggers(t *testing.T) {
	const dryRun = "PUT " + pods + "/a?dryRun=All {}"
	for name, c := range map[string]struct {
		verb     string
		skip     int
		effect   wire.Effect
		requests []string
		// want numbers the request that sets it off, from 1.
		want string
	}{
		"once":                      {verb: "update", requests: []string{get, update, update}, want: "[2]"},
		"skip":                      {verb: "update", skip: 1, requests: []string{update, get, update, update}, want: "[3]"},
		"not a failure":             {verb: "update", requests: []string{"PUT " + pods + "/missing", update}, want: "[2]"},
		"not a dry run":             {verb: "update", requests: []string{dryRun, update}, want: "[2]"},
		"not a refusal":             {verb: "update", effect: wire.Refuse, requests: []string{update, update}, want: "[2]"},
		"a write with a lost reply": {verb: "update", effect: wire.LoseReply, requests: []string{update, update}, want: "[1]"},
		"not a lost dry run":        {verb: "update", effect: wire.LoseReply, requests: []string{dryRun, update}, want: "[2]"},
		"an apply that creates":     {verb: "create", requests: []string{"PATCH " + pods + "/a {}", "PATCH " + pods + "/new {}"}, want: "[2]"},
		"a post to a service":       {verb: "create", requests: []string{callService, "POST http://vault/keys"}, want: "[2]"},
	} {
		run(t, name, func(f *fixture) {
			if c.effect != 0 {
				f.addRule(wire.Rule{Effect: c.effect, Status: 500, Count: 1})
			}
			var acted []int
			var r *reply
			f.AddTrigger(wire.Trigger{Match: wire.Match{Actor: "op", Call: trace.Call{Verb: c.verb}}, Skip: c.skip, Act: func(trace.Event) {
				acted = append(acted, len(f.observed))
				equal(f, "what the caller has heard", r.outcome, "waiting")
			}})
			for _, request := range c.requests {
				r = f.start(f.t.Context(), f.op, request)
				f.wait(time.Second)
			}
			equal(f, "acted after", fmt.Sprint(acted), c.want)
		})
	}
}

func TestRefusalsAreWordedAsAnAPIServerWould(t *testing.T) {
	const request = "PUT http://main/apis/apps/v1/namespaces/shop/deployments/a/scale {}"
	for code, want := range map[int]struct {
		reason  metav1.StatusReason
		message string
	}{
		400: {metav1.StatusReasonBadRequest, "the server rejected our request"},
		401: {metav1.StatusReasonUnauthorized, "Unauthorized"},
		403: {metav1.StatusReasonForbidden, `User "op" cannot update resource "deployments/scale" in API group "apps" in the namespace "shop"`},
		404: {metav1.StatusReasonNotFound, `deployments.apps "a" not found`},
		409: {metav1.StatusReasonConflict, `deployments.apps "a": the object has been modified`},
		410: {metav1.StatusReasonExpired, "too old resource version"},
		422: {metav1.StatusReasonInvalid, `Deployment.apps "a" is invalid`},
		429: {metav1.StatusReasonTooManyRequests, "Too many requests"},
		500: {metav1.StatusReasonInternalError, "Internal error occurred: etcdserver"},
		503: {metav1.StatusReasonServiceUnavailable, "unable to handle the request"},
		504: {metav1.StatusReasonTimeout, "Timeout: request did not complete"},
	} {
		run(t, fmt.Sprint(code), func(f *fixture) {
			equal(f, "CanRefuseWith", wire.CanRefuseWith(code), true)
			for _, message := range []string{"", "over quota"} {
				f.addRule(wire.Rule{Effect: wire.Refuse, Status: code, Message: message, Count: 1})
				r := f.send(request)
				var status metav1.Status
				f.must(json.Unmarshal([]byte(r.body.String()), &status))
				equal(f, "status", fmt.Sprintln(r.outcome, status.Kind, status.Code, status.Reason), fmt.Sprintln(code, "Status", code, want.reason))
				contains(f, status.Message, cmp.Or(message, want.message))
				equal(f, "recorded text", f.lastEvent().Text, status.Message)
				equal(f, "Retry-After, which would hide the fault", r.header.Get("Retry-After"), "")
			}
		})
	}
	run(t, "other refusals", func(f *fixture) {
		equal(f, "CanRefuseWith(418)", wire.CanRefuseWith(418), false)
		f.addRule(wire.Rule{Effect: wire.Refuse, Status: 403, Count: 2})
		contains(f, f.send("GET http://main/api/v1/nodes").body.String(), "at the cluster scope")
		equal(f, "a service's reply", f.send(callService).body.String(), "Forbidden (request 1)")
	})
}

func TestConcurrentWrites(t *testing.T) {
	const conditionalStatus = "PUT " + pods + `/a/status {"metadata":{"resourceVersion":"7"}}`
	conflict := wire.Rule{Effect: wire.Refuse, Status: 409, Count: 1}
	worded := conflict
	worded.Message = "try later"
	// The fake server checks no versions, so a write that reaches it succeeds.
	for name, c := range map[string]struct {
		rule                     wire.Rule
		request, outcome, served string
		fired                    int
	}{
		"someone else writes first":    {wire.Rule{Effect: wire.ConcurrentWrite, Count: 1}, update, "200", "PATCH /a, PUT /a", 1},
		"nothing to write to":          {wire.Rule{Effect: wire.ConcurrentWrite, Count: 1}, "PUT " + pods + "/missing", "404", "PATCH /missing, PUT /missing", 0},
		"the server finds a conflict":  {conflict, conditional, "200", "PATCH /a, PUT /a", 1},
		"the object, not its status":   {conflict, conditionalStatus, "200", "PATCH /a, PUT /a/status", 1},
		"a conflict in given words":    {worded, conditional, "409", "PATCH /a", 1},
		"a write that expects nothing": {conflict, update, "409", "", 1},
	} {
		run(t, name, func(f *fixture) {
			f.addRule(c.rule)
			equal(f, "outcome", f.outcomes(c.request), c.outcome)
			var served []string
			for i, r := range f.served {
				served = append(served, r.Method+" "+strings.TrimPrefix("http://main"+r.URL.Path, pods))
				equal(f, "annotates", strings.Contains(f.bodies[i], wire.ConcurrentWriteAnnotation), r.Method == "PATCH")
			}
			equal(f, "served", strings.Join(served, ", "), c.served)
			equal(f, "fired", f.fired(), c.fired)
		})
	}
	run(t, "each changes the object", func(f *fixture) {
		f.addRule(wire.Rule{Effect: wire.ConcurrentWrite, Count: 2})
		f.outcomes(update, update)
		equal(f, "the same patch twice", f.bodies[0] == f.bodies[2], false)
	})
	run(t, "a lasting conflict writes once, as it ends", func(f *fixture) {
		f.addRule(wire.Rule{Effect: wire.Refuse, Status: 409, Fault: f.activeFault(time.Minute)})
		equal(f, "outcomes", f.outcomes(conditional, conditional), "409 409")
		f.activeFault(0).End()
		f.wait(time.Second)
		equal(f, "writes while it lasts", len(f.served), 0)
		f.wait(time.Minute)
		equal(f, "writes after it", len(f.served), 1)
		equal(f, "writer", f.lastEvent().Actor, "someone else")
	})
}
