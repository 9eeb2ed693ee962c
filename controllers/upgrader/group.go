package upgrader

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/controllers/upgrader/api"
)

// GroupReconciler takes a group through its nodes, one task at a time.
type GroupReconciler struct {
	Timings Timings
	Defects Defects

	children
}

// SetupWithManager adds the reconciler to a manager made with Options.
func (r *GroupReconciler) SetupWithManager(mgr manager.Manager) error {
	r.children = childrenOf(mgr)
	return builder.ControllerManagedBy(mgr).
		For(&api.RuntimeTaskGroup{}).
		Owns(&api.RuntimeTask{}).
		WithOptions(retrying(requestTimeout)).
		Complete(r)
}

// Reconcile records the result of the task under way, and starts the next if it succeeded.
func (r *GroupReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	group := &api.RuntimeTaskGroup{}
	if err := r.client.Get(ctx, request.NamespacedName, group); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if group.Spec.Paused || group.DeletionTimestamp != nil || group.Status.Phase == api.Succeeded {
		return reconcile.Result{}, nil
	}
	status, saved := &group.Status, group.Status.DeepCopy()

	status.Outcome = api.Outcome{Phase: api.Succeeded}
	for i, node := range group.Spec.Nodes {
		if i == len(status.Tasks) {
			status.Tasks = append(status.Tasks, api.TaskRecord{NodeProgress: node})
		}
		record := &status.Tasks[i]
		switch err := r.observe(ctx, group, node, record); {
		case errors.Is(err, errNotCached):
			return reconcile.Result{RequeueAfter: r.Timings.Poll}, nil
		case err != nil:
			return reconcile.Result{}, err
		}
		if int(record.CompletedCommands) >= len(group.Spec.Commands) {
			continue
		}
		if record.UID == "" {
			return reconcile.Result{}, r.startTask(ctx, group, record)
		}
		status.Outcome = record.Outcome
		break
	}
	if equality.Semantic.DeepEqual(saved, status) {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, r.saveStatus(ctx, group)
}

// observe brings a task's record up to date. Once the record has a result, the task no longer matters.
func (r *GroupReconciler) observe(ctx context.Context, group *api.RuntimeTaskGroup, node api.NodeProgress, record *api.TaskRecord) error {
	if record.UID == "" || record.Finished() && !r.Defects.DeletedTaskReruns {
		return nil
	}
	name, task := taskName(group, node.Node), &api.RuntimeTask{}
	found, err := r.find(ctx, name, record.UID, task)
	switch {
	case err != nil:
		return err
	case !found && r.Defects.DeletedTaskReruns:
		*record = api.TaskRecord{NodeProgress: node}
	case !found:
		record.Outcome = outcomeUnknown("task", name)
	case task.Status.Finished():
		record.Outcome, record.CompletedCommands = task.Status.Outcome, task.Status.CompletedCommands
	case task.Spec.Paused:
		return r.release(ctx, task)
	}
	return nil
}

func (r *GroupReconciler) startTask(ctx context.Context, group *api.RuntimeTaskGroup, record *api.TaskRecord) error {
	task := &api.RuntimeTask{
		ObjectMeta: metav1.ObjectMeta{Name: taskName(group, record.Node), Labels: map[string]string{
			api.OperationLabel: group.Labels[api.OperationLabel],
			api.GroupLabel:     string(group.UID),
			api.NodeLabel:      record.Node,
		}},
		Spec: api.TaskSpec{Work: group.Spec.Work, NodeProgress: record.NodeProgress, DryRun: group.Spec.DryRun, Paused: true},
	}
	return r.start(ctx, group, task, func() {
		record.UID, record.Outcome = task.UID, api.Outcome{Phase: api.Running}
		group.Status.Outcome = record.Outcome
	})
}

func taskName(group *api.RuntimeTaskGroup, node string) string { return group.Name + "-" + node }
