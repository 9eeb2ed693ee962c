package upgrader

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/upgrader"
)

func registerProgress(s *righting.Suite) {
	s.Check("the whole cluster is at Kubernetes {string}", `the whole cluster is at Kubernetes "v1.29.1"`, withInstallation(wholeClusterAt))
	s.Check("the command {string} has run {int} time(s) on {string}", `the command "fetch-kubeadm" has run 1 time on "node-2"`,
		withInstallation(commandHasRun))
	s.Check("no upgrade command has run", "no upgrade command has run", withInstallation(nothingHasRun))
	s.Check("the versions have changed in this order:", "the versions have changed in this order:", withInstallation(changedInOrder))
}

// part is a piece of software that has a version.
type part struct {
	name    string
	version upgrader.Version
}

// visibleParts leaves out the nodes' configuration, which an operator does not think of as having a version.
func visibleParts(state upgrader.Versions) []part {
	parts := []part{{"API server", state.APIServer}, {"kube-proxy", state.KubeProxy}}
	for _, node := range slices.Sorted(maps.Keys(state.Nodes)) {
		parts = append(parts, part{"kubelet of " + node, state.Nodes[node].Kubelet})
	}
	return parts
}

// allAt names a part of the cluster that is not at a version.
func allAt(state upgrader.Versions, version string) error {
	want, err := upgrader.ParseVersion(version)
	if err != nil {
		return err
	}
	parts := visibleParts(state)
	for _, node := range slices.Sorted(maps.Keys(state.Nodes)) {
		parts = append(parts, part{"configuration of " + node, state.Nodes[node].Config})
	}
	for _, p := range parts {
		if p.version != want {
			return fmt.Errorf("the %s is at %s", p.name, p.version)
		}
	}
	return nil
}

func wholeClusterAt(_ *righting.World, inst *installation, args righting.Args) error {
	return allAt(inst.hosts.history().now(), args.String(0))
}

func commandHasRun(_ *righting.World, inst *installation, args righting.Args) error {
	which, err := inst.nodeCommand(args.String(2), args.String(0))
	if err != nil {
		return err
	}
	count := inst.hosts.history().count(func(r run) bool { return r.node == which.node && r.Command == which.command })
	if count != args.Int(1) {
		return fmt.Errorf("the number of runs is %d", count)
	}
	return nil
}

func nothingHasRun(_ *righting.World, inst *installation, _ righting.Args) error {
	if runs := inst.hosts.history().runs; len(runs) > 0 {
		return fmt.Errorf("%s has run on %s", runs[0].Command, runs[0].node)
	}
	return nil
}

// changedInOrder takes a row for each change since the start: the part, and its new version.
func changedInOrder(_ *righting.World, inst *installation, args righting.Args) error {
	var want, got []string
	for _, row := range args.Table() {
		want = append(want, strings.Join(row, " to "))
	}
	if len(want) == 0 {
		return righting.BadInput(errors.New("give a table with a row for each change, such as | API server | v1.29.1 |"))
	}
	states := inst.hosts.history().states
	for i := 1; i < len(states); i++ {
		before := visibleParts(states[i-1])
		for j, p := range visibleParts(states[i]) {
			if p != before[j] {
				got = append(got, fmt.Sprintf("%s to %s", p.name, p.version))
			}
		}
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("the changes were: [%s]", strings.Join(got, "; "))
	}
	return nil
}
