package steps

import (
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/wire"
)

func outageSteps() []definition {
	clusterOutage := func(words string, how backend.Outage, link wire.LinkState, doc string) definition {
		return definition{
			pattern: `cluster {cluster} ` + words + `( for {duration})`, example: `cluster "edge" ` + words, doc: doc,
			act: func(w *World, a Args) error { return w.takeClusterAway(a.Text(0), how, link, a.Duration(1)) },
		}
	}
	breakLink := func(state wire.LinkState, actor, target, duration int) func(*World, Args) error {
		return func(w *World, a Args) error {
			link := wire.Link{Target: a.Text(target), State: state}
			sort := "service"
			if actor >= 0 {
				link.Actor, sort = a.Text(actor), ""
			}
			if err := w.checkTarget(sort, link.Target); err != nil {
				return err
			}
			return w.beginOutage(link, a.Duration(duration), nil, nil)
		}
	}
	return asFaults([]definition{
		clusterOutage("goes offline", backend.Paused, wire.Cut,
			"Nothing in it runs, connections to it are refused, and controllers that live in it reach nothing. On kind its nodes are paused."),
		clusterOutage("is powered off", backend.Stopped, wire.Cut, "The same, but on kind its nodes are stopped, and boot when it comes back."),
		clusterOutage("is partitioned", backend.Partitioned, wire.Silent,
			"Requests get no answer, and time out after 45s. On kind its nodes drop all packets."),
		{
			pattern: `cluster {cluster} comes back`, example: `cluster "edge" comes back`, doc: "Ends any of those.",
			act: func(w *World, a Args) error { return w.endOutage("", a.Text(0)) },
		},
		nodeOutage("goes offline", backend.Paused, "Its kubelet falls silent, and in time its pods are evicted. On kind, node-1 also holds the API server."),
		nodeOutage("is powered off", backend.Stopped, "The same, by stopping it."),
		nodeOutage("is partitioned", backend.Partitioned, "The same, by dropping its packets."),
		{
			pattern: `node {string}( in cluster {cluster}) comes back`, example: `node "node-2" comes back`, doc: "Ends any of those.",
			act: func(w *World, a Args) error {
				c, err := w.cluster(a.Text(1))
				if err != nil {
					return err
				}
				return w.endOutage("", c.name+"/"+a.Text(0))
			},
		}, {
			pattern: `service {target} goes offline( for {duration})`, example: `service "vault" goes offline for 1m`,
			doc: "Connections are refused.", act: breakLink(wire.Cut, -1, 0, 1),
		}, {
			pattern: `service {target} goes silent( for {duration})`, example: `service "vault" goes silent`,
			doc: "Calls hang until it comes back, or their callers give up.", act: breakLink(wire.Silent, -1, 0, 1),
		}, {
			pattern: `service {target} comes back`, example: `service "vault" comes back`, doc: "Ends either.",
			act: func(w *World, a Args) error { return w.endOutage("", a.Text(0)) },
		}, {
			pattern: `the link from {actor} to {target} is cut( for {duration})`, example: `the link from "db" to "main" is cut for 1m`,
			doc: "One controller's connections to a cluster, service or datastore are reset and refused.", act: breakLink(wire.Cut, 0, 1, 2),
		}, {
			pattern: `the link from {actor} to {target} is silent( for {duration})`, example: `the link from "db" to "vault" is silent`,
			doc: "Its traffic is dropped.", act: breakLink(wire.Silent, 0, 1, 2),
		}, {
			pattern: `the link from {actor} to {target} is restored`, example: `the link from "db" to "vault" is restored`, doc: "Ends either.",
			act: func(w *World, a Args) error { return w.endOutage(a.Text(0), a.Text(1)) },
		},
	})
}

func (w *World) checkTarget(sort, name string) error {
	names := w.targetNames(sort)
	if slices.Contains(names, name) {
		return nil
	}
	if sort == "" {
		sort = whatTarget
	}
	return unknown(sort, name, names, cureForTarget)
}

// outage is a broken link, with whatever really takes its target away.
type outage struct {
	wire.Link
	bringBack func() error
}

