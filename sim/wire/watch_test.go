package wire_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

const (
	added       = `{"type":"ADDED"}`
	deleted     = `{"type":"DELETED"}`
	bookmark    = `{"type":"BOOKMARK"}`
	endOfList   = `{"type":"BOOKMARK","object":{"metadata":{"annotations":{"k8s.io/initial-events-end":"true"}}}}`
	expiredText = `"reason":"Expired","code":410`
)

func watchesOf(kind string) wire.Match { return wire.Match{Actor: "op", Call: trace.Call{Kind: kind}} }

// emit has the server send events on the watch that was opened last.
func (f *fixture) emit(events ...string) {
	for _, event := range events {
		f.events <- event
	}
	f.wait(time.Second)
}

func (r *reply) events() string { return strings.ReplaceAll(r.body.String(), "\n", "") }

func TestEachEventWaitsForTheScheduler(t *testing.T) {
	run(t, "event", func(f *fixture) {
		r := f.send(watch)
		f.events <- added
		synctest.Wait()
		equal(f, "before a step", r.events(), "")
		f.wait(time.Second)
		equal(f, "after it", r.events(), added)
	})
}

func TestHeldWatches(t *testing.T) {
	for name, c := range map[string]struct {
		kind, during, after string
		events              []string
		fired               int
	}{
		"events come late, in order":  {kind: "Pod", events: []string{added, deleted}, after: added + deleted, fired: 1},
		"another kind is not held":    {kind: "Node", events: []string{added}, during: added, after: added},
		"a bookmark is no hit":        {kind: "Pod", events: []string{bookmark}},
		"the end of the list is held": {kind: "Pod", events: []string{endOfList}, after: endOfList, fired: 1},
	} {
		run(t, name, func(f *fixture) {
			r := f.send(watch)
			f.AddHold(wire.Hold{Match: watchesOf(c.kind), Fault: f.activeFault(time.Minute)})
			f.emit(c.events...)
			f.activeFault(0).End()
			f.wait(time.Second)
			equal(f, "during", r.events(), c.during)
			equal(f, "lags during", f.Lags(f.op), true)
			equal(f, "another actor lags", f.Lags(f.Connect(&wire.Actor{Name: "other"})), false)
			f.wait(time.Minute)
			equal(f, "after", r.events(), c.after)
			equal(f, "lags after", f.Lags(f.op), false)
			equal(f, "the watch", r.outcome, "open")
			equal(f, "fired", f.fired(), c.fired)
		})
	}
}

func TestHowWatchesEnd(t *testing.T) {
	endWatches := func(kind string, expire bool) func(*fixture, *reply) {
		return func(f *fixture, _ *reply) { f.EndWatches(watchesOf(kind), expire, f.Declare("a fault", 1, 0)) }
	}
	for name, c := range map[string]struct {
		end             func(*fixture, *reply)
		outcome         string
		expired, broken bool
	}{
		"by the server":    {end: func(f *fixture, _ *reply) { close(f.events) }, outcome: "200"},
		"by the client":    {end: func(_ *fixture, r *reply) { r.cancel() }, outcome: "cancelled"},
		"cut":              {end: endWatches("Pod", false), outcome: "reset", broken: true},
		"expired":          {end: endWatches("Pod", true), outcome: "200", expired: true, broken: true},
		"another kind cut": {end: endWatches("Node", false), outcome: "open"},
		"events lost": {end: func(f *fixture, _ *reply) {
			f.AddHold(wire.Hold{Match: watchesOf("Pod"), Fault: f.activeFault(time.Minute), Lose: true})
			f.emit(added)
		}, outcome: "200", expired: true, broken: true},
		"a silent link": {end: func(f *fixture, _ *reply) {
			f.breakLink(wire.Link{Target: "main", State: wire.Silent}, time.Minute)
			f.emit(added)
		}, outcome: "timeout", broken: true},
	} {
		// An informer resumes a streaming list with a plain watch, and replaces an expired watch with a streaming list.
		for _, requests := range [][2]string{{watch, watch}, {streamingList, watch}, {watch, streamingList}} {
			run(t, name, func(f *fixture) {
				r := f.send(requests[0])
				c.end(f, r)
				f.wait(2 * time.Minute)
				equal(f, "outcome", r.outcome, c.outcome)
				equal(f, "expired", strings.Contains(r.events(), expiredText), c.expired)
				equal(f, "an event got through", strings.Contains(r.events(), added), false)
				equal(f, "fired", f.FaultState().Fired == 1, c.broken)
				f.send("GET http://main/api/v1/nodes?watch=true")
				equal(f, "lags", f.Lags(f.op), c.broken)
				f.send(requests[1])
				equal(f, "lags once it watches again", f.Lags(f.op), false)
			})
		}
	}
}

func TestStaleLists(t *testing.T) {
	const list = "GET " + pods + "?limit=500&resourceVersion="
	for name, c := range map[string]struct {
		revision, request, outcome, query string
		fired                             int
	}{
		"an informer's first list":  {"5", list + "0", "200", "resourceVersion=5&resourceVersionMatch=Exact", 1},
		"a consistent list":         {"5", list, "200", "limit=500&resourceVersion=", 0},
		"a get":                     {"5", get + "?resourceVersion=0", "200", "resourceVersion=0", 0},
		"a plain watch":             {"5", watch + "&resourceVersion=0", "open", "watch=true&resourceVersion=0", 0},
		"a streaming list":          {"5", streamingList, "422", "", 0},
		"a hold without a revision": {"", list + "0", "200", "limit=500&resourceVersion=0", 0},
	} {
		run(t, name, func(f *fixture) {
			f.AddHold(wire.Hold{Match: watchesOf("Pod"), Fault: f.activeFault(0), Revision: c.revision})
			equal(f, "outcome", f.outcomes(c.request), c.outcome)
			query := ""
			for _, r := range f.served {
				query += r.URL.RawQuery
			}
			equal(f, "query", query, c.query)
			equal(f, "fired", f.fired(), c.fired)
		})
	}
}
