package search

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/fault"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/search/life"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/world"
)

// sweep is the work of one shard's sweep. It grows as runs show what else is worth trying.
type sweep struct {
	queue
	shard, shards int
	// known holds the key of each scenario, and effects what each change has made controllers write.
	known, effects map[string]bool
	// recoveries counts, for each sort of write, the first faults that have led to it.
	recoveries map[uint32]int
	recovered  map[plan.Write]bool
	dropped    int
}

// newSweep queues the faults and the lives of the user's scenarios.
func newSweep(bases []*base, surveys []*plan.Survey, setting func(*base) string, shard, shards int) *sweep {
	w := &sweep{
		queue: queue{counts: map[string]*float64{}}, shard: shard, shards: max(shards, 1),
		known: map[string]bool{}, effects: map[string]bool{}, recoveries: map[uint32]int{}, recovered: map[plan.Write]bool{},
	}
	var samples []world.Applied
	for i, b := range bases {
		samples, w.known[setting(b)+b.key()] = append(samples, surveys[i].Applied...), true
		w.addFaults(b)
	}
	for i, b := range bases {
		lives, dropped := life.Of(surveys[i], samples)
		w.dropped += dropped
		if at := b.endOf(b.starts[0]); surveys[i].UserDeletes(at, len(b.Steps)) && endsInGoal(b.Steps[:at]) {
			lives = append(lives, life.Life{At: at, Odds: plan.Likely})
		}
		for _, l := range lives {
			if next := b.with(l); !w.known[setting(b)+next.key()] {
				w.known[setting(b)+next.key()] = true
				// Every shard makes these runs, since it needs their places.
				w.add(trial{base: next, seed: b.Seed, probe: true}, l.Label, l.Place, l.Odds)
			}
		}
	}
	return w
}

// owns splits the work by places, which shards agree on even where their clean runs differ in order.
func (w *sweep) owns(before int, place, label string) bool {
	return int(crc32.ChecksumIEEE(fmt.Append(nil, before, place, label)))%w.shards == w.shard
}

// reports says whether a trial is this shard's to report.
func (w *sweep) reports(t trial) bool {
	o := t.base.origin
	return !t.beginsLife() || w.owns(o.from, o.place, o.label)
}

func (w *sweep) addFaults(b *base) {
	w.dropped += b.dropped
	for _, f := range b.sweep {
		// Only the shard that has a first fault knows what follows from it.
		if b.origin != nil && b.origin.life == nil || w.owns(f.Before, f.Place, f.Label) {
			w.add(trial{base: b, faults: []*plan.Placed{f}, seed: b.Seed}, f.Label, f.Place, f.Odds)
		}
	}
}

// learn adds what a run that passed has shown to be worth trying.
func (w *sweep) learn(t trial, outcome plan.Outcome) {
	switch b := t.base; {
	case outcome.Result.Failure != nil:
	case t.probe:
		w.learnFromProbe(t, outcome)
	case b.origin == nil && t.upTo == 0 && t.family() != plan.Mistake && t.faults[0].Meanwhile == nil:
		w.learnFromRecovery(t, outcome)
	}
}

func (w *sweep) learnFromProbe(t trial, outcome plan.Outcome) {
	b, o := t.base, t.base.origin
	p, _, _ := t.plan(b.clock)
	steps := slices.DeleteFunc(slices.Clone(outcome.Trace.Events), func(e trace.Event) bool { return e.Type != trace.Step })
	// After a retry of the user's there are more, and a request cannot be told its step.
	if len(steps) != len(p.Steps) || o.life != nil && o.life.Hostile {
		return
	}
	s := b.survey([]plan.Outcome{outcome})
	if o.life == nil || o.life.Owed || o.life.Crowded || len(o.life.Steps) == 0 {
		w.addFaults(b)
		return
	}
	effect, busy := effectOf(s, o.from)
	if effect == "" {
		w.dropped++
		return
	}
	if o.life.Undone != nil {
		undo := func(odds plan.Odds, faults ...*plan.Placed) {
			if f := faults[0]; w.owns(f.Before, f.Place, f.Label) {
				w.add(trial{base: o.parent, faults: faults, seed: b.Seed, upTo: o.from}, f.Label, f.Place, odds)
			}
		}
		back, early := o.life.Undone(busy)
		back.Before, early.Before = o.from, o.from
		undo(back.Odds, &back)
		undo(early.Odds, &early)
		if bad := fault.BadRelease(s, back); bad != nil {
			undo(plan.Likely, bad, &back)
		}
	}
	// Two changes that lead to the same writes have the same places.
	if w.effects[effect] {
		w.dropped += len(b.sweep)
		return
	}
	w.effects[effect] = true
	w.addFaults(b)
}

// effectOf names the writes that controllers make from a step on, and says how long they take. It is empty if all that
// they write is a status.
func effectOf(s *plan.Survey, from int) (effect string, busy time.Duration) {
	first := slices.IndexFunc(s.Requests, func(r plan.Request) bool { return r.Step >= from && r.Role == trace.Scenario && r.IsWrite() })
	var sites []string
	for _, p := range s.Writes() {
		if first >= 0 && p.Step >= from && p.At >= s.Requests[first].At {
			if sites = append(sites, siteOf(p.String())); p.Subresource != "status" {
				busy = p.At - s.Requests[first].At + 1
			}
		}
	}
	if busy == 0 {
		return "", 0
	}
	slices.Sort(sites)
	return strings.Join(slices.Compact(sites), "\n"), busy
}

// learnFromRecovery keeps a fault in every run if it led to writes that no other has, so that a second can meet those.
func (w *sweep) learnFromRecovery(t trial, outcome plan.Outcome) {
	// Made-up names are new each time.
	const mostPerSort = 2
	var novel []plan.Write
	for _, write := range outcome.Writes {
		if !slices.Contains(t.base.writes, write) && !w.recovered[write] && w.recoveries[write.Sort] < mostPerSort {
			novel, w.recovered[write] = append(novel, write), true
		}
	}
	for _, write := range novel {
		w.recoveries[write.Sort]++
	}
	if f := t.faults[0]; len(novel) > 0 {
		w.add(trial{base: t.base.keeping(f, novel), seed: t.seed, probe: true}, "recovery", f.Place, plan.Likely)
	}
}