// beginOutage breaks a link for d, or with 0 until a step ends it. takeAway and bringBack may be nil.
func (w *World) beginOutage(link wire.Link, d time.Duration, takeAway, bringBack func() error) error {
	link.Fault = w.declareFault()
	if slices.ContainsFunc(w.outages, func(o *outage) bool {
		return o.Actor == link.Actor && o.Target == link.Target && o.bringBack != nil && o.Fault.Lasts()
	}) {
		return nil // it is away already, so this fault never fires
	}
	o := &outage{Link: link, bringBack: bringBack}
	w.outages = append(w.outages, o)
	link.Fault.Last(d, func() { w.later(func() error { return w.finishOutage(o) }) })
	w.layer.Break(link)
	if takeAway == nil {
		return nil
	}
	return takeAway()
}

func (w *World) finishOutage(o *outage) error {
	if !o.Fault.Lasts() {
		return nil
	}
	defer o.Fault.End()
	if o.bringBack == nil {
		return nil
	}
	return o.bringBack()
}

// endOutage ends what beginOutage began for exactly this actor and target.
func (w *World) endOutage(actor, target string) error {
	ended := false
	for _, o := range w.outages {
		if o.Actor == actor && o.Target == target && o.Fault.Lasts() {
			if err := w.finishOutage(o); err != nil {
				return err
			}
			ended = true
		}
	}
	if !ended && !w.lenient() {
		return badInput("%q is not away, so it cannot come back; take it away in an earlier step", target)
	}
	return nil
}

// OfflineFor says how long a cluster has been away, or 0.
func (w *World) OfflineFor(name string) time.Duration {
	c, err := w.cluster(name)
	if err != nil {
		w.reject(err)
		return 0
	}
	return w.layer.AwayFor(c.name)
}

func (c *cluster) machines() backend.Machines {
	if machines, real := c.Cluster.(backend.Machines); real {
		return machines
	}
	return c.standIns
}

// machineOutage returns the two halves of taking away a node, or with "" all of a cluster's.
func (w *World) machineOutage(c *cluster, node string, how backend.Outage) (takeAway, bringBack func() error) {
	var stopsAPI int32
	if c.standIns == nil && node == "" {
		stopsAPI = 1
	}
	takeAway = func() error {
		w.refresh()
		c.unreachable.Add(stopsAPI)
		return c.machines().TakeOffline(w.ctx, node, how)
	}
	bringBack = func() error {
		defer c.unreachable.Add(-stopsAPI)
		return c.machines().BringBack(w.ctx, node)
	}
	return takeAway, bringBack
}

func (w *World) takeClusterAway(name string, how backend.Outage, state wire.LinkState, d time.Duration) error {
	c, err := w.cluster(name)
	if err != nil {
		return err
	}
	takeAway, bringBack := w.machineOutage(c, "", how)
	return w.beginOutage(wire.Link{Target: c.name, State: state}, d, takeAway, bringBack)
}

func nodeOutage(words string, how backend.Outage, doc string) definition {
	return definition{
		pattern: `node {string}( in cluster {cluster}) ` + words + `( for {duration})`, example: `node "node-2" ` + words, doc: doc,
		act: func(w *World, a Args) error {
			c, err := w.cluster(a.Text(1))
			if err != nil {
				return err
			}
			node, nodes := a.Text(0), make([]string, c.nodes)
			for i := range nodes {
				nodes[i] = backend.NodeName(i)
			}
			if !slices.Contains(nodes, node) {
				return badInput("cluster %q has no node %q; its nodes are %v", c.name, node, nodes)
			}
			w.ledger.noteImplied("Node", "Pod")
			takeAway, bringBack := w.machineOutage(c, node, how)
			// Nobody calls a node, so its link only keeps the time, and the fault fires by itself.
			return w.beginOutage(wire.Link{Target: c.name + "/" + node, State: wire.Cut}, a.Duration(2), func() error {
				w.outages[len(w.outages)-1].Fault.Fire(fmt.Sprintf("%s of cluster %q was %s", node, c.name, how))
				return takeAway()
			}, bringBack)
		},
	}
}
