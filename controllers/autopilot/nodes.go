package autopilot

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting/controllers/autopilot/api"
)

// Role is what a node is for.
type Role int

// The roles, in the order in which they are updated.
const (
	Controller Role = iota
	Worker
)

var roles = []Role{Controller, Worker}

// NewObject returns the kind of object that carries the signals of this role.
func (r Role) NewObject() client.Object {
	if r == Worker {
		return &corev1.Node{}
	}
	return &api.ControlNode{}
}

func (r Role) targetsIn(command *api.CommandStatus) []api.Target {
	if r == Worker {
		return command.Workers
	}
	return command.Controllers
}

// node is a ControlNode or a Node, as last read.
type node struct {
	client.Object
	role   Role
	signal *api.Signal
	// ready is false for a worker whose kubelet is not Ready. Controllers are probed instead.
	ready bool
}

func (n *node) platform() string {
	return n.GetLabels()[corev1.LabelOSStable] + "-" + n.GetLabels()[corev1.LabelArchStable]
}

// targetIn returns the node's entry in a command's status, or nil.
func (n *node) targetIn(command *api.CommandStatus) *api.Target {
	targets := n.role.targetsIn(command)
	if i := slices.IndexFunc(targets, func(t api.Target) bool { return t.Name == n.GetName() }); i >= 0 {
		return &targets[i]
	}
	return nil
}

// inventory holds the nodes of each role, by name.
type inventory map[Role]map[string]*node

// inFlight counts the nodes that are busy with a signal, whichever attempt or Plan sent it.
func (nodes inventory) inFlight(role Role) int {
	count := 0
	for _, n := range nodes[role] {
		if n.signal.InFlight() {
			count++
		}
	}
	return count
}

// readNodes asks the API server and not a cache, which might not yet show the signal that was sent last.
func readNodes(ctx context.Context, live client.Reader, plan *api.Plan) (inventory, error) {
	nodes := inventory{Controller: {}, Worker: {}}
	add := func(object client.Object, role Role, ready bool) {
		nodes[role][object.GetName()] = &node{Object: object, role: role, signal: api.SignalOf(object), ready: ready}
	}

	var controllers api.ControlNodeList
	if err := live.List(ctx, &controllers); err != nil {
		return nil, fmt.Errorf("listing controller nodes: %w", err)
	}
	for i := range controllers.Items {
		add(&controllers.Items[i], Controller, true)
	}

	if !slices.ContainsFunc(plan.Spec.Commands, func(c api.Command) bool { return c.Update.Targets.Workers != nil }) {
		return nodes, nil
	}
	var workers corev1.NodeList
	if err := live.List(ctx, &workers); err != nil {
		return nil, fmt.Errorf("listing worker nodes: %w", err)
	}
	for i := range workers.Items {
		add(&workers.Items[i], Worker, slices.ContainsFunc(workers.Items[i].Status.Conditions, isReady))
	}
	return nodes, nil
}

func isReady(c corev1.NodeCondition) bool {
	return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
}

// writeSignal saves a signal, with whatever else changed since before was read. It fails if the node has changed
// meanwhile, so that an order never erases a report that it has not seen, nor a late report a new order.
func writeSignal(ctx context.Context, c client.Writer, before, after client.Object, signal *api.Signal) error {
	if err := api.SetSignal(after, signal); err != nil {
		return err
	}
	if err := c.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("writing the signal of %s: %w", after.GetName(), err)
	}
	return nil
}
