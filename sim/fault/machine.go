package fault

import (
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

var machineKinds = []plan.Kind{
	clusterOutage("goes offline", backend.Paused, placeMachineOutages,
		"Nothing in it runs, connections to it are refused, and controllers that live in it reach nothing. On kind its nodes are paused."),
	clusterOutage("is powered off", backend.Stopped, nil, "It goes offline. On kind its nodes are stopped, and boot when it comes back."),
	clusterOutage("is partitioned", backend.Partitioned, nil, "Requests get no answer, and time out after 45s. On kind its nodes drop all packets."),
	{Topic: outages, Action: ClusterBack{}, Sentence: `cluster {cluster} comes back`, Example: `cluster "edge" comes back`, Doc: "Ends any outage of the cluster."},
	nodeOutage("goes offline", backend.Paused, "Its kubelet falls silent, and in time its pods are evicted. On kind, node-1 also holds the API server."),
	nodeOutage("is powered off", backend.Stopped, "It goes offline, by being stopped."),
	nodeOutage("is partitioned", backend.Partitioned, "It goes offline, by losing its packets."),
	{Topic: outages, Action: NodeBack{}, Sentence: `node {node:string}( in cluster {cluster}) comes back`, Example: `node "node-2" comes back`, Doc: "Ends any outage of the node."},
}

func clusterOutage(words string, how backend.Outage, places func(*plan.Survey), doc string) plan.Kind {
	return plan.Kind{
		Topic: outages, Action: ClusterOutage{How: how}, Places: places, Doc: doc,
		Sentence: `cluster {cluster} ` + words + `( for {for:duration})`, Example: `cluster "edge" ` + words,
	}
}

func nodeOutage(words string, how backend.Outage, doc string) plan.Kind {
	return plan.Kind{
		Topic: outages, Action: NodeOutage{How: how}, Doc: doc,
		Sentence: `node {node:string}( in cluster {cluster}) ` + words + `( for {for:duration})`, Example: `node "node-2" ` + words,
	}
}

// ClusterOutage takes a whole cluster away.
type ClusterOutage struct {
	Cluster string
	How     backend.Outage
	For     time.Duration
}

// Do implements plan.Action.
func (a ClusterOutage) Do(w *world.World) error {
	c, err := w.View.Cluster(a.Cluster)
	if err != nil {
		return err
	}
	outage := machineOutage(w, c, "", a.How, a.For)
	outage.Link = wire.Link{Target: c.Name, State: linkState(a.How == backend.Partitioned)}
	return w.Outages.Begin(outage)
}

// ClusterBack ends that.
type ClusterBack struct{ Cluster string }

// Do implements plan.Action.
func (a ClusterBack) Do(w *world.World) error { return w.Outages.End("", a.Cluster) }

// NodeOutage takes one node away.
type NodeOutage struct {
	Node, Cluster string
	How           backend.Outage
	For           time.Duration
}

// Do implements plan.Action.
func (a NodeOutage) Do(w *world.World) error {
	c, err := clusterWithNode(w, a.Cluster, a.Node)
	if err != nil {
		return err
	}
	return w.Outages.Begin(nodeLoss(w, c, a.Node, a.How, a.For))
}

func clusterWithNode(w *world.World, cluster, node string) (*view.Cluster, error) {
	c, err := w.View.Cluster(cluster)
	if err != nil {
		return nil, err
	}
	nodes := make([]string, c.Nodes)
	for i := range nodes {
		nodes[i] = backend.NodeName(i)
	}
	if !slices.Contains(nodes, node) {
		return nil, result.BadInput("cluster %q has no node %q; its nodes are %v", c.Name, node, nodes)
	}
	return c, nil
}

func nodeLoss(w *world.World, c *view.Cluster, node string, how backend.Outage, d time.Duration) world.Outage {
	outage := machineOutage(w, c, node, how, d)
	outage.Link, outage.NodeLoss = wire.Link{Target: c.Name + "/" + node, State: wire.Cut}, fmt.Sprintf("%s of cluster %q was %s", node, c.Name, how)
	return outage
}

// NodeBack ends that.
type NodeBack struct{ Node, Cluster string }

// Do implements plan.Action.
func (a NodeBack) Do(w *world.World) error {
	c, err := w.View.Cluster(a.Cluster)
	if err != nil {
		return err
	}
	return w.Outages.End("", c.Name+"/"+a.Node)
}

// machineOutage takes away a node, or with "" all of a cluster's.
func machineOutage(w *world.World, c *view.Cluster, node string, how backend.Outage, d time.Duration) world.Outage {
	var stopsAPI int32
	if node == "" && w.Config.Backend.Traits().Containers {
		stopsAPI = 1
	}
	return world.Outage{For: d, TakeAway: func() error {
		w.View.Refresh()
		c.Outages.Add(stopsAPI)
		return c.TakeOffline(w.Ctx, node, how)
	}, BringBack: func() error {
		defer c.Outages.Add(-stopsAPI)
		return c.BringBack(w.Ctx, node)
	}}
}

func placeMachineOutages(s *plan.Survey) {
	placeStuckClusters(s)
	how := map[bool]backend.Outage{false: backend.Paused, true: backend.Partitioned}
	for t, place := range targetsOf(s, world.ClusterTarget) {
		placeOutages(s, place, func(silent bool, d time.Duration) plan.Action { return ClusterOutage{t.Name, how[silent], d} })
		for i := range t.Nodes {
			node := ref.Object{Cluster: s.Cluster(t.Name), Kind: "node", Name: backend.NodeName(i)}
			placeOutages(s, node.String(), func(silent bool, d time.Duration) plan.Action {
				return NodeOutage{node.Name, node.Cluster, how[silent], d}
			})
		}
	}
}
