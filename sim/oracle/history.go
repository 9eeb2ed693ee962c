package oracle

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
	"github.com/righting-harness/righting/sim/world"
)

var historyKinds = []plan.Kind{{
	Topic: topic, Role: plan.Assertion, Action: SameHistory{},
	Sentence: `the history is that of a run without faults`, Example: `the history is that of a run without faults`,
	Doc: "No controller deleted a claim, Secret, workload or pod that clean runs keep, failed to replace one that they replace, " +
		"or left more in a service than they do (check same-history). It is for faults that destroy nothing themselves.",
}}

// SameHistory demands that the run came to its end as clean ones do.
type SameHistory struct{}

// Do implements plan.Action.
func (SameHistory) Do(w *world.World) error {
	if w.Config.Baseline == nil { // this is such a run
		return nil
	}
	return awaitEnd(w, result.CheckHistory, func() error {
		all := departures(w)
		if len(all) == 0 {
			return nil
		}
		if d := all[0]; d.Collection != "" {
			return fmt.Errorf("%s %s", d.Collection, d.Text)
		}
		return describe(w, []endstate.Difference{{ID: all[0].Object, Text: all[0].Text}})
	})
}

func departures(w *world.World) []endstate.Departure {
	return slices.DeleteFunc(w.Config.Baseline.Departures(PastOf(w)), func(d endstate.Departure) bool {
		// Any controller that is shown an old spec acts on it. Only data must be safe from that.
		forgiven := d.How == endstate.Destroyed && !endstate.HoldsData(d.Object.Kind) && w.Wire.WentBack()
		// What was to go with an object that is back again may as well stay. New settings are another matter.
		forgiven = forgiven || d.How == endstate.NotReplaced && slices.ContainsFunc(removedKinds(w), func(kind string) bool {
			return kind != "ConfigMap" && kind != "Secret"
		})
		return forgiven || d.Collection == "" && exempts(w.View, w.Exempt.MayDiffer, d.Object, "")
	})
}

// diary is what controllers have done so far.
type diary struct {
	mu sync.Mutex
	// changes counts the user's writes, and madeAfter has that count for each object that a controller made.
	changes   int
	madeAfter map[ref.Object]int
	// deleted holds UIDs.
	deleted map[ref.Object]map[string]bool
	// replies tells the creates in each collection apart, and removed holds the paths that were deleted below it.
	replies     map[string]map[uint32]bool
	removed     map[string]map[string]bool
	collections map[string]bool
}

func diaryOf(w *world.World) *diary {
	return world.State(w, func() *diary {
		return &diary{
			madeAfter: map[ref.Object]int{}, deleted: map[ref.Object]map[string]bool{},
			replies: map[string]map[uint32]bool{}, removed: map[string]map[string]bool{}, collections: map[string]bool{},
		}
	})
}

// history keeps the diary.
func history(w *world.World) Oracle { return Oracle{Observe: diaryOf(w).observe} }

func (d *diary) observe(o wire.Observation) error {
	if !o.Landed || !o.IsWrite() {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch id := ref.ObjectOf(o.Call); {
	case o.Role == trace.Scenario:
		// The finalizer that a fault puts on a child is no change of the user's, and nor is a write that makes a conflict.
		if o.Actor == world.UserName && d.madeAfter[id] == 0 {
			d.changes++
		}
	case o.Kind == "":
		d.observeService(o)
	case !slices.Contains(endstate.Precious, o.Kind):
	case o.Created:
		d.madeAfter[id] = d.changes + 1
	case o.Verb == "delete":
		var answer struct{ Metadata, Details struct{ UID string } }
		_ = json.Unmarshal(o.Object, &answer) // it is the object, or a Status
		insert(d.deleted, id, answer.Metadata.UID+answer.Details.UID)
	}
	return nil
}

// observeService takes a create for a new thing only if its answer is new, as an ID is that the service picks.
func (d *diary) observeService(o wire.Observation) {
	subject := strings.TrimSuffix(o.Subject(), "/")
	if o.Verb == "create" {
		if o.Reply != 0 {
			insert(d.replies, subject, o.Reply)
		}
		return
	}
	parent := subject[:max(strings.LastIndex(subject, "/"), 0)]
	if d.collections[parent] = true; o.Verb == "delete" {
		insert(d.removed, parent, subject)
	}
}

func insert[K, V comparable](sets map[K]map[V]bool, key K, value V) {
	if sets[key] == nil {
		sets[key] = map[V]bool{}
	}
	sets[key][value] = true
}

// PastOf describes what has happened so far.
func PastOf(w *world.World) endstate.Past {
	var kept []ref.Object
	for _, c := range w.View.Clusters() {
		for _, kind := range endstate.Precious {
			if t, err := w.View.Table(c.Name, kind); err == nil {
				for _, row := range t.Rows {
					// Of objects with made-up names, any may stand for another.
					if endstate.GeneratedPrefix(row.Name, row.Object.GetGenerateName()) == "" {
						kept = append(kept, ref.Object{Cluster: c.Name, Kind: kind, Namespace: row.Namespace, Name: row.Name})
					}
				}
			}
		}
	}
	d := diaryOf(w)
	d.mu.Lock()
	defer d.mu.Unlock()
	past := endstate.Past{Kept: map[ref.Object]int{}, Deletions: map[ref.Object]int{}, Remote: map[string]int{}, Collections: maps.Clone(d.collections)}
	for _, id := range kept {
		past.Kept[id] = d.madeAfter[id]
	}
	for id, uids := range d.deleted {
		past.Deletions[id] = len(uids)
	}
	for path, replies := range d.replies {
		past.Remote[path] = len(replies) - len(d.removed[path])
	}
	return past
}
