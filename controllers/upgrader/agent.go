package upgrader

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/controllers/upgrader/api"
)

// Invocation is one command for a Host.
type Invocation struct {
	// Operation is the UID of the Operation that asked, for the host's journal.
	Operation string
	Command   api.Command
	Version   string
}

// Host is the computer under a node.
type Host interface {
	// Run runs a command. An agent that dies before it reports a command runs it again.
	Run(ctx context.Context, invocation Invocation) error
}

// Agent runs the tasks of one node.
type Agent struct {
	Host    Host
	Timings Timings

	client client.Client
}

// SetupWithManager adds the agent to a manager made with AgentOptions.
func (a *Agent) SetupWithManager(mgr manager.Manager) error {
	a.client = mgr.GetClient()
	// The agent's own reports need no event. The generation alone would miss a task that was replaced unseen.
	newWork := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() || e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration()
	}}
	return builder.ControllerManagedBy(mgr).
		Named("agent").
		For(&api.RuntimeTask{}, builder.WithPredicates(newWork)).
		WithOptions(retrying(0)).
		Complete(a)
}

// Reconcile runs a task's remaining commands, and stops at the first that fails.
func (a *Agent) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	task := &api.RuntimeTask{}
	if err := a.client.Get(ctx, request.NamespacedName, task); err != nil || !task.Active() {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	status := &task.Status
	status.CompletedCommands = max(status.CompletedCommands, task.Spec.CompletedCommands)
	status.Phase = api.Running
	for {
		if int(status.CompletedCommands) >= len(task.Spec.Commands) {
			status.Phase = api.Succeeded
		}
		// A report comes before each command, the first too. It fails if the task is stale or has been deleted.
		if err := a.report(ctx, task); err != nil || status.Finished() {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		command := task.Spec.Commands[status.CompletedCommands]
		switch err := a.run(ctx, task, command); {
		case ctx.Err() != nil:
			return reconcile.Result{}, ctx.Err()
		case err != nil:
			status.Outcome = failure(api.CommandFailed, "%s failed on %s: %v", command, task.Spec.Node, err)
		default:
			status.CompletedCommands++
		}
	}
}

func (a *Agent) run(ctx context.Context, task *api.RuntimeTask, command api.Command) error {
	if task.Spec.DryRun {
		log.FromContext(ctx).Info("Would run", "command", command, "version", task.Spec.Version)
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, a.Timings.Command)
	defer cancel()
	return a.Host.Run(ctx, Invocation{Operation: task.Labels[api.OperationLabel], Command: command, Version: task.Spec.Version})
}

func (a *Agent) report(ctx context.Context, task *api.RuntimeTask) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := a.client.Status().Update(ctx, task); err != nil {
		return fmt.Errorf("reporting on %s: %w", task.Name, err)
	}
	return nil
}
