package endstate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/righting-harness/righting/sim/ref"
)

// Precious are the kinds whose needless deletion loses data, or interrupts a service.
var Precious = []string{claimKind, "Secret", "StatefulSet", "Deployment", "Pod"}

// HoldsData reports whether what a deletion of a precious kind loses cannot be had again.
func HoldsData(kind string) bool { return kind == claimKind || kind == "Secret" }

// Past is what happened on the way to the end of a run.
type Past struct {
	// Kept are the precious objects that are there at the end, each with the number of the user's writes before a
	// controller made it.
	Kept map[ref.Object]int
	// Deletions counts how many objects of each name controllers deleted.
	Deletions map[ref.Object]int
	// Remote counts, for each collection of a service, what was created in it and not deleted.
	Remote map[string]int
	// Collections are the paths below which a controller has addressed something.
	Collections map[string]bool
}

// The ways in which a past can differ.
const (
	Destroyed   = "is deleted without need"
	NotReplaced = "is not replaced"
	MadeTwice   = "is created twice"
)

// Departure is one way in which a past is unlike that of every clean run.
type Departure struct {
	// Either Object or Collection is set.
	Object     ref.Object
	Collection string
	How, Text  string
}

// Departures compares a past with those of clean runs.
func (b *Baseline) Departures(p Past) (found []Departure) {
	always := func(holds func(Past) bool) bool {
		return len(b.Pasts) > 0 && !slices.ContainsFunc(b.Pasts, func(clean Past) bool { return !holds(clean) })
	}
	for _, id := range slices.SortedFunc(maps.Keys(p.Deletions), ref.Object.Compare) {
		// To restart twice what has to restart anyway loses nothing.
		if always(func(clean Past) bool {
			_, kept := clean.Kept[id]
			return kept && clean.Deletions[id] < p.Deletions[id] && (HoldsData(id.Kind) || clean.Deletions[id] == 0)
		}) {
			found = append(found, Departure{Object: id, How: Destroyed, Text: "was deleted by a controller, where a clean run keeps it"})
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(p.Kept), ref.Object.Compare) {
		if p.Deletions[id] == 0 && p.Kept[id] > 0 && always(func(clean Past) bool { return clean.Deletions[id] > 0 && clean.Kept[id] > p.Kept[id] }) {
			found = append(found, Departure{Object: id, How: NotReplaced, Text: "is the one from before the user's change, where a clean run replaces it"})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.Remote)) {
		if always(func(clean Past) bool { return clean.Collections[path] && clean.Remote[path] < p.Remote[path] }) {
			text := fmt.Sprintf("holds %d that controllers created, where after a clean run it holds %d", p.Remote[path], b.Pasts[0].Remote[path])
			found = append(found, Departure{Collection: path, How: MadeTwice, Text: text})
		}
	}
	return found
}
