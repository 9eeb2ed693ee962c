package upgrader

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/righting-harness/righting/controllers/upgrader"
	"github.com/righting-harness/righting/controllers/upgrader/api"
)

// hosts models the software on a cluster's machines. It does as it is told, even against the skew policy: that is for
// the rules to judge.
type hosts struct {
	mu          sync.Mutex
	commandTime time.Duration
	kubeadm     map[string]upgrader.Version
	// broken holds the commands that fail, each with the function that says that its fault has fired.
	broken map[nodeCommand]func()
	past   history
}

type nodeCommand struct {
	node    string
	command api.Command
}

// history only grows, so a rule that compares it with a slightly older view of the cluster stays true.
type history struct {
	// runs are the commands begun.
	runs []run
	// states are the cluster's versions: at the start, and after each command that succeeded. None is ever changed.
	states []upgrader.Versions
}

type run struct {
	node string
	upgrader.Invocation
}

func (h history) now() upgrader.Versions { return h.states[len(h.states)-1] }

func (h history) count(match func(run) bool) int {
	count := 0
	for _, r := range h.runs {
		if match(r) {
			count++
		}
	}
	return count
}

func newHosts(nodes []string, version upgrader.Version) *hosts {
	start := upgrader.Versions{APIServer: version, KubeProxy: version, Nodes: map[string]upgrader.NodeVersions{}}
	for _, node := range nodes {
		start.Nodes[node] = upgrader.NodeVersions{Kubelet: version, Config: version}
	}
	return &hosts{
		commandTime: 2 * time.Second,
		kubeadm:     map[string]upgrader.Version{},
		broken:      map[nodeCommand]func(){},
		past:        history{states: []upgrader.Versions{start}},
	}
}

func (h *hosts) history() history {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.past
}

func (h *hosts) nodes() []string { return slices.Sorted(maps.Keys(h.history().now().Nodes)) }

// change makes a new state out of the present one.
func (h *hosts) change(edit func(*upgrader.Versions) error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	state := h.past.now()
	state.Nodes = maps.Clone(state.Nodes)
	if err := edit(&state); err != nil {
		return err
	}
	h.past.states = append(h.past.states, state)
	return nil
}

// setBroken makes a command fail, or with nil work again.
func (h *hosts) setBroken(which nodeCommand, fired func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.broken[which] = fired
}

func (h *hosts) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	_ = json.NewEncoder(w).Encode(h.history().now())
}

// host is one node's machine.
type host struct {
	*hosts
	node string
}

func (h host) Run(ctx context.Context, invocation upgrader.Invocation) error {
	h.mu.Lock()
	h.past.runs = append(h.past.runs, run{h.node, invocation})
	fired, done := h.broken[nodeCommand{h.node, invocation.Command}], time.NewTimer(h.commandTime)
	h.mu.Unlock()

	defer done.Stop()
	select {
	case <-done.C:
	case <-ctx.Done():
		return ctx.Err()
	}
	if fired != nil {
		fired()
		return errors.New("no space left on device")
	}
	version, err := upgrader.ParseVersion(invocation.Version)
	if err != nil {
		return err
	}
	return h.change(func(state *upgrader.Versions) error { return h.apply(state, invocation.Command, version) })
}

func (h host) apply(state *upgrader.Versions, command api.Command, version upgrader.Version) error {
	needsKubeadm := command == api.UpgradeApply || command == api.UpgradeNode
	if needsKubeadm && h.kubeadm[h.node] != version {
		return fmt.Errorf("kubeadm %s is not installed", version)
	}
	node := state.Nodes[h.node]
	switch command {
	case api.FetchKubeadm:
		h.kubeadm[h.node] = version
	case api.UpgradeApply:
		state.APIServer, node.Config = version, version
	case api.UpgradeNode:
		node.Config = version
	case api.UpgradeKubelet:
		node.Kubelet = version
	case api.UpgradeKubeProxy:
		state.KubeProxy = version
	default:
		return errors.New("command not found")
	}
	state.Nodes[h.node] = node
	return nil
}
