package search

import (
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/plan"
)

// queue holds the trials of a sweep, and gives out the likeliest and the least like those before it.
type queue struct {
	waiting []waiting
	counts  map[string]*float64
}

// waiting is a trial, with counts of how many like it have been given out.
type waiting struct {
	trial
	weight float64
	// A site is a place, whichever request of several it is. A class is a site, whatever its names.
	ofLabel, ofSite, ofLabelAtClass, ofLabelAtSite *float64
}

// weights are how many likely trials go to one of each odds.
var weights = map[plan.Odds]float64{plan.Likely: 1, plan.Usual: 3, plan.Rare: 9}

var (
	nth   = regexp.MustCompile(`^(next|\d+\w\w) `)
	names = regexp.MustCompile(`"[^"]*"`)
)

func siteOf(place string) string { return nth.ReplaceAllString(place, "") }

func (q *queue) add(t trial, label, place string, odds plan.Odds) {
	count := func(key ...string) *float64 {
		joined := strings.Join(key, "\n")
		// Of the lives that lead to the same writes the first gets the faults, so their order must not depend on a shard's faults.
		if t.beginsLife() {
			joined = "life\n" + joined
		}
		if q.counts[joined] == nil {
			q.counts[joined] = new(float64)
		}
		return q.counts[joined]
	}
	site := siteOf(place)
	q.waiting = append(q.waiting, waiting{t, weights[odds], count(label), count("", site), count(label, names.ReplaceAllString(site, ""), ""), count(label, site)})
}

func (w waiting) cost() float64 {
	// The first likely trial of each label comes before any second, and the first rare one among the third.
	return w.weight * max(*w.ofLabel, 0.3) * (1 + 2**w.ofLabelAtClass) * (1 + 4**w.ofLabelAtSite) * (1 + *w.ofSite/8)
}

func (q *queue) next() (trial, bool) {
	if len(q.waiting) == 0 {
		return trial{}, false
	}
	best := 0
	for i := range q.waiting {
		if q.waiting[i].cost() < q.waiting[best].cost() {
			best = i
		}
	}
	w := q.waiting[best]
	q.waiting = slices.Delete(q.waiting, best, best+1)
	for _, count := range []*float64{w.ofLabel, w.ofSite, w.ofLabelAtClass, w.ofLabelAtSite} {
		*count++
	}
	return w.trial, true
}
