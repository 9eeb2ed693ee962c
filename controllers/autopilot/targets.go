package autopilot

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/righting-harness/righting/controllers/autopilot/api"
)

// begin returns the status of a new attempt. Its targets are resolved now, once.
func begin(plan *api.Plan, attempt string, nodes inventory) api.PlanStatus {
	status := api.PlanStatus{Attempt: attempt, ObservedGeneration: plan.Generation, State: api.SchedulableWait}
	for _, command := range plan.Spec.Commands {
		update := command.Update
		controllers, controllersErr := resolve(update.Targets.Controllers, update.Platforms, nodes[Controller])
		workers, workersErr := resolve(update.Targets.Workers, update.Platforms, nodes[Worker])
		progress := api.CommandStatus{State: api.SchedulableWait, Controllers: controllers, Workers: workers}

		err := errors.Join(controllersErr, workersErr)
		if err == nil && len(controllers)+len(workers) == 0 {
			err = errors.New("the targets match no node")
		}
		if err != nil {
			progress.State, status.State, status.Message = api.IncompleteTargets, api.IncompleteTargets, err.Error()
		}
		status.Commands = append(status.Commands, progress)
	}
	return status
}

// resolve lists a group's targets in name order. The error names each one that cannot be updated.
func resolve(group *api.TargetGroup, platforms map[string]api.Artifact, nodes map[string]*node) ([]api.Target, error) {
	if group == nil {
		return nil, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(group.Discovery.Selector)
	if err != nil {
		return nil, fmt.Errorf("the selector is invalid: %w", err)
	}
	names := sets.New[string]()
	if static := group.Discovery.Static; static != nil {
		names.Insert(static.Nodes...)
	}
	for name, n := range nodes {
		if selector.Matches(labels.Set(n.GetLabels())) {
			names.Insert(name)
		}
	}

	var targets []api.Target
	var problems []error
	for _, name := range sets.List(names) {
		target := api.Target{Name: name, State: api.SignalPending}
		if n := nodes[name]; n == nil {
			target.State, target.Message = api.SignalMissingNode, "there is no such node"
		} else if _, ok := platforms[n.platform()]; !ok {
			target.State, target.Message = api.SignalMissingPlatform, "the Plan has no binary for "+n.platform()
		}
		if target.State != api.SignalPending {
			problems = append(problems, fmt.Errorf("%s: %s", name, target.Message))
		}
		targets = append(targets, target)
	}
	return targets, errors.Join(problems...)
}
