package kind

import (
	"context"
	"fmt"

	"github.com/righting-harness/righting/clusters/kind/internal/docker"
	"github.com/righting-harness/righting/sim/backend"
)

// silenced is how node-1 goes away alone. It holds the API server, which outlives a node on every backend, so only
// its kubelet is stopped.
const silenced backend.Outage = "silenced"

// partition inserts or deletes the rules that drop all traffic to and from a node. Taking the container off its
// network instead would rename its interface, and lose the routes to other nodes' pods.
const partition = `for rule in "INPUT -i" "OUTPUT -o" "FORWARD -i" "FORWARD -o"; do iptables --wait "$0" $rule eth0 -j DROP || exit; done`

// commands returns the arguments of docker that begin and end an outage of a container.
func commands(how backend.Outage, container string) (begin, end []string) {
	switch how {
	case backend.Paused:
		return []string{"pause", container}, []string{"unpause", container}
	case backend.Stopped:
		return []string{"stop", "-t", "0", container}, []string{"start", container}
	case backend.Partitioned:
		return []string{"exec", container, "sh", "-c", partition, "--insert"}, []string{"exec", container, "sh", "-c", partition, "--delete"}
	case silenced:
		return []string{"exec", container, "systemctl", "stop", "kubelet"}, []string{"exec", container, "systemctl", "start", "kubelet"}
	}
	return nil, nil
}

func (c *cluster) nodeIndex(name string) (int, error) {
	for node := range c.kindCluster.containers {
		if backend.NodeName(node) == name {
			return node, nil
		}
	}
	return 0, fmt.Errorf("cluster %q has no node %q", c.name, name)
}

// TakeOffline implements backend.Machines. What is away already stays away in the manner that it went.
func (c *cluster) TakeOffline(ctx context.Context, name string, how backend.Outage) error {
	if begin, _ := commands(how, ""); begin == nil {
		return fmt.Errorf("a machine cannot be %q", how)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notReusable.Store(true)
	if name == "" {
		return c.takeAllOffline(ctx, how)
	}
	node, err := c.nodeIndex(name)
	switch {
	case err != nil || c.outages[node] != "":
		return err
	case c.wholeOutage != "":
		return fmt.Errorf("%s cannot go offline while all of cluster %q is", name, c.name)
	case node == 0:
		how = silenced
	}
	begin, _ := commands(how, c.kindCluster.containers[node])
	if _, err := docker.Do(ctx, begin...); err != nil {
		return err
	}
	c.outages[node] = how
	return nil
}

func (c *cluster) takeAllOffline(ctx context.Context, how backend.Outage) error {
	if c.wholeOutage != "" {
		return nil
	}
	if err := c.Suspend(ctx); err != nil {
		return err
	}
	c.wholeOutage = how
	return c.kindCluster.eachNode(func(node int) (err error) {
		if begin, _ := commands(how, c.kindCluster.containers[node]); c.runsAlone(node) {
			_, err = docker.Do(ctx, begin...)
		}
		return err
	})
}

// runsAlone says whether a node's container is untouched by an outage of its own.
func (c *cluster) runsAlone(node int) bool {
	return c.outages[node] == "" || c.outages[node] == silenced
}

// BringBack implements backend.Machines.
func (c *cluster) BringBack(ctx context.Context, name string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if name != "" {
		node, err := c.nodeIndex(name)
		if err != nil {
			return err
		}
		if c.wholeOutage != "" {
			return fmt.Errorf("%s cannot come back while all of cluster %q is offline", name, c.name)
		}
		if err := c.endOutage(ctx, node, c.outages[node]); err != nil {
			return err
		}
		c.outages[node] = ""
		return c.deliver(ctx, node)
	}
	whole := c.wholeOutage
	if whole == "" {
		return nil
	}
	c.wholeOutage = ""
	// A node with an outage of its own stays away.
	err := c.kindCluster.eachNode(func(node int) error {
		if !c.runsAlone(node) {
			return nil
		}
		if err := c.endOutage(ctx, node, whole); err != nil {
			return err
		}
		return c.deliver(ctx, node)
	})
	if err != nil {
		return err
	}
	return c.Resume(ctx)
}

func (c *cluster) endOutage(ctx context.Context, node int, how backend.Outage) error {
	if _, end := commands(how, c.kindCluster.containers[node]); end != nil {
		if _, err := docker.Do(ctx, end...); err != nil {
			return err
		}
	}
	if how == backend.Stopped {
		return c.kindCluster.waitForRuntime(ctx, node)
	}
	return nil
}
