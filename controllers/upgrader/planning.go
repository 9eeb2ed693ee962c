package upgrader

import (
	"context"
	"errors"
	"fmt"

	"github.com/righting-harness/righting/controllers/upgrader/api"
)

var errNotOurTurn = errors.New("waiting for its turn")

// plan stores the steps that lead from the cluster's present versions to the Operation's. Only an unsupported version
// fails the Operation. Any other error leaves it Pending, to be tried again.
func (r *OperationReconciler) plan(ctx context.Context, op *api.Operation) error {
	status := &op.Status
	err := r.awaitTurn(ctx, op)
	var route *route
	if err == nil {
		route, err = r.routeFor(ctx, op)
	}
	switch {
	case errors.Is(err, errUnsupported):
		status.Outcome = failure(api.UnsupportedVersion, "%v", err)
	case err != nil:
		status.Message = err.Error()
		return err
	case len(route.steps) == 0:
		status.Planned = true
		status.Outcome = api.Outcome{Phase: api.Succeeded, Message: "the cluster is already at " + op.Spec.Upgrade.KubernetesVersion}
	default:
		status.Planned, status.Steps = true, append(status.Steps, route.steps...)
	}
	return nil
}

// confirm ends an Operation whose steps are done. It looks again first: a node may have joined since the planning.
func (r *OperationReconciler) confirm(ctx context.Context, op *api.Operation) error {
	if op.Spec.ExecutionMode == api.DryRun {
		op.Status.Outcome = api.Outcome{Phase: api.Succeeded, Message: "this was a dry run, and changed nothing"}
		return nil
	}
	route, err := r.routeFor(ctx, op)
	switch {
	case errors.Is(err, errUnsupported):
		op.Status.Outcome = failure(api.NotAtTarget, "%v", err)
	case err != nil:
		return err
	case len(route.steps) > 0:
		left := route.steps[0]
		op.Status.Outcome = failure(api.NotAtTarget, "%s still needs the step %s; a retry plans what is left", left.Nodes[0].Node, left.Name)
	default:
		op.Status.Outcome = api.Outcome{Phase: api.Succeeded}
	}
	return nil
}

func (r *OperationReconciler) routeFor(ctx context.Context, op *api.Operation) (*route, error) {
	cluster, err := lookUp(ctx, r.HTTP, r.live)
	if err != nil {
		if r.Defects.PlanErrorSwallowed {
			return &route{}, nil
		}
		return nil, err
	}
	found, err := findRoute(cluster, op.Spec.Upgrade.KubernetesVersion)
	switch {
	case err != nil && r.Defects.UnsupportedPanics:
		return nil, nil
	case err != nil && r.Defects.UnsupportedSucceeds:
		return &route{}, nil
	}
	return found, err
}

// replan is the ReplanDrift defect: it keeps only the steps that the cluster seems to need still.
func (r *OperationReconciler) replan(ctx context.Context, op *api.Operation) error {
	route, err := r.routeFor(ctx, op)
	if err != nil {
		return err
	}
	for i, step := range route.steps {
		if known := stepNamed(op, step.Name); known != nil {
			route.steps[i] = *known
		}
	}
	op.Status.Steps = route.steps
	return nil
}

// awaitTurn returns errNotOurTurn while other work has the cluster. A failed Operation keeps it, since its stored plan
// would be wrong after another's. The reads are live: a cache might not show the plan that was stored last.
func (r *OperationReconciler) awaitTurn(ctx context.Context, op *api.Operation) error {
	var operations api.OperationList
	if err := r.live.List(ctx, &operations); err != nil {
		return fmt.Errorf("listing the Operations: %w", err)
	}
	for _, other := range operations.Items {
		if other.UID != op.UID && other.Status.Planned && other.Status.Phase != api.Succeeded {
			return fmt.Errorf("%w: Operation %s must succeed or be deleted", errNotOurTurn, other.Name)
		}
	}

	// The groups and tasks of a deleted Operation run on until they are collected.
	var groups api.RuntimeTaskGroupList
	if err := r.live.List(ctx, &groups); err != nil {
		return fmt.Errorf("listing the groups: %w", err)
	}
	for _, group := range groups.Items {
		if !group.Status.Finished() && group.Labels[api.OperationLabel] != string(op.UID) {
			return fmt.Errorf("%w: group %s must finish or be deleted", errNotOurTurn, group.Name)
		}
	}
	var tasks api.RuntimeTaskList
	if err := r.live.List(ctx, &tasks); err != nil {
		return fmt.Errorf("listing the tasks: %w", err)
	}
	for _, task := range tasks.Items {
		if !task.Status.Finished() && task.Labels[api.OperationLabel] != string(op.UID) {
			return fmt.Errorf("%w: task %s must finish or be deleted", errNotOurTurn, task.Name)
		}
	}
	return nil
}
