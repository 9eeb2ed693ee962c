// Package installer registers the static-pod installer reference system: its defects, and the steps and safety rules
// of its scenarios.
//
// It is internal to Righting: its exports are no promise.
package installer

import (
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/installer"
)

const (
	vanishedInstallerWedges = "installer/vanished-installer-wedges"
	recreateWithoutBackoff  = "installer/recreate-without-backoff"
)

const installerImage = "righting.test/installer:1"

// operand is the StaticPodSet that the steps speak of.
const operand = "operand"

// installation is what a scenario has set up.
type installation struct {
	running    bool
	firstRetry time.Duration
}

// Register adds the installer to a suite.
func Register(s *righting.Suite) {
	s.Defect(vanishedInstallerWedges, "An installer pod that vanishes just after its creation halts the rollout for good")
	s.Defect(recreateWithoutBackoff, "An installer pod that keeps vanishing or failing is made again at once, without end")

	s.Step("the installer first retries after {duration}", "the installer first retries after 1s", setFirstRetry)
	s.Step("the installer is running", "the installer is running", start)
	s.Step("the operand has been rolled out with image {string}", `the operand has been rolled out with image "righting.test/operand:1"`, rollOut)
	registerProgress(s)
	registerRules(s)
}

func setFirstRetry(w *righting.World, args righting.Args) error {
	inst := righting.State[installation](w)
	if inst.running || args.Duration(0) <= 0 {
		return righting.BadInput(errors.New(`give a duration above zero, before "the installer is running"`))
	}
	inst.firstRetry = args.Duration(0)
	return nil
}

func start(w *righting.World, _ righting.Args) error {
	inst := righting.State[installation](w)
	inst.running = true
	if err := w.Apply("", installer.CRD); err != nil {
		return err
	}
	timings := installer.DefaultTimings()
	if inst.firstRetry > 0 {
		timings.FirstRetry = inst.firstRetry
	}
	defects := installer.Defects{
		VanishedInstallerWedges: w.Defect(vanishedInstallerWedges),
		RecreateWithoutBackoff:  w.Defect(recreateWithoutBackoff),
	}
	return w.Start("installer", righting.Controller{
		Options: installer.Options,
		Setup: func(mgr manager.Manager) error {
			r := &installer.Reconciler{InstallerImage: installerImage, Timings: timings, Defects: defects}
			return r.SetupWithManager(mgr)
		},
	})
}

const staticPodSet = `{"apiVersion": "installer.righting.test/v1alpha1", "kind": "StaticPodSet",
	"metadata": {"name": %q}, "spec": {"image": %q}}`

// rollOut is the first installation, for scenarios that are about a later one.
func rollOut(w *righting.World, args righting.Args) error {
	if !righting.State[installation](w).running {
		return righting.BadInput(errors.New(`put "the installer is running" before this step`))
	}
	if err := w.Apply("", fmt.Appendf(nil, staticPodSet, operand, args.String(0))); err != nil {
		return err
	}
	const patience = 5 * time.Minute
	done, err := w.Wait(patience, func() bool { return everyNodeRuns(w, args) == nil })
	if err != nil || done {
		return err
	}
	return fmt.Errorf("the first rollout had not ended after %s: %w", patience, everyNodeRuns(w, args))
}
