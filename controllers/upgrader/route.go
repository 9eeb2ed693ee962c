package upgrader

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/righting-harness/righting/controllers/upgrader/api"
)

var errUnsupported = errors.New("unsupported version")

// farthest bounds a jump, so that a slip such as v1.290.1 is refused and not begun.
const farthest = 10

// route is a list of steps. It has none if the cluster is already at the target.
type route struct {
	steps []api.Step
	// at is the cluster as those steps will leave it.
	at cluster
}

// findRoute plans the way to a version within the skew policy: the control plane moves one minor version at a time,
// and no kubelet gets ahead of it or falls further behind.
func findRoute(from cluster, version string) (*route, error) {
	server := from.APIServer
	target, err := ParseVersion(version)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", errUnsupported, err)
	case target.Major != server.Major:
		return nil, fmt.Errorf("%w: %s and %s differ in their major version", errUnsupported, server, target)
	case target.Minor+1 < server.Minor:
		return nil, fmt.Errorf("%w: %s is more than one minor version below %s", errUnsupported, target, server)
	case target.Minor > server.Minor+farthest:
		return nil, fmt.Errorf("%w: %s is more than %d minor versions above %s", errUnsupported, target, farthest, server)
	}

	r := &route{at: from}
	r.at.Nodes = maps.Clone(from.Nodes)
	switch {
	case target.Minor > server.Minor:
		r.moveKubelets(server)
	case target.Minor < server.Minor:
		r.moveKubelets(target)
	}
	for minor := server.Minor + 1; minor < target.Minor; minor++ {
		r.moveCluster(steppingStone(target.Major, minor))
	}
	r.moveCluster(target)
	if from.KubeProxy != target {
		r.add("upgrade-kube-proxy", target, from.controlPlane[:1], api.UpgradeKubeProxy)
	}
	return r, nil
}

// steppingStone is the release at which a jump visits a minor version. As upstream does, it avoids v1.24.0.
func steppingStone(major, minor uint) Version {
	if major == 1 && minor == 24 {
		return Version{major, minor, 2}
	}
	return Version{major, minor, 0}
}

// moveKubelets brings every kubelet to a version, and leaves the control plane where it is.
func (r *route) moveKubelets(to Version) {
	nodes := slices.DeleteFunc(slices.Concat(r.at.controlPlane, r.at.workers), func(node string) bool {
		return r.at.Nodes[node].Kubelet == to
	})
	r.add("upgrade-kubelets", to, nodes, api.UpgradeKubelet)
	for _, node := range nodes {
		r.at.Nodes[node] = NodeVersions{Kubelet: to, Config: r.at.Nodes[node].Config}
	}
}

// moveCluster brings the control plane to a version, and then the workers.
func (r *route) moveCluster(to Version) {
	done := NodeVersions{Kubelet: to, Config: to}
	move := func(name string, nodes []string, commands ...api.Command) {
		// On the way down, the kubelets have gone ahead.
		if !slices.ContainsFunc(nodes, func(node string) bool { return r.at.Nodes[node].Kubelet != to }) {
			commands = slices.DeleteFunc(commands, func(c api.Command) bool { return c == api.UpgradeKubelet })
		}
		r.add(name, to, nodes, commands...)
		for _, node := range nodes {
			r.at.Nodes[node] = done
		}
	}
	behind := func(nodes []string) []string {
		return slices.DeleteFunc(slices.Clone(nodes), func(node string) bool { return r.at.Nodes[node] == done })
	}
	if r.at.APIServer != to {
		move("upgrade-apply", r.at.controlPlane[:1], api.FetchKubeadm, api.UpgradeApply, api.UpgradeKubelet)
		r.at.APIServer = to
	}
	move("upgrade-cp", behind(r.at.controlPlane), api.FetchKubeadm, api.UpgradeNode, api.UpgradeKubelet)
	move("upgrade-worker", behind(r.at.workers), api.FetchKubeadm, api.UpgradeKubelet, api.UpgradeNode)
}

func (r *route) add(name string, version Version, nodes []string, commands ...api.Command) {
	if len(nodes) == 0 {
		return
	}
	step := api.Step{Name: version.String() + "-" + name, Work: api.Work{Version: version.String(), Commands: commands}}
	for _, node := range nodes {
		step.Nodes = append(step.Nodes, api.NodeProgress{Node: node})
	}
	r.steps = append(r.steps, step)
}
