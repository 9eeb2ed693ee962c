package autopilot

import (
	"context"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/controllers/autopilot/api"
)

// Machine is the computer under a node. An agent that dies before it reports a phase repeats that phase, so each
// method must be safe to repeat.
type Machine interface {
	// Version is the version that is running.
	Version() string
	// Stage saves a binary beside the installed one, and returns the version that it says it is.
	Stage(binary []byte) (version string, err error)
	// Install moves the staged binary, if it is still there, over the installed one.
	Install()
	// Restart returns once the installed binary is the one running.
	Restart(ctx context.Context) error
}

// Agent carries out the signals of one node.
type Agent struct {
	Role    Role
	Machine Machine
	// HTTP reaches the artifact server.
	HTTP    *http.Client
	Timings Timings

	client client.Client
	live   client.Reader
}

// SetupWithManager adds the agent to a manager made with AgentOptions.
func (a *Agent) SetupWithManager(mgr manager.Manager) error {
	a.client, a.live = mgr.GetClient(), mgr.GetAPIReader()
	hasWork := predicate.NewPredicateFuncs(func(node client.Object) bool { return api.SignalOf(node).InFlight() })
	return builder.ControllerManagedBy(mgr).
		Named("agent").
		For(a.Role.NewObject(), builder.WithPredicates(hasWork)).
		WithOptions(retrying(a.Timings.Download)).
		Complete(a)
}

// Reconcile takes the node's signal through its remaining phases, and reports each.
func (a *Agent) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	// A cache could show a phase that is over, and a machine cannot take back what it has done.
	node := a.Role.NewObject()
	if err := a.live.Get(ctx, request.NamespacedName, node); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	for signal := api.SignalOf(node); signal.InFlight(); {
		before := node.DeepCopyObject().(client.Object)
		if err := a.advance(ctx, node, signal); err != nil {
			return reconcile.Result{}, err
		}
		if err := writeSignal(ctx, a.client, before, node, signal); err != nil {
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{}, nil
}

// advance does the work of the signal's phase, and moves it to the next.
func (a *Agent) advance(ctx context.Context, node client.Object, signal *api.Signal) error {
	switch signal.Phase {
	case api.Signalled:
		signal.Phase = api.Downloading
		if a.Machine.Version() == signal.Version && !signal.ForceUpdate {
			signal.Phase = api.Completed
		}
	case api.Downloading:
		signal.Phase, signal.Message = a.stage(ctx, signal)
		// A download that ended because the agent is stopping has not failed.
		return ctx.Err()
	case api.Cordoning:
		cordon(node, true)
		signal.Phase = api.ApplyingUpdate
	case api.ApplyingUpdate:
		a.Machine.Install()
		signal.Phase = api.Restart
	case api.Restart:
		if err := a.Machine.Restart(ctx); err != nil {
			return fmt.Errorf("restarting: %w", err)
		}
		signal.Phase = api.UnCordoning
	case api.UnCordoning:
		cordon(node, false)
		signal.Phase = api.Completed
	default:
		signal.Phase, signal.Message = api.Failed, fmt.Sprintf("the phase %q is unknown", signal.Phase)
	}
	return nil
}

// stage puts a verified binary of the right version on the machine, or says why it could not.
func (a *Agent) stage(ctx context.Context, signal *api.Signal) (next api.Phase, message string) {
	binary, err := download(ctx, a.HTTP, signal.Artifact, a.Timings.Download)
	if err != nil {
		return api.FailedDownload, err.Error()
	}
	version, err := a.Machine.Stage(binary)
	if err != nil {
		return api.Failed, fmt.Sprintf("%s cannot be run: %v", signal.URL, err)
	}
	if version != signal.Version {
		return api.Failed, fmt.Sprintf("%s is version %s, and the Plan asks for %s", signal.URL, version, signal.Version)
	}
	return api.Cordoning, ""
}

// cordon keeps new pods off a worker, or lets them back. A controller node runs none.
func cordon(node client.Object, unschedulable bool) {
	if worker, ok := node.(*corev1.Node); ok {
		worker.Spec.Unschedulable = unschedulable
	}
}
