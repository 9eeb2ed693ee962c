package checks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Identity names an object.
type Identity struct{ Cluster, Kind, Namespace, Name string }

// Compare orders identities.
func (id Identity) Compare(other Identity) int {
	return cmp.Or(cmp.Compare(id.Cluster, other.Cluster), cmp.Compare(id.Kind, other.Kind),
		cmp.Compare(id.Namespace, other.Namespace), cmp.Compare(id.Name, other.Name))
}

func (id Identity) family() Identity {
	id.Name = ""
	return id
}

// Object is an object at the end of a run.
type Object struct {
	// Fields maps paths to values, without those that differ in every run.
	Fields map[string]string
	// Created says that the run made it, and Generated that the server made up its name.
	Created, Generated bool
}

// State is the objects that a run wrote, as it left them.
type State map[Identity]Object

// Baseline is what several clean runs have in common.
type Baseline struct {
	// stable holds the objects that every clean run has, with the fields on which they all agree.
	stable map[Identity]map[string]string
	varies map[Identity]map[string]bool
	// loose counts, by kind, the objects whose names vary. A count of -1 varies too.
	loose map[Identity]int
}

// Learn finds what is the same in the end states of clean runs.
func Learn(clean []State) *Baseline {
	b := &Baseline{stable: map[Identity]map[string]string{}, varies: map[Identity]map[string]bool{}, loose: map[Identity]int{}}
	for id, first := range clean[0] {
		if first.Generated || slices.ContainsFunc(clean, func(s State) bool { return s[id].Fields == nil }) {
			continue
		}
		b.stable[id], b.varies[id] = first.Fields, map[string]bool{}
		for _, s := range clean[1:] {
			for _, path := range differing(first.Fields, s[id].Fields) {
				b.varies[id][path] = true
			}
		}
	}
	counts := make([]map[Identity]int, len(clean))
	for i, s := range clean {
		counts[i] = b.countLoose(s)
		maps.Copy(b.loose, counts[i])
	}
	for family, count := range b.loose {
		if slices.ContainsFunc(counts, func(other map[Identity]int) bool { return other[family] != count }) {
			b.loose[family] = -1
		}
	}
	return b
}

func (b *Baseline) countLoose(s State) map[Identity]int {
	counts := map[Identity]int{}
	for id, object := range s {
		if b.stable[id] == nil && object.Created {
			counts[id.family()]++
		}
	}
	return counts
}

func differing(a, b map[string]string) []string {
	var paths []string
	for path, value := range a {
		if b[path] != value {
			paths = append(paths, path)
		}
	}
	for path := range b {
		if _, shared := a[path]; !shared {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Objects lists the objects that every clean run ends with.
func (b *Baseline) Objects() []Identity {
	return slices.SortedFunc(maps.Keys(b.stable), Identity.Compare)
}

// Difference is one way in which a run ended unlike a clean one.
type Difference struct {
	// Identity has no name if the difference is in a number of objects.
	Identity
	// Extra says that the run has an object which a clean one lacks.
	Extra bool
	Text  string
}

// Differences compares a state with the baseline. ignore is asked about each field, and with an empty path about
// the presence of objects.
func (b *Baseline) Differences(s State, ignore func(id Identity, path string) bool) []Difference {
	var found []Difference
	for _, id := range b.Objects() {
		want, have := b.stable[id], s[id].Fields
		if have == nil {
			if !ignore(id, "") {
				found = append(found, Difference{Identity: id, Text: "is missing"})
			}
			continue
		}
		for _, path := range differing(want, have) {
			if !b.varies[id][path] && !ignore(id, path) && !idleCondition(path, want[path], have[path]) {
				text := fmt.Sprintf("has %s %s, where a clean run has %s", path, cmp.Or(have[path], "unset"), cmp.Or(want[path], "none"))
				found = append(found, Difference{Identity: id, Text: text})
			}
		}
	}
	counts := b.countLoose(s)
	for _, id := range slices.SortedFunc(maps.Keys(s), Identity.Compare) {
		if _, loose := b.loose[id.family()]; !loose && b.stable[id] == nil && s[id].Created && !ignore(id, "") {
			found = append(found, Difference{Identity: id, Extra: true, Text: "exists, and does not after a clean run"})
		}
	}
	for _, family := range slices.SortedFunc(maps.Keys(b.loose), Identity.Compare) {
		if want, have := b.loose[family], counts[family]; want >= 0 && have != want && !ignore(family, "") {
			text := fmt.Sprintf("has %d objects with made-up names, where a clean run has %d", have, want)
			found = append(found, Difference{Identity: family, Extra: have > want, Text: text})
		}
	}
	return found
}

// idleCondition spares a condition such as Degraded=False, which a controller may add only once it has met trouble.
func idleCondition(path, want, have string) bool {
	return strings.HasPrefix(path, "status.conditions[") && want == "" && have == `"False"`
}
