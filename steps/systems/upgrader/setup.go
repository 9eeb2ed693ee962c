package upgrader

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/upgrader"
	"github.com/righting-harness/righting/controllers/upgrader/api"
	"github.com/righting-harness/righting/steps/systems/internal/reference"
)

// installation is what a scenario has set up.
type installation struct {
	hosts   *hosts
	timings upgrader.Timings
	running bool
}

func registerSetup(s *righting.Suite) {
	s.Step("the upgrader is installed", "the upgrader is installed", install)
	s.Step("the cluster runs Kubernetes {string}, with {int} control-plane node(s)",
		`the cluster runs Kubernetes "v1.28.5", with 1 control-plane node`, addHosts)
	s.Step("the kubelet of {string} is put at {string}", `the kubelet of "node-2" is put at "v1.26.3"`, withInstallation(putKubelet))

	timing := func(pattern, example string, field func(*installation) *time.Duration) {
		s.Step(pattern, example, withInstallation(func(_ *righting.World, inst *installation, args righting.Args) error {
			switch {
			case inst.running:
				return righting.BadInput(errors.New(`the upgrader has started: put this step before "the upgrader is running"`))
			case args.Duration(0) <= 0:
				return righting.BadInput(errors.New("the duration must be more than zero"))
			}
			*field(inst) = args.Duration(0)
			return nil
		}))
	}
	timing("each upgrade command takes {duration}", "each upgrade command takes 50ms",
		func(s *installation) *time.Duration { return &s.hosts.commandTime })
	timing("the upgrader gives up a command after {duration}", "the upgrader gives up a command after 1s",
		func(s *installation) *time.Duration { return &s.timings.Command })
	timing("the upgrader polls every {duration}", "the upgrader polls every 500ms",
		func(s *installation) *time.Duration { return &s.timings.Poll })

	s.Step("the upgrader is running", "the upgrader is running", withInstallation(start))
}

// withInstallation guards a step or a check that needs the hosts.
func withInstallation(step func(*righting.World, *installation, righting.Args) error) func(*righting.World, righting.Args) error {
	return func(w *righting.World, args righting.Args) error {
		inst := righting.State[installation](w)
		if inst.hosts == nil {
			return righting.BadInput(errors.New(`the cluster has no version yet: put "the cluster runs Kubernetes ..." before this step`))
		}
		return step(w, inst, args)
	}
}

func install(w *righting.World, _ righting.Args) error {
	return reference.InstallCRDs(w, "", upgrader.CRDs)
}

// addHosts puts a modelled machine under each Node. The first nodes make up the control plane.
func addHosts(w *righting.World, args righting.Args) error {
	var nodes []string
	for _, node := range w.List("", "Node") {
		nodes = append(nodes, node.GetName())
	}
	inst, controlPlane := righting.State[installation](w), args.Int(1)
	version, err := upgrader.ParseVersion(args.String(0))
	switch {
	case err != nil:
		return righting.BadInput(err)
	case inst.hosts != nil:
		return righting.BadInput(errors.New("the cluster's version has been given already"))
	case controlPlane < 1 || controlPlane > len(nodes):
		return righting.BadInput(fmt.Errorf("the control plane needs from 1 to %d nodes, which is all that the cluster has", len(nodes)))
	}
	inst.hosts, inst.timings = newHosts(nodes, version), upgrader.DefaultTimings()

	user, err := w.Client("", upgrader.Scheme())
	if err != nil {
		return err
	}
	label := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{%q:""}}}`, api.ControlPlaneLabel))
	for _, name := range nodes[:controlPlane] {
		node := &corev1.Node{}
		node.Name = name
		if err := user.Patch(w.Context(), node, label); err != nil {
			return fmt.Errorf("labelling %s: %w", name, err)
		}
	}
	return w.Serve("control-plane", inst.hosts)
}

func (s *installation) checkNode(name string) error {
	if nodes := s.hosts.nodes(); !slices.Contains(nodes, name) {
		return righting.BadInput(fmt.Errorf("there is no node %q: the nodes are %v", name, nodes))
	}
	return nil
}

func putKubelet(_ *righting.World, inst *installation, args righting.Args) error {
	version, err := upgrader.ParseVersion(args.String(1))
	if err != nil {
		return righting.BadInput(err)
	}
	name := args.String(0)
	if err := inst.checkNode(name); err != nil {
		return err
	}
	return inst.hosts.change(func(state *upgrader.Versions) error {
		state.Nodes[name] = upgrader.NodeVersions{Kubelet: version, Config: state.Nodes[name].Config}
		return nil
	})
}

func start(w *righting.World, inst *installation, _ righting.Args) error {
	inst.running = true
	for _, node := range inst.hosts.nodes() {
		err := w.Start(node+"-agent", righting.Controller{
			Options: func() manager.Options { return upgrader.AgentOptions(node) },
			Setup: func(mgr manager.Manager) error {
				return (&upgrader.Agent{Host: host{inst.hosts, node}, Timings: inst.timings}).SetupWithManager(mgr)
			},
		})
		if err != nil {
			return err
		}
	}
	defects := upgrader.Defects{
		DeletedTaskReruns:   w.Defect(deletedTaskReruns),
		UnsupportedSucceeds: w.Defect(unsupportedSucceeds),
		UnsupportedPanics:   w.Defect(unsupportedPanics),
		PlanErrorSwallowed:  w.Defect(planErrorSwallowed),
		ReplanDrift:         w.Defect(replanDrift),
	}
	return w.Start("upgrader", righting.Controller{
		Options: upgrader.Options,
		Setup: func(mgr manager.Manager) error {
			operations := &upgrader.OperationReconciler{HTTP: righting.ProcessOf(mgr).HTTPClient(), Timings: inst.timings, Defects: defects}
			groups := &upgrader.GroupReconciler{Timings: inst.timings, Defects: defects}
			return errors.Join(operations.SetupWithManager(mgr), groups.SetupWithManager(mgr))
		},
	})
}
