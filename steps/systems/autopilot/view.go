package autopilot

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/autopilot"
	"github.com/righting-harness/righting/controllers/autopilot/api"
)

// view is what checks see at one moment.
type view struct {
	// plan is nil if there is none.
	plan  *api.Plan
	nodes []nodeView
}

type nodeView struct {
	*machine
	// signal is nil if there is none.
	signal *api.Signal
}

// decoded saves each check from decoding the same objects again after every change.
type decoded struct {
	plan    *api.Plan
	signals map[string]*api.Signal
}

// onView makes a check of a statement about the view.
func onView(check func(*righting.World, view, righting.Args) error) func(*righting.World, righting.Args) error {
	return func(w *righting.World, args righting.Args) error {
		d := righting.State[decoded](w)
		if err := d.decodePlan(w.Get("", "Plan", api.PlanName)); err != nil {
			return err
		}
		v := view{plan: d.plan}
		for _, m := range righting.State[installation](w).machines {
			kind := "ControlNode"
			if m.role == autopilot.Worker {
				kind = "Node"
			}
			v.nodes = append(v.nodes, nodeView{machine: m, signal: d.signal(w.Get("", kind, m.name))})
		}
		return check(w, v, args)
	}
}

func (d *decoded) decodePlan(object *unstructured.Unstructured) error {
	if object == nil {
		d.plan = nil
		return nil
	}
	if d.plan != nil && d.plan.ResourceVersion == object.GetResourceVersion() {
		return nil
	}
	plan := &api.Plan{}
	body := map[string]any{"spec": object.Object["spec"], "status": object.Object["status"]}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(body, plan); err != nil {
		return fmt.Errorf("the Plan cannot be read: %w", err)
	}
	plan.UID, plan.Generation, plan.ResourceVersion = object.GetUID(), object.GetGeneration(), object.GetResourceVersion()
	d.plan = plan
	return nil
}

func (d *decoded) signal(node *unstructured.Unstructured) *api.Signal {
	if node == nil {
		return nil
	}
	annotation := signalText(node)
	signal, known := d.signals[annotation]
	if !known {
		if d.signals == nil {
			d.signals = map[string]*api.Signal{}
		}
		signal = api.ParseSignal(annotation)
		d.signals[annotation] = signal
	}
	return signal
}

func signalText(node *unstructured.Unstructured) string {
	text, _, _ := unstructured.NestedString(node.Object, "metadata", "annotations", api.SignalAnnotation)
	return text
}

// current says that the Plan's status speaks of its present spec.
func (v view) current() bool {
	return v.plan != nil && v.plan.Status.ObservedGeneration == v.plan.Generation
}

// updating names the nodes of a role that are busy with a signal.
func (v view) updating(role autopilot.Role) []string {
	var names []string
	for _, n := range v.nodes {
		if n.role == role && n.signal.InFlight() {
			names = append(names, n.name)
		}
	}
	return names
}

func (v view) node(name string) (nodeView, bool) {
	for _, n := range v.nodes {
		if n.name == name {
			return n, true
		}
	}
	return nodeView{}, false
}
