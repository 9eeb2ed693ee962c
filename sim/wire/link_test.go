package wire_test

import (
	"context"
	"io"
	"net"
	"testing"
	"time"

	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

const getAtEdge = "GET http://edge/api/v1/nodes/a"

func (f *fixture) breakLink(link wire.Link, d time.Duration) {
	link.Fault = f.activeFault(d)
	f.Break(link)
}

func TestLinks(t *testing.T) {
	const s = time.Second
	away := func(target string, states ...wire.LinkState) (links []wire.Link) {
		for _, state := range states {
			links = append(links, wire.Link{Target: target, State: state, Delay: 5 * s})
		}
		return links
	}
	cutFrom := func(actor string) []wire.Link { return []wire.Link{{Actor: actor, Target: "main", State: wire.Cut}} }
	for name, c := range map[string]struct {
		links            []wire.Link
		lasts            time.Duration
		role             trace.Role
		request, outcome string
		took             time.Duration
		fires            bool
	}{
		"cut":                           {links: cutFrom("op"), request: get, outcome: "refused", fires: true},
		"cut from another actor":        {links: cutFrom("other"), request: get, outcome: "200"},
		"cut from another target":       {links: cutFrom("op"), request: getAtEdge, outcome: "200"},
		"slow":                          {links: away("main", wire.Slow), request: get, outcome: "200", took: 5 * s, fires: true},
		"silent for a while":            {links: away("main", wire.Silent), lasts: 20 * s, request: get, outcome: "200", took: 20 * s, fires: true},
		"a silent cluster times out":    {links: away("main", wire.Silent), request: get, outcome: "timeout", took: 45 * s, fires: true},
		"a silent service does not":     {links: away("vault", wire.Silent), lasts: 90 * s, request: callService, outcome: "200", took: 90 * s, fires: true},
		"the worst fault wins":          {links: away("main", wire.Slow, wire.Cut, wire.Silent), request: get, outcome: "refused", fires: true},
		"its home is away":              {links: away("main", wire.Cut), request: callService, outcome: "refused", fires: true},
		"its home is slow":              {links: away("main", wire.Slow), request: callService, outcome: "200"},
		"another cluster is away":       {links: away("edge", wire.Cut), request: get, outcome: "200"},
		"a stand-in is not cut off":     {links: away("main", wire.Cut), role: trace.StandIn, request: get, outcome: "200"},
		"discovery cannot wait":         {links: away("main", wire.Silent), request: discovery, outcome: "refused", fires: true},
		"discovery cannot be slowed":    {links: away("main", wire.Slow), request: discovery, outcome: "200"},
		"a lost Event is not yet a hit": {links: away("main", wire.Cut), request: "POST http://main/api/v1/events {}", outcome: "refused"},
	} {
		run(t, name, func(f *fixture) {
			f.op.Role = c.role
			for _, link := range c.links {
				f.breakLink(link, c.lasts)
			}
			r := f.send(c.request)
			f.wait(time.Hour)
			equal(f, "outcome", r.outcome, c.outcome)
			equal(f, "took", r.took, c.took)
			equal(f, "reached the server", len(f.served) == 1, c.outcome == "200")
			equal(f, "fired", f.FaultState().Fired == 1, c.fires)
			equal(f, "met a fault", f.op.MetFault(), c.fires)
			for _, o := range f.observed {
				equal(f, "recorded with a fault", o.Fault != 0, c.fires)
			}
		})
	}
}

func TestACutResetsOpenWatchesUntilItEnds(t *testing.T) {
	run(t, "cut", func(f *fixture) {
		main, edge := f.send(watch), f.send("GET http://edge/api/v1/pods?watch=true")
		f.send(watch).cancel()
		f.wait(time.Second)
		f.breakLink(wire.Link{Actor: "op", Target: "main", State: wire.Cut}, time.Minute)
		f.wait(time.Minute + time.Second)
		equal(f, "watches", main.outcome+" "+edge.outcome, "reset open")
		equal(f, "fired", f.fired(), 1)
		equal(f, "afterwards", f.outcomes(get), "200")
	})
}

func TestACutResetsCallsToAServiceThatAreUnderWay(t *testing.T) {
	run(t, "cut", func(f *fixture) {
		f.addStuckService()
		r := f.send(callStuck)
		f.EndWatches(wire.Match{Actor: "op"}, false, f.Declare("a fault in watches", 1, 0))
		f.wait(time.Second)
		equal(f, "after watches were cut", r.outcome, "waiting")
		f.breakLink(wire.Link{Target: "stuck", State: wire.Cut}, 0)
		f.wait(time.Second)
		equal(f, "after the link was cut", r.outcome, "reset")
	})
}

func TestACutDoesNotFireOnWhatIsClosed(t *testing.T) {
	run(t, "a closed connection", func(f *fixture) {
		f.addDatastore()
		f.call(func() error {
			conn, err := f.Dial(f.t.Context(), f.op, "db")
			if err != nil {
				return err
			}
			return conn.Close()
		})
		equal(f, "connected", f.lastEvent().Status, 200)
		f.breakLink(wire.Link{Target: "db", State: wire.Cut}, 0)
		equal(f, "fired", f.fired(), 0)
	})
	run(t, "the watch of an actor that has just been disconnected", func(f *fixture) {
		f.send(watch)
		fault := f.activeFault(0)
		f.op.Disconnect()
		f.Break(wire.Link{Target: "main", State: wire.Cut, Fault: fault})
		equal(f, "fired", f.fired(), 0)
	})
}

func TestTheEndOfAnotherFaultDoesNotRestartASilentCall(t *testing.T) {
	run(t, "silent", func(f *fixture) {
		f.breakLink(wire.Link{Target: "main", State: wire.Silent}, 0)
		f.activeFault(30 * time.Second)
		r := f.send(get)
		f.wait(time.Hour)
		equal(f, "took", r.took, 45*time.Second)
		equal(f, "fired", f.fired(), 1)
	})
}

func TestAwayFor(t *testing.T) {
	run(t, "away", func(f *fixture) {
		f.breakLink(wire.Link{Target: "vault", State: wire.Silent}, time.Minute)
		f.breakLink(wire.Link{Target: "main", State: wire.Slow}, 0)
		f.breakLink(wire.Link{Actor: "op", Target: "main", State: wire.Cut}, 0)
		equal(f, "away from the first instant", f.AwayFor("vault") > 0, true)
		f.wait(time.Second)
		equal(f, "a silent target", f.AwayFor("vault"), time.Second)
		equal(f, "one that is slow, and cut from one actor", f.AwayFor("main"), 0)
		f.wait(time.Minute)
		equal(f, "one that is back", f.AwayFor("vault"), 0)
	})
}

// addDatastore adds "db", which echoes what it is sent.
func (f *fixture) addDatastore() {
	f.must(f.AddEndpoint("db", wire.Endpoint{Dial: func(context.Context) (net.Conn, error) {
		client, server := net.Pipe()
		go func() { _, _ = io.Copy(server, server) }()
		return client, nil
	}}))
}

// call runs an operation that may block, and lets a second pass.
func (f *fixture) call(operation func() error) *string {
	outcome := "waiting"
	go func() { outcome = outcomeOf(operation()) }()
	f.wait(time.Second)
	return &outcome
}

func TestDatastoreConnections(t *testing.T) {
	breakLink := func(state wire.LinkState) func(*fixture, net.Conn) {
		return func(f *fixture, _ net.Conn) { f.breakLink(wire.Link{Target: "db", State: state}, time.Minute) }
	}
	silent := breakLink(wire.Silent)
	for name, c := range map[string]struct {
		before, during func(*fixture, net.Conn)
		// What a write, the read of its echo, and a new connection have come to.
		write, read, dial string
	}{
		"healthy":         {write: "ok", read: "ok", dial: "ok"},
		"cut":             {before: breakLink(wire.Cut), write: "reset", read: "reset", dial: "refused"},
		"silent":          {before: silent, write: "waiting", read: "waiting", dial: "waiting"},
		"silent and back": {before: silent, during: func(f *fixture, _ net.Conn) { f.wait(time.Minute) }, write: "ok", read: "ok", dial: "ok"},
		"disconnected":    {before: func(f *fixture, _ net.Conn) { f.op.Disconnect() }, write: killed, read: "reset", dial: "cancelled"},
		"a deadline set beforehand": {before: func(f *fixture, conn net.Conn) {
			silent(f, conn)
			f.must(conn.SetDeadline(time.Now().Add(2 * time.Second)))
		}, write: "timeout", read: "timeout", dial: "waiting"},
		"a deadline that cancels a write": {before: silent, during: func(f *fixture, conn net.Conn) {
			f.must(conn.SetWriteDeadline(time.Now()))
		}, write: "timeout", read: "waiting", dial: "waiting"},
	} {
		run(t, name, func(f *fixture) {
			f.addDatastore()
			var conn net.Conn
			dial := func(address string) *string {
				return f.call(func() (err error) { conn, err = f.Dial(f.t.Context(), f.op, address); return err })
			}
			equal(f, "dialling a service", *dial("vault:1"), "unknown host")
			equal(f, "the first dial", *dial("db:5432"), "ok")
			equal(f, "recorded", f.lastEvent().Call, trace.Call{Target: "db", Verb: "connect"})
			first := conn
			if c.before != nil {
				c.before(f, first)
				f.wait(time.Second)
			}
			write := f.call(func() error { _, err := first.Write([]byte("x")); return err })
			read := f.call(func() error { _, err := first.Read(make([]byte, 1)); return err })
			again := dial("db")
			if c.during != nil {
				c.during(f, first)
				f.wait(time.Second)
			}
			contains(f, *write, c.write)
			equal(f, "read", *read, c.read)
			equal(f, "dial", *again, c.dial)
		})
	}
}
