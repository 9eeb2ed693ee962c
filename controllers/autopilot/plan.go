package autopilot

import (
	"context"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/controllers/autopilot/api"
)

// PlanReconciler carries out the Plan.
type PlanReconciler struct {
	// HTTP reaches each controller node's readiness endpoint, http://NAME/readyz.
	HTTP    *http.Client
	Timings Timings
	Defects Defects

	client client.Client
	live   client.Reader
}

// SetupWithManager adds the reconciler to a manager made with PlanOptions.
func (r *PlanReconciler) SetupWithManager(mgr manager.Manager) error {
	r.client, r.live = mgr.GetClient(), mgr.GetAPIReader()
	// An attempt under way polls, so only the start of a new one needs an event.
	newAttempt := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return r.attemptOf(e.ObjectOld.(*api.Plan)) != r.attemptOf(e.ObjectNew.(*api.Plan))
	}}
	return builder.ControllerManagedBy(mgr).
		For(&api.Plan{}, builder.WithPredicates(newAttempt)).
		WithOptions(retrying(r.Timings.Ready)).
		Complete(r)
}

// Reconcile records what the nodes report, and signals at most one more.
func (r *PlanReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	plan := &api.Plan{}
	if err := r.client.Get(ctx, request.NamespacedName, plan); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	attempt, saved := r.attemptOf(plan), plan.Status.DeepCopy()
	if saved.Attempt == attempt && saved.State.Final() {
		return reconcile.Result{}, nil
	}
	nodes, err := readNodes(ctx, r.live, plan)
	if err != nil {
		return reconcile.Result{}, err
	}
	if saved.Attempt != attempt {
		plan.Status = begin(plan, attempt, nodes)
	}

	command, underWay := r.observe(plan, nodes)
	if !underWay {
		return reconcile.Result{}, r.save(ctx, plan)
	}
	if next := r.next(ctx, plan, command, nodes); next != nil {
		err = r.signal(ctx, plan, command, next)
	} else if !equality.Semantic.DeepEqual(saved, &plan.Status) {
		err = r.save(ctx, plan)
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: r.Timings.Poll}, nil
}

// next returns the node to signal now, if any. No controller is taken down unless all of them are ready.
func (r *PlanReconciler) next(ctx context.Context, plan *api.Plan, command int, nodes inventory) *node {
	progress := &plan.Status.Commands[command]
	next := pick(&plan.Spec.Commands[command].Update, progress, nodes)
	if next == nil || next.role == Worker {
		return next
	}
	ctx, cancel := context.WithTimeout(ctx, r.Timings.Ready)
	defer cancel()
	for _, controller := range progress.Controllers {
		if _, err := fetch(ctx, r.HTTP, "http://"+controller.Name+"/readyz"); err != nil {
			plan.Status.Message = fmt.Sprintf("waiting for %s to be ready: %v", controller.Name, err)
			return nil
		}
	}
	return next
}

// signal sends a command to a node.
func (r *PlanReconciler) signal(ctx context.Context, plan *api.Plan, command int, n *node) error {
	// This write fails if the cached Plan is out of date, so a Plan that was edited or deleted signals nobody.
	plan.Status.State = api.Schedulable
	if err := r.save(ctx, plan); err != nil {
		return err
	}

	update := plan.Spec.Commands[command].Update
	n.signal = &api.Signal{
		PlanID: plan.Spec.ID, PlanUID: plan.UID, Attempt: plan.Status.Attempt, Command: command,
		Version: update.Version, ForceUpdate: update.ForceUpdate, Artifact: update.Platforms[n.platform()],
	}
	if err := writeSignal(ctx, r.client, n.Object, n.DeepCopyObject().(client.Object), n.signal); err != nil {
		return err
	}

	plan.Status.State = api.SchedulableWait
	n.targetIn(&plan.Status.Commands[command]).State = api.SignalSent
	return r.save(ctx, plan)
}

func (r *PlanReconciler) save(ctx context.Context, plan *api.Plan) error {
	if err := r.client.Status().Update(ctx, plan); err != nil {
		return fmt.Errorf("saving the Plan's status: %w", err)
	}
	return nil
}
