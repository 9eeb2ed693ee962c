package upgrader

import (
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/upgrader"
	"github.com/righting-harness/righting/controllers/upgrader/api"
)

func registerUser(s *righting.Suite) {
	s.Step("the command {string} fails on {string}", `the command "upgrade-kubelet" fails on "node-2"`,
		withInstallation(func(w *righting.World, inst *installation, args righting.Args) error {
			which, err := inst.nodeCommand(args.String(1), args.String(0))
			if err == nil {
				inst.hosts.setBroken(which, w.Fault(fmt.Sprintf("%s fails on %s", which.command, which.node)))
			}
			return err
		}))
	s.Step("the command {string} works again on {string}", `the command "upgrade-kubelet" works again on "node-2"`,
		withInstallation(func(_ *righting.World, inst *installation, args righting.Args) error {
			which, err := inst.nodeCommand(args.String(1), args.String(0))
			if err == nil {
				inst.hosts.setBroken(which, nil)
			}
			return err
		}))
	s.Step("I ask for a retry of any Operation that has failed", "I ask for a retry of any Operation that has failed", retryFailed)
}

var commands = []api.Command{api.FetchKubeadm, api.UpgradeApply, api.UpgradeNode, api.UpgradeKubelet, api.UpgradeKubeProxy}

// nodeCommand refuses a misspelt name, which would make "has run 0 times" true for ever.
func (s *installation) nodeCommand(node, command string) (nodeCommand, error) {
	if !slices.Contains(commands, api.Command(command)) {
		return nodeCommand{}, righting.BadInput(fmt.Errorf("there is no command %q: the commands are %v", command, commands))
	}
	return nodeCommand{node, api.Command(command)}, s.checkNode(node)
}

// retryFailed leaves any other Operation alone: an edit would wake one that is stuck, and hide the bug.
func retryFailed(w *righting.World, _ righting.Args) error {
	user, err := w.Client("", upgrader.Scheme())
	if err != nil {
		return err
	}
	operations, err := decodeAll(w, "Operation", &decoded[api.Operation]{})
	if err != nil {
		return err
	}
	for _, op := range operations {
		if op.Status.Phase != api.Failed {
			continue
		}
		patch := client.MergeFrom(op.DeepCopy())
		op.Spec.Retry++
		if err := user.Patch(w.Context(), op, patch); err != nil {
			return fmt.Errorf("asking for a retry of %s: %w", op.Name, err)
		}
	}
	return nil
}
