package installer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/installer/api"
)

func registerProgress(s *righting.Suite) {
	s.Check("every node runs the latest revision, with image {string}",
		`every node runs the latest revision, with image "righting.test/operand:2"`, everyNodeRuns)
	s.Check("{string} is idle at revision {int}", `"node-2" is idle at revision 1`,
		onNode(func(node api.NodeStatus, revision int32, _ righting.Args) bool {
			return node.CurrentRevision == revision && node.TargetRevision == 0
		}))
	s.Check("{string} is installing revision {int}", `"node-1" is installing revision 2`,
		onNode(func(node api.NodeStatus, revision int32, _ righting.Args) bool {
			return node.Installing() && node.TargetRevision == revision
		}))
	s.Check("{string} has given up revision {int}, saying {string}", `"node-1" has given up revision 2, saying "crashed on start"`,
		onNode(func(node api.NodeStatus, revision int32, args righting.Args) bool {
			return node.LastFailedRevision == revision && strings.Contains(strings.Join(node.LastFailedRevisionErrors, "\n"), args.String(2))
		}))
	s.Check("no node has given up a revision", "no node has given up a revision", noFailure)
}

func onNode(holds func(node api.NodeStatus, revision int32, args righting.Args) bool) func(*righting.World, righting.Args) error {
	return func(w *righting.World, args righting.Args) error {
		v, err := viewOf(w)
		if err != nil {
			return err
		}
		node, err := v.node(args.String(0))
		if err != nil || holds(node, int32(args.Int(1)), args) {
			return err
		}
		return errors.New(describe(node))
	}
}

// everyNodeRuns believes neither the operator nor the kubelets alone.
func everyNodeRuns(w *righting.World, args righting.Args) error {
	v, err := viewOf(w)
	if err != nil {
		return err
	}
	for _, object := range w.List("", "Node") {
		node, err := v.node(object.GetName())
		if err != nil {
			return err
		}
		if node.CurrentRevision != v.latest || node.TargetRevision != 0 || node.LastFailedRevision != 0 {
			return errors.New(v.String())
		}
		if m := mirrorOn(w, node.NodeName); !m.readyAt(v.latest) || m.image != args.String(0) {
			return fmt.Errorf("%s has %s", node.NodeName, m)
		}
	}
	return nil
}

func noFailure(w *righting.World, _ righting.Args) error {
	v, err := viewOf(w)
	for _, node := range v.nodes {
		if node.LastFailedRevision != 0 {
			return errors.New(describe(node))
		}
	}
	return err
}
