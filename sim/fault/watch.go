package fault

import (
	"fmt"
	"slices"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

// Watch picks an actor's watches of a kind.
type Watch struct {
	Actor string
	Kind  ref.Object
}

func (a Watch) match(w *world.World) (wire.Match, error) {
	return w.Targets.Match(a.Actor, ref.Calls{Object: a.Kind})
}

// watchPhase is a watch of a clean run, from one of the user's actions to the next.
type watchPhase struct {
	Watch
	start, end int
	// changes counts the versions that objects of the kind went through.
	changes int
	// creates says that the watcher made one, and deletes that the user deleted one.
	creates, deletes bool
}

func (p watchPhase) with(before int, label string, action plan.Action) plan.Placed {
	return plan.Placed{Action: action, Before: before, Immediate: true, Place: fmt.Sprintf("watch of %s on %s", ref.Quote(p.Actor), p.Kind), Label: label, Odds: p.odds(label)}
}

// odds are best for a cache that is behind while the controller itself writes or deletes objects of the kind.
func (p watchPhase) odds(label string) plan.Odds {
	switch {
	case p.changes == 0, label == "expired":
		return plan.Rare
	case label == "held" && p.creates, label == "stale restart" && p.deletes:
		return plan.Likely
	}
	return plan.Usual
}

func watchPhases(s *plan.Survey) (phases []watchPhase) {
	seen, ends := map[Watch]bool{}, append(slices.Clone(s.Starts[1:]), s.End())
	for _, r := range s.Requests {
		watch := Watch{r.Actor, ref.Object{Cluster: s.Cluster(r.Target), Kind: r.Kind}}
		if r.Verb != "watch" || !slices.Contains(s.Controllers, r.Actor) || seen[watch] {
			continue
		}
		seen[watch] = true
		for i, start := range s.Starts {
			phase, versions := watchPhase{Watch: watch, start: start, end: ends[i]}, map[string]bool{}
			for _, write := range s.Requests {
				if write.Step >= start && write.Step < ends[i] && write.Kind == r.Kind && write.Target == r.Target && len(write.Object) > 0 {
					versions[write.Metadata.ResourceVersion] = true
					phase.creates = phase.creates || write.Created && write.Actor == r.Actor
					phase.deletes = phase.deletes || write.Deletes() && write.Role == trace.Scenario
				}
			}
			phase.changes = len(versions)
			phases = append(phases, phase)
		}
	}
	return phases
}
