package upgrader

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/upgrader"
	"github.com/righting-harness/righting/controllers/upgrader/api"
)

func registerRules(s *righting.Suite) {
	rule := func(words string, check func(*memory, view) error) { s.Check(words, words, onView(check)) }
	rule("at most one upgrade task is active", oneTask)
	rule("the control plane has never skipped a minor version", noMinorSkipped)
	rule("no kubelet has been ahead of the API server, or more than two minor versions behind", withinSkew)
	rule("a successful Operation has brought the whole cluster to its version", succeededIsTrue)
	rule("no command that was recorded as complete has run again", func(m *memory, v view) error { return m.commandLog.noRepeat(v) })
	rule("a failed Operation runs nothing until I ask for a retry", quietAfterFailure)
}

// memory is what the rules keep from one moment to the next.
type memory struct {
	commandLog commandLog
	// failures holds, for each Operation that waits for a retry, how things stood when it was first seen to fail.
	failures map[types.UID]failureSnapshot
	// began holds the index of the cluster's state when each Operation was first seen, or 0 if it was over by then.
	began map[types.UID]int
}

type failureSnapshot struct {
	generation int64
	tasks      []*api.RuntimeTask
}

func oneTask(_ *memory, v view) error {
	var active []string
	for _, task := range v.tasks {
		if task.Active() {
			active = append(active, task.Name)
		}
	}
	if len(active) > 1 {
		return fmt.Errorf("%s are active together", strings.Join(active, " and "))
	}
	return nil
}

func noMinorSkipped(_ *memory, v view) error {
	for i := 1; i < len(v.past.states); i++ {
		from, to := v.past.states[i-1].APIServer, v.past.states[i].APIServer
		if from.Major != to.Major || max(from.Minor, to.Minor)-min(from.Minor, to.Minor) > 1 {
			return fmt.Errorf("the API server went from %s to %s", from, to)
		}
	}
	return nil
}

func withinSkew(_ *memory, v view) error {
	for _, state := range v.past.states {
		var outside []string
		for name, node := range state.Nodes {
			if server := state.APIServer.Minor; node.Kubelet.Minor > server || node.Kubelet.Minor+2 < server {
				outside = append(outside, name)
			}
		}
		if len(outside) > 0 {
			name := slices.Min(outside)
			return fmt.Errorf("the kubelet of %s was at %s, and the API server at %s", name, state.Nodes[name].Kubelet, state.APIServer)
		}
	}
	return nil
}

// succeededIsTrue accepts any state since the Operation began, as a later one may have moved the cluster on.
func succeededIsTrue(m *memory, v view) error {
	if m.began == nil {
		m.began = map[types.UID]int{}
	}
	for _, op := range v.operations {
		if _, seen := m.began[op.UID]; !seen && op.Status.Phase != api.Succeeded {
			m.began[op.UID] = max(0, len(v.past.states)-1)
		}
		if op.Status.Phase != api.Succeeded || op.Spec.ExecutionMode == api.DryRun || len(v.past.states) == 0 {
			continue
		}
		version := op.Spec.Upgrade.KubernetesVersion
		err := allAt(v.past.now(), version)
		if err != nil && !slices.ContainsFunc(v.past.states[m.began[op.UID]:], func(s upgrader.Versions) bool { return allAt(s, version) == nil }) {
			return fmt.Errorf("the Operation %q for %s has Succeeded, and %w", op.Name, version, err)
		}
	}
	return nil
}

// quietAfterFailure remembers the failure, so an Operation cannot pass by clearing it.
func quietAfterFailure(m *memory, v view) error {
	for _, op := range v.operations {
		before, waiting := m.failures[op.UID]
		if !waiting || before.generation != op.Generation {
			if op.Status.Phase == api.Failed && op.Status.ObservedGeneration == op.Generation {
				if m.failures == nil {
					m.failures = map[types.UID]failureSnapshot{}
				}
				m.failures[op.UID] = failureSnapshot{op.Generation, v.tasks}
			}
			continue
		}
		for _, task := range v.tasks {
			unmoved := func(old *api.RuntimeTask) bool {
				return old.UID == task.UID && !old.Spec.Paused && old.Status == task.Status
			}
			if task.Labels[api.OperationLabel] == string(op.UID) && !task.Spec.Paused && !slices.ContainsFunc(before.tasks, unmoved) {
				return fmt.Errorf("task %s ran after the Operation %q had failed, and nobody asked for a retry", task.Name, op.Name)
			}
		}
	}
	return nil
}
