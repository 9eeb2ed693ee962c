package chaos

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/steps"
)

// outages takes each cluster, node, host, address and datastore away: before the user acts, in the midst of the work,
// and once it is done.
func (s *survey) outages(places []place) {
	writes := slices.DeleteFunc(slices.Clone(places), func(p place) bool { return !p.IsWrite() || p.step >= s.end() })
	for _, t := range s.Targets {
		silently := " goes silent for"
		if t.Sort == "cluster" {
			silently = " is partitioned for"
		}
		s.takeAway(t.Sort+" "+steps.Quote(t.Name), silently, writes)
		for i := range t.Nodes {
			s.takeAway(steps.SpellObject(s.cluster(t.Name), "node", "", backend.NodeName(i)), " is partitioned for", writes)
		}
	}
}

func (s *survey) takeAway(target, silently string, writes []place) {
	midway := func(p place, how string, d time.Duration, sort string) fault {
		return fault{before: p.before, place: target, sort: sort, text: "right after the " + p.by() + ", " + target + how, lasts: d}
	}
	for _, length := range []struct {
		sort  string
		lasts time.Duration
	}{{"away briefly", brief}, {"away long", long}} {
		for _, before := range append(slices.Clone(s.starts), s.end()) {
			s.add(fault{before: before, place: target, sort: length.sort, text: target + " goes offline for", lasts: length.lasts, immediate: true})
		}
		if len(writes) > 0 {
			s.add(midway(writes[len(writes)/2], " goes offline for", length.lasts, length.sort))
		}
	}
	for _, p := range writes {
		s.addExtra(midway(p, " goes offline for", lasting, "away"))
		s.addExtra(midway(p, silently, lasting, "silent"))
	}
}

// watches tampers with what each controller sees of each kind.
func (s *survey) watches() {
	seen := map[string]bool{}
	for _, r := range s.requests {
		actor, kind := steps.Quote(r.Actor), steps.SpellObject(s.cluster(r.Target), r.Kind, "", "")
		watch := "watch of " + actor + " on " + kind
		if r.Verb != "watch" || !slices.Contains(s.Controllers, r.Actor) || seen[watch] {
			continue
		}
		seen[watch] = true
		at := func(before int, sort, text string, lasts time.Duration) {
			s.add(fault{before: before, place: watch, sort: sort, text: text, lasts: lasts, immediate: true})
		}
		for i, start := range s.starts {
			end := append(slices.Clone(s.starts[1:]), s.end())[i]
			at(start+1, "expired", "the "+watch+" expires", 0)
			changes := s.changes(r.Call, start, end)
			if changes == 0 {
				s.dropped++
				continue
			}
			at(start, "held", actor+" sees no changes to "+kind+" for", lasting)
			at(start, "changes as one", actor+" sees the changes to "+kind+" in the next "+spell(s.clock.fit(brief))+" as one", 0)
			for _, back := range []int{1, min(2, changes), (changes + 1) / 2, changes} {
				changes := strings.ReplaceAll(numbers.Count(back, "change"), ",", "") // a step's number has no commas
				at(end, "stale restart", fmt.Sprintf("%s is restarted onto a view of %s from %s ago for", actor, kind, changes), brief)
			}
		}
	}
}

// changes counts the versions that objects of a watched kind went through between two steps.
func (s *survey) changes(watch trace.Call, from, to int) int {
	versions := map[string]bool{}
	for _, r := range s.requests {
		if r.step >= from && r.step < to && r.Kind == watch.Kind && r.Target == watch.Target && len(r.Object) > 0 {
			versions[metadataOf(r.Object).ResourceVersion] = true
		}
	}
	return len(versions)
}
