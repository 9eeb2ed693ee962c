package installer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/installer/api"
)

// rule judges one moment. mirrors is by node.
type rule func(h *history, v view, mirrors map[string]mirror) error

var rules = []struct {
	statement string
	judge     rule
}{
	{"at most one node has a target", oneAtATime},
	{"each node is idle or has a target above its current revision", idleOrInstalling},
	{"no node's current revision falls", neverFalls},
	{"a revision becomes current only once its operand has been ready there", revisionWasReady},
	{"a revision is on trial on at most one node", noSpread},
}

// history is what one rule has seen so far.
type history struct {
	current map[string]int32
	// wasReady holds "node revision".
	wasReady map[string]bool
}

func newHistory() *history { return &history{current: map[string]int32{}, wasReady: map[string]bool{}} }

func (h *history) judge(judge rule, v view, mirrors map[string]mirror) error {
	for node, m := range mirrors {
		if m.ready {
			h.wasReady[node+" "+m.revision] = true
		}
	}
	if err := judge(h, v, mirrors); err != nil {
		return err
	}
	clear(h.current) // a node that comes back starts afresh
	for _, node := range v.nodes {
		h.current[node.NodeName] = node.CurrentRevision
	}
	return nil
}

// histories holds a scenario's history for each rule.
type histories map[string]*history

func (all *histories) of(statement string) *history {
	if *all == nil {
		*all = histories{}
	}
	if (*all)[statement] == nil {
		(*all)[statement] = newHistory()
	}
	return (*all)[statement]
}

func registerRules(s *righting.Suite) {
	for _, r := range rules {
		s.Check(r.statement, r.statement, func(w *righting.World, _ righting.Args) error {
			v, err := viewOf(w)
			if !errors.Is(err, errNoOperand) && err != nil {
				return err
			}
			if err != nil && len(w.List("", "StaticPodSet")) > 0 {
				return righting.BadInput(fmt.Errorf("%w, and the rules judge no other; give yours that name", err))
			}
			mirrors := map[string]mirror{}
			for _, node := range v.nodes {
				mirrors[node.NodeName] = mirrorOn(w, node.NodeName)
			}
			return righting.State[histories](w).of(r.statement).judge(r.judge, v, mirrors)
		})
	}
}

func oneAtATime(_ *history, v view, _ map[string]mirror) error {
	busy := slices.DeleteFunc(slices.Clone(v.nodes), func(n api.NodeStatus) bool { return n.TargetRevision == 0 })
	if len(busy) > 1 {
		return errors.New(v.String())
	}
	return nil
}

func idleOrInstalling(_ *history, v view, _ map[string]mirror) error {
	for _, node := range v.nodes {
		if node.TargetRevision != 0 && node.TargetRevision <= node.CurrentRevision {
			return errors.New(describe(node))
		}
	}
	return nil
}

func neverFalls(h *history, v view, _ map[string]mirror) error {
	for _, node := range v.nodes {
		if was := h.current[node.NodeName]; node.CurrentRevision < was {
			return fmt.Errorf("%s fell from revision %d to %d", node.NodeName, was, node.CurrentRevision)
		}
	}
	return nil
}

// revisionWasReady accepts readiness in the past: the operand may fail between the operator's read and its write.
func revisionWasReady(h *history, v view, mirrors map[string]mirror) error {
	for _, node := range v.nodes {
		was, known := h.current[node.NodeName]
		if known && node.CurrentRevision > was && !h.wasReady[node.NodeName+" "+strconv.Itoa(int(node.CurrentRevision))] {
			return fmt.Errorf("%s rose to revision %d with %s", node.NodeName, node.CurrentRevision, mirrors[node.NodeName])
		}
	}
	return nil
}

// noSpread goes by the mirror pods, so it holds the operator to what really runs.
func noSpread(_ *history, v view, mirrors map[string]mirror) error {
	unproven := map[string]string{}
	for _, node := range v.nodes {
		revision := mirrors[node.NodeName].revision
		number, _ := strconv.Atoi(revision)
		if inherited := node.CurrentRevision == 0 && number != int(v.latest); inherited || number <= int(node.CurrentRevision) {
			continue
		}
		if first, found := unproven[revision]; found {
			return fmt.Errorf("revision %s is on %s and on %s, and current on neither", revision, first, node.NodeName)
		}
		unproven[revision] = node.NodeName
	}
	return nil
}
