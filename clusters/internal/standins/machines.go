package standins

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/sim/backend"
)

// machine is what lies behind a Node object.
type machine struct {
	// lost is when it went offline, or zero.
	lost time.Time
	// boots counts the outages that ended its containers.
	boots int
}

func (m machine) offline() bool { return !m.lost.IsZero() }

type machines struct {
	mu     sync.Mutex
	byNode map[string]machine
	// clusterBoots counts for every node.
	clusterBoots int
}

func (all *machines) get(node string) machine {
	all.mu.Lock()
	defer all.mu.Unlock()
	m := all.byNode[node]
	m.boots += all.clusterBoots
	return m
}

func (all *machines) set(node string, offline, stopped bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if node == "" {
		if stopped {
			all.clusterBoots++
		}
		return
	}
	m := all.byNode[node]
	if stopped {
		m.boots++
	}
	if !offline {
		m.lost = time.Time{}
	} else if !m.offline() {
		m.lost = time.Now()
	}
	if all.byNode == nil {
		all.byNode = map[string]machine{}
	}
	all.byNode[node] = m
}

// TakeOffline implements backend.Machines. A lost node's kubelet falls silent; with no node, every stand-in does.
func (s *Set) TakeOffline(_ context.Context, node string, how backend.Outage) error {
	return s.switchMachine(node, true, how == backend.Stopped)
}

// BringBack implements backend.Machines.
func (s *Set) BringBack(_ context.Context, node string) error {
	if err := s.switchMachine(node, false, false); err != nil {
		return err
	}
	s.kubelet.addAll(podKind.Kind, "")
	s.kubelet.static.resume()
	return nil
}

func (s *Set) switchMachine(node string, offline, stopped bool) error {
	known := node == ""
	for i := range s.config.Nodes {
		known = known || node == backend.NodeName(i)
	}
	if !known {
		return fmt.Errorf("cluster %q has no node %q: it has %d, from node-1 on", s.config.Name, node, s.config.Nodes)
	}
	s.machines.set(node, offline, stopped)
	if node == "" {
		s.loop.Freeze(offline)
	} else {
		s.nodes.queue.Add(control.Key("", node))
	}
	return nil
}
