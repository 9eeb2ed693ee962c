package fault

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

var staleRestartKinds = []plan.Kind{{
	Topic: inWatches, Action: StaleRestart{}, Places: placeStaleRestarts,
	Sentence: `{actor} is restarted onto a view of {kind:kinds} from {count:int} change/changes ago for {for:duration}`,
	Example:  `"db" is restarted onto a view of Database from 2 changes ago for 1m`,
	Doc: "It is killed, and fills its cache of that kind as from a lagging API server. Live reads and other kinds are fresh. Then it catches up. " +
		"A client that streams its lists, as client-go does from 0.35, is made to list in the old way; a cluster would not do that, so a search never tries it.",
}}

// StaleRestart restarts a controller onto a cache that is Count changes old.
type StaleRestart struct {
	Watch
	Count int
	For   time.Duration
}

// Follows implements plan.Follower.
func (a StaleRestart) Follows() ref.Object { return a.Kind }

// Do implements plan.Action.
func (a StaleRestart) Do(w *world.World) error {
	p, err := w.Controllers.Get(a.Actor)
	if err != nil {
		return err
	}
	t, err := w.View.Table(a.Kind.Cluster, a.Kind.Kind)
	if err != nil {
		return err
	}
	w.View.Refresh()
	fault := w.DeclareFault()
	if a.Count == 0 || a.Count > len(t.Revisions) {
		return nil // there was no such view, so the fault never fires
	}
	match, err := a.match(w)
	if err != nil {
		return err
	}
	match.Target = w.View.Identify(a.Kind).Cluster
	w.Wire.AddHold(wire.Hold{Match: match, Fault: fault, Revision: strconv.FormatUint(t.Revisions[len(t.Revisions)-a.Count]-1, 10)})
	fault.Last(process.RestartDelay+a.For, fault.End)
	p.Kill(process.RestartDelay)
	return nil
}

func placeStaleRestarts(s *plan.Survey) {
	for _, p := range watchPhases(s) {
		if streams(s, p.Watch) {
			continue
		}
		if p.deletes && p.changes > 1 { // the view in which the deletion has just begun
			s.Add(p.with(p.end, "stale restart", StaleRestart{p.Watch, p.changes - 1, plan.Brief}))
		}
		for _, back := range []int{1, min(2, p.changes), (p.changes + 1) / 2, p.changes} {
			if p.changes > 0 {
				s.Add(p.with(p.end, "stale restart", StaleRestart{p.Watch, back, plan.Brief}))
			}
		}
	}
}

// streams reports whether a cache is filled by a streaming list, which is a consistent read on any API server.
func streams(s *plan.Survey, w Watch) bool {
	return slices.ContainsFunc(s.Requests, func(r plan.Request) bool {
		return r.StreamingList && r.Status == http.StatusOK && r.Actor == w.Actor && r.Kind == w.Kind.Kind
	})
}
