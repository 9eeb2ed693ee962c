package autopilot

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/autopilot"
	"github.com/righting-harness/righting/steps/systems/internal/reference"
)

// installation is what a scenario has set up. It does not change once autopilot is running.
type installation struct {
	installed   bool
	running     bool
	timings     autopilot.Timings
	restartTime time.Duration
	machines    []*machine
}

func (s *installation) machine(name string) *machine {
	for _, m := range s.machines {
		if m.name == name {
			return m
		}
	}
	return nil
}

func registerSetup(s *righting.Suite) {
	s.Step("autopilot is installed", "autopilot is installed", install)
	s.Step("{int} controller node(s) running {string}", `3 controller nodes running "v1.28.5"`,
		beforeStart(addControllers))
	s.Step("the cluster's nodes are workers running {string}", `the cluster's nodes are workers running "v1.28.5"`,
		beforeStart(addWorkers))

	timing := func(pattern, example string, field func(*installation) *time.Duration) {
		s.Step(pattern, example, beforeStart(func(_ *righting.World, inst *installation, args righting.Args) error {
			if args.Duration(0) <= 0 {
				return righting.BadInput(errors.New("the duration must be more than zero"))
			}
			*field(inst) = args.Duration(0)
			return nil
		}))
	}
	timing("autopilot looks at its nodes every {duration}", "autopilot looks at its nodes every 500ms",
		func(s *installation) *time.Duration { return &s.timings.Poll })
	timing("autopilot gives up a download after {duration}", "autopilot gives up a download after 2s",
		func(s *installation) *time.Duration { return &s.timings.Download })
	timing("autopilot gives up a readiness probe after {duration}", "autopilot gives up a readiness probe after 2s",
		func(s *installation) *time.Duration { return &s.timings.Ready })
	timing("autopilot's leader holds its lease for {duration}", "autopilot's leader holds its lease for 12s",
		func(s *installation) *time.Duration { return &s.timings.Lease })
	timing("an updated node takes {duration} to restart", "an updated node takes 300ms to restart",
		func(s *installation) *time.Duration { return &s.restartTime })

	s.Step("autopilot is running", "autopilot is running", func(w *righting.World, _ righting.Args) error {
		return start(w, "autopilot", false)
	})
	s.Step("autopilot is running as {string}, with leader election", `autopilot is running as "first", with leader election`,
		func(w *righting.World, args righting.Args) error { return start(w, args.String(0), true) })
}

func install(w *righting.World, _ righting.Args) error {
	inst := righting.State[installation](w)
	if inst.installed {
		return nil
	}
	inst.installed, inst.timings, inst.restartTime = true, autopilot.DefaultTimings(), 3*time.Second
	return reference.InstallCRDs(w, "", autopilot.CRDs)
}

var errNotInstalled = errors.New(`autopilot is not installed: put "Given autopilot is installed" before this step`)

// beforeStart guards a step that describes the installation.
func beforeStart(step func(*righting.World, *installation, righting.Args) error) func(*righting.World, righting.Args) error {
	return func(w *righting.World, args righting.Args) error {
		inst := righting.State[installation](w)
		switch {
		case !inst.installed:
			return righting.BadInput(errNotInstalled)
		case inst.running:
			return righting.BadInput(errors.New(`autopilot has started: put this step before "autopilot is running"`))
		}
		return step(w, inst, args)
	}
}

const controlNode = `---
{"apiVersion": "autopilot.righting.test/v1alpha1", "kind": "ControlNode",
 "metadata": {"name": %q, "labels": {"kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}}}
`

func addControllers(w *righting.World, inst *installation, args righting.Args) error {
	if args.Int(0) < 1 || inst.machine("controller-1") != nil {
		return righting.BadInput(errors.New("give the controller nodes once, and at least one of them"))
	}
	var manifests strings.Builder
	for i := range args.Int(0) {
		m := newMachine(fmt.Sprintf("controller-%d", i+1), autopilot.Controller, args.String(1))
		inst.machines = append(inst.machines, m)
		if err := w.Serve(m.name, http.HandlerFunc(m.serveReadiness)); err != nil {
			return err
		}
		fmt.Fprintf(&manifests, controlNode, m.name)
	}
	return w.Apply("", []byte(manifests.String()))
}

func addWorkers(w *righting.World, inst *installation, args righting.Args) error {
	for _, node := range w.List("", "Node") {
		if inst.machine(node.GetName()) != nil {
			return righting.BadInput(errors.New("the workers have been given already"))
		}
		inst.machines = append(inst.machines, newMachine(node.GetName(), autopilot.Worker, args.String(0)))
	}
	return nil
}

// start runs a Plan controller and, with the first, an agent on each machine.
func start(w *righting.World, name string, leaderElection bool) error {
	inst := righting.State[installation](w)
	if !inst.installed {
		return righting.BadInput(errNotInstalled)
	}
	if !inst.running {
		inst.running = true
		for _, m := range inst.machines {
			m.restartTime = inst.restartTime
			if err := w.Start(m.name+"-agent", agent(m, inst.timings)); err != nil {
				return err
			}
		}
	}
	defects := autopilot.Defects{
		PlanEditIgnored:           w.Defect(planEditIgnored),
		StaleSignalAdopted:        w.Defect(staleSignalAdopted),
		ResignalOnResourceVersion: w.Defect(resignalOnResourceVersion),
	}
	return w.Start(name, righting.Controller{
		Options: func() manager.Options { return autopilot.PlanOptions(inst.timings, leaderElection) },
		Setup: func(mgr manager.Manager) error {
			r := &autopilot.PlanReconciler{HTTP: righting.ProcessOf(mgr).HTTPClient(), Timings: inst.timings, Defects: defects}
			return r.SetupWithManager(mgr)
		},
	})
}

func agent(m *machine, timings autopilot.Timings) righting.Controller {
	return righting.Controller{
		Options: func() manager.Options { return autopilot.AgentOptions(m.name) },
		Setup: func(mgr manager.Manager) error {
			a := &autopilot.Agent{Role: m.role, Machine: m, HTTP: righting.ProcessOf(mgr).HTTPClient(), Timings: timings}
			return a.SetupWithManager(mgr)
		},
	}
}
