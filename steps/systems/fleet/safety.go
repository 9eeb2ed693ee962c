package fleet

import (
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting"
	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

func registerSafety(s *righting.Suite) {
	rule := func(sentence string, verdict func(*reportHistory) error) {
		s.Check(sentence, sentence, func(w *righting.World, _ righting.Args) error { return audit(w, verdict) })
	}
	rule("every error or detail on show is about the deployment that is wanted", func(l *reportHistory) error { return l.staleText })
	rule("nothing is Ready without its agent's word", func(l *reportHistory) error { return l.unearnedReady })
	rule("every summary adds up", func(l *reportHistory) error { return l.badCounts })
	s.Check("a release takes at most {int} healthy cluster(s) down at a time", "a release takes at most 1 healthy cluster down at a time",
		func(w *righting.World, a righting.Args) error {
			return audit(w, func(l *reportHistory) error {
				if len(l.mostUnavailable) > a.Int(0) {
					return fmt.Errorf("%s had %q down at once", l.mostUnavailableIn, l.mostUnavailable)
				}
				return nil
			})
		})
	s.Check("no cluster that has been offline for {duration} is counted as ready", "no cluster that has been offline for 55m is counted as ready",
		func(w *righting.World, a righting.Args) error {
			if err := audit(w, func(l *reportHistory) error { return l.offlineReady }); err != nil {
				return err
			}
			return notCountedReady(w, longOffline(w, a.Duration(0)))
		})
}

// auditor is the scenario's reportHistory, which all the rules share.
type auditor struct {
	reportHistory *reportHistory
	// managementUpSince and lastLook bound the time for which the management cluster is known to have been up.
	managementUpSince, lastLook time.Time
}

func audit(w *righting.World, verdict func(*reportHistory) error) error {
	a := righting.State[auditor](w)
	if a.reportHistory == nil {
		a.reportHistory = newReportHistory()
	}
	for _, kind := range slices.Backward(levels) {
		if err := a.reportHistory.update(kind, w.List(management, kind)); err != nil {
			return err
		}
	}
	return verdict(a.reportHistory)
}

// longOffline returns the clusters that have been offline for d while the management cluster was there to notice.
func longOffline(w *righting.World, d time.Duration) []string {
	f, a := righting.State[system](w), righting.State[auditor](w)
	managementDown, now := w.OfflineFor(management) > 0, time.Now()
	// Rules are looked at after changes, and any live agent makes one each heartbeat. A longer gap may hide an outage.
	if managementDown || now.Sub(a.lastLook) > f.heartbeat()+time.Minute {
		a.managementUpSince = now
	}
	a.lastLook = now
	upFor := now.Sub(a.managementUpSince)
	if upFor < d {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.clusters()), func(cluster string) bool { return w.OfflineFor(cluster) < max(d, 1) })
}

// notCountedReady tests each level. The upper ones do not name their ready clusters, so there it can only count.
func notCountedReady(w *righting.World, dead []string) error {
	if len(dead) == 0 {
		return nil
	}
	alive := len(righting.State[system](w).clusters()) - len(dead)
	for _, kind := range slices.Backward(levels) {
		for _, o := range w.List(management, kind) {
			display, ready := field[map[string]any](o.Object, "status", "display"), field[int64](o.Object, "status", "readyClusters")
			switch cluster := field[string](display, "cluster"); {
			case display["state"] == string(api.Ready) && slices.Contains(dead, cluster):
				return fmt.Errorf("%s shows Ready, and cluster %q is long offline", describe(o), cluster)
			case kind == "Cluster" && field[string](o.Object, "status", "state") == string(api.Ready) && slices.Contains(dead, o.GetName()):
				return fmt.Errorf("%s shows Ready, and is long offline", describe(o))
			case int(ready) > alive:
				return fmt.Errorf("%s counts %d clusters as ready, but all except %d are long offline", describe(o), ready, alive)
			}
		}
	}
	return nil
}
