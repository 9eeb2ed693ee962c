package steps

import (
	"net/http"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/righting-harness/righting/sim/trace"
)

// reads is the part of the ledger that tells whether a controller took any notice of the scenario.
type reads struct {
	// byController has the kinds that each has read. One that has made any request is in it.
	byController map[string]sets.Set[string]
	// applied has the kinds that the user wrote, other than by installing, and writers the controllers that wrote each kind.
	applied    sets.Set[string]
	writers    map[string]sets.Set[string]
	installing bool
	// implied has the kinds that Kubernetes changes in answer to the scenario.
	implied []string
}

var workloadKinds = []string{"CronJob", "DaemonSet", "Deployment", "Job", "ReplicaSet", "StatefulSet"}

func (r *reads) note(controller string, e trace.Event) {
	if e.Role == trace.Scenario {
		if e.IsWrite() && e.Kind != "" && !r.installing {
			r.applied.Insert(e.Kind)
		}
		return
	}
	if r.byController[controller] == nil {
		r.byController[controller] = sets.New[string]()
	}
	switch {
	case !e.Applied() && e.Status != http.StatusNotFound && e.Fault == 0:
	case !e.IsWrite():
		r.byController[controller].Insert(e.Kind)
	case e.Kind != "" && e.Kind != "Lease":
		if r.writers[e.Kind] == nil {
			r.writers[e.Kind] = sets.New[string]()
		}
		r.writers[e.Kind].Insert(controller)
	}
}

func (l *ledger) setInstalling(installing bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.installing = installing
}

// noteImplied says that the scenario has changed objects of these kinds without writing them.
func (l *ledger) noteImplied(kinds ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.implied = append(l.implied, kinds...)
}

func (l *ledger) hasAsked(controller string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byController[controller] != nil
}

// unreadBy lists the kinds that the scenario applied, if a controller has read none of them, nor any that Kubernetes
// or another controller made of them.
func (l *ledger) unreadBy(controller string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	offered := l.applied.Clone().Insert(l.implied...)
	if offered.HasAny(workloadKinds...) {
		offered.Insert("Job", "PersistentVolumeClaim", "Pod", "ReplicaSet")
	}
	for kind, writers := range l.writers {
		if writers.Clone().Delete(controller).Len() > 0 {
			offered.Insert(kind)
		}
	}
	if l.byController[controller].Intersection(offered).Len() > 0 {
		return nil
	}
	return sets.List(l.applied.Clone().Delete("Namespace", crdKind.Kind))
}
