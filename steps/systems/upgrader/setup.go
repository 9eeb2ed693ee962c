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

// site is a scenario's installation of the upgrader.
type site struct {
	hosts   *hosts
	timings upgrader.Timings
	running bool
}

func registerSetup(s *righting.Suite) {
	s.Step("the upgrader is installed", "the upgrader is installed", install)
	s.Step("the cluster runs Kubernetes {string}, with {int} control-plane node(s)",
		`the cluster runs Kubernetes "v1.28.5", with 1 control-plane node`, addHosts)
	s.Step("the kubelet of {string} is put at {string}", `the kubelet of "node-2" is put at "v1.26.3"`, onSite(putKubelet))

	timing := func(pattern, example string, field func(*site) *time.Duration) {
		s.Step(pattern, example, onSite(func(_ *righting.World, site *site, args righting.Args) error {
			switch {
			case site.running:
				return righting.BadInput(errors.New(`the upgrader has started: put this step before "the upgrader is running"`))
			case args.Duration(0) <= 0:
				return righting.BadInput(errors.New("the duration must be more than zero"))
			}
			*field(site) = args.Duration(0)
			return nil
		}))
	}
	timing("each upgrade command takes {duration}", "each upgrade command takes 50ms",
		func(s *site) *time.Duration { return &s.hosts.commandTime })
	timing("the upgrader gives up a command after {duration}", "the upgrader gives up a command after 1s",
		func(s *site) *time.Duration { return &s.timings.Command })
	timing("the upgrader polls every {duration}", "the upgrader polls every 500ms",
		func(s *site) *time.Duration { return &s.timings.Poll })

	s.Step("the upgrader is running", "the upgrader is running", onSite(start))
}

// onSite guards a step or a check that needs the hosts.
func onSite(step func(*righting.World, *site, righting.Args) error) func(*righting.World, righting.Args) error {
	return func(w *righting.World, args righting.Args) error {
		site := righting.State[site](w)
		if site.hosts == nil {
			return righting.BadInput(errors.New(`the cluster has no version yet: put "the cluster runs Kubernetes ..." before this step`))
		}
		return step(w, site, args)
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
	site, controlPlane := righting.State[site](w), args.Int(1)
	version, err := upgrader.ParseVersion(args.String(0))
	switch {
	case err != nil:
		return righting.BadInput(err)
	case site.hosts != nil:
		return righting.BadInput(errors.New("the cluster's version has been given already"))
	case controlPlane < 1 || controlPlane > len(nodes):
		return righting.BadInput(fmt.Errorf("the control plane needs from 1 to %d nodes, which is all that the cluster has", len(nodes)))
	}
	site.hosts, site.timings = newHosts(nodes, version), upgrader.DefaultTimings()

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
	return w.Serve("control-plane", site.hosts)
}

func (s *site) checkNode(name string) error {
	if nodes := s.hosts.nodes(); !slices.Contains(nodes, name) {
		return righting.BadInput(fmt.Errorf("there is no node %q: the nodes are %v", name, nodes))
	}
	return nil
}

func putKubelet(_ *righting.World, site *site, args righting.Args) error {
	version, err := upgrader.ParseVersion(args.String(1))
	if err != nil {
		return righting.BadInput(err)
	}
	name := args.String(0)
	if err := site.checkNode(name); err != nil {
		return err
	}
	return site.hosts.change(func(state *upgrader.Versions) error {
		state.Nodes[name] = upgrader.NodeVersions{Kubelet: version, Config: state.Nodes[name].Config}
		return nil
	})
}

func start(w *righting.World, site *site, _ righting.Args) error {
	site.running = true
	for _, node := range site.hosts.nodes() {
		err := w.Start(node+"-agent", righting.Controller{
			Options: func() manager.Options { return upgrader.AgentOptions(node) },
			Setup: func(mgr manager.Manager) error {
				return (&upgrader.Agent{Host: host{site.hosts, node}, Timings: site.timings}).SetupWithManager(mgr)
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
			operations := &upgrader.OperationReconciler{HTTP: righting.ProcessOf(mgr).HTTPClient(), Timings: site.timings, Defects: defects}
			groups := &upgrader.GroupReconciler{Timings: site.timings, Defects: defects}
			return errors.Join(operations.SetupWithManager(mgr), groups.SetupWithManager(mgr))
		},
	})
}
