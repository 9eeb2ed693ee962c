package upgrader

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/controllers/upgrader/api"
)

// OperationReconciler plans an Operation and takes it through its steps, one group at a time.
type OperationReconciler struct {
	// HTTP reaches VersionsURL.
	HTTP    *http.Client
	Timings Timings
	Defects Defects

	children
}

// SetupWithManager adds the reconciler to a manager made with Options. It has one worker, so that two Operations
// cannot both find the cluster free.
func (r *OperationReconciler) SetupWithManager(mgr manager.Manager) error {
	r.children = childrenOf(mgr)
	return builder.ControllerManagedBy(mgr).
		For(&api.Operation{}).
		Owns(&api.RuntimeTaskGroup{}).
		WithOptions(retrying(requestTimeout)).
		Complete(r)
}

// Reconcile records the result of the step under way, and starts the next if it succeeded.
func (r *OperationReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	op := &api.Operation{}
	if err := r.client.Get(ctx, request.NamespacedName, op); err != nil || op.DeletionTimestamp != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	var groups api.RuntimeTaskGroupList
	if err := r.client.List(ctx, &groups, client.MatchingLabels{api.OperationLabel: string(op.UID)}); err != nil {
		return reconcile.Result{}, fmt.Errorf("listing the groups: %w", err)
	}
	if op.Status.Phase == api.Succeeded {
		return reconcile.Result{}, r.removeGroups(ctx, groups.Items)
	}
	saved := op.Status.DeepCopy()

	acceptEdit(op)
	next, err := r.advance(ctx, op, groups.Items)
	if next != nil {
		return reconcile.Result{}, r.startGroup(ctx, op, next)
	}
	if !equality.Semantic.DeepEqual(saved, &op.Status) {
		if err := r.saveStatus(ctx, op); err != nil {
			return reconcile.Result{}, err
		}
	}
	if errors.Is(err, errNotOurTurn) || errors.Is(err, errNotCached) {
		return reconcile.Result{RequeueAfter: r.Timings.Poll}, nil
	}
	return reconcile.Result{}, err
}

// acceptEdit reopens a failed Operation that its user has edited since. An edit made before a failure is used up
// here too: it is no consent to go on after one.
func acceptEdit(op *api.Operation) {
	status := &op.Status
	if status.Phase == "" || status.Phase == api.Failed && status.ObservedGeneration != op.Generation {
		status.Outcome = api.Outcome{Phase: api.Pending}
		if step := currentStep(op); step != nil && step.Phase == api.Failed {
			step.Outcome, step.Group = api.Outcome{}, nil
		}
	}
	status.ObservedGeneration = op.Generation
}

// advance brings the status up to date, and returns the step that now needs a group, if any.
func (r *OperationReconciler) advance(ctx context.Context, op *api.Operation, groups []api.RuntimeTaskGroup) (*api.Step, error) {
	if op.Status.Reason == api.InvalidGroup {
		return nil, nil // no step records this failure, so it would pass with its cause, unasked
	}
	if r.Defects.ReplanDrift && op.Status.Planned {
		if err := r.replan(ctx, op); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(groups, func(g api.RuntimeTaskGroup) bool { return stepNamed(op, g.Spec.Step) == nil }); i >= 0 {
		op.Status.Outcome = failure(api.InvalidGroup, "group %s is no part of the plan", groups[i].Name)
		return nil, nil
	}

	for step := currentStep(op); step != nil; step = currentStep(op) {
		if step.Group == nil {
			return step, nil
		}
		if err := r.observe(ctx, step); err != nil {
			return nil, err
		}
		if step.Phase != api.Succeeded {
			op.Status.Outcome = step.Outcome
			return nil, nil
		}
	}

	switch op.Status.Phase {
	case api.Pending:
		// The first step waits for the next pass, so that no group exists before its plan is stored.
		return nil, r.plan(ctx, op)
	case api.Running:
		return nil, r.confirm(ctx, op)
	}
	return nil, nil
}

func currentStep(op *api.Operation) *api.Step {
	return firstStep(op, func(step api.Step) bool { return step.Phase != api.Succeeded })
}

func stepNamed(op *api.Operation, name string) *api.Step {
	return firstStep(op, func(step api.Step) bool { return step.Name == name })
}

func firstStep(op *api.Operation, match func(api.Step) bool) *api.Step {
	if i := slices.IndexFunc(op.Status.Steps, match); i >= 0 {
		return &op.Status.Steps[i]
	}
	return nil
}

func failure(reason api.Reason, format string, args ...any) api.Outcome {
	return api.Outcome{Phase: api.Failed, Reason: reason, Message: fmt.Sprintf(format, args...)}
}
