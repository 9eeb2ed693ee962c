package upgrader

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting/controllers/upgrader/api"
)

// startGroup begins a step, or resumes it where its record says that each node stopped.
func (r *OperationReconciler) startGroup(ctx context.Context, op *api.Operation, step *api.Step) error {
	name := op.Name + "-" + step.Name
	if op.Generation > 1 {
		name += fmt.Sprintf("-retry-%d", op.Generation-1)
	}
	group := &api.RuntimeTaskGroup{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{api.OperationLabel: string(op.UID)}},
		Spec: api.GroupSpec{
			Step: step.Name, Work: step.Work, Nodes: slices.Clone(step.Nodes),
			DryRun: op.Spec.ExecutionMode == api.DryRun, Paused: true,
		},
	}
	return r.start(ctx, op, group, func() {
		step.Group, step.Outcome = &api.GroupReference{Name: name, UID: group.UID}, api.Outcome{Phase: api.Running}
		op.Status.Outcome = step.Outcome
	})
}

// observe copies a group's results into its step. The record never goes back, though a cache may.
func (r *OperationReconciler) observe(ctx context.Context, step *api.Step) error {
	if step.Phase == api.Failed {
		return nil
	}
	group := &api.RuntimeTaskGroup{}
	found, err := r.find(ctx, step.Group.Name, step.Group.UID, group)
	switch {
	case err != nil:
		return err
	case !found:
		if err := r.removeTasks(ctx, step.Group); err != nil {
			return err
		}
		step.Outcome = outcomeUnknown("group", step.Group.Name)
		return nil
	case group.Spec.Paused:
		return r.release(ctx, group)
	case group.Status.Phase == "":
		return nil
	}
	for i := range min(len(step.Nodes), len(group.Status.Tasks)) {
		step.Nodes[i].CompletedCommands = max(step.Nodes[i].CompletedCommands, group.Status.Tasks[i].CompletedCommands)
	}
	step.Outcome = group.Status.Outcome
	if step.Phase == api.Succeeded {
		step.Group = nil
	}
	return nil
}

// removeTasks stops a deleted group's tasks now. Left to the garbage collector, one could run on after the Operation
// has said that it failed.
func (r *OperationReconciler) removeTasks(ctx context.Context, group *api.GroupReference) error {
	var tasks api.RuntimeTaskList
	if err := r.live.List(ctx, &tasks, client.MatchingLabels{api.GroupLabel: string(group.UID)}); err != nil {
		return fmt.Errorf("listing the tasks of %s: %w", group.Name, err)
	}
	for i := range tasks.Items {
		if err := r.client.Delete(ctx, &tasks.Items[i]); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting %s: %w", tasks.Items[i].Name, err)
		}
	}
	return nil
}

// removeGroups tidies up after an Operation that has succeeded, whose status tells all that they could.
func (r *OperationReconciler) removeGroups(ctx context.Context, groups []api.RuntimeTaskGroup) error {
	for i := range groups {
		if err := r.client.Delete(ctx, &groups[i], client.Preconditions{UID: &groups[i].UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting %s: %w", groups[i].Name, err)
		}
	}
	return nil
}
