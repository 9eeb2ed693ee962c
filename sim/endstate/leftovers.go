package endstate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/ref"
)

// Life is what a run knows of an object that it wrote or deleted.
type Life struct {
	ID ref.Object
	// UIDs are those that it has had, and CreatedAt is when it was first made.
	UIDs      []string
	CreatedAt time.Time
	// Deleted says that the user deleted it, and Exists that it is there now.
	Deleted, Exists bool
	// WrittenByController says that a controller has written it.
	WrittenByController bool

	// Made says that a controller created it. The rest is for such an object.
	Made bool
	// Owners are UIDs, and Tags the values of its labels and annotations.
	Owners, Tags []string
	// Reconcile is "controller namespace/name", or empty where it cannot be seen.
	Reconcile string
}

// Leftovers returns the objects that exist, and that controllers made for nothing but what has been deleted.
func Leftovers(lives []Life) []ref.Object {
	l := ownerGraph{lives: lives, byUID: map[string]int{}, byName: map[string][]int{}, obsoleteByIndex: map[int]bool{}}
	for i, life := range lives {
		l.byName[life.ID.Name] = append(l.byName[life.ID.Name], i)
		for _, uid := range life.UIDs {
			l.byUID[uid] = i
		}
	}
	var left []ref.Object
	for i, life := range lives {
		if life.Exists && l.obsolete(i) {
			left = append(left, life.ID)
		}
	}
	return left
}

// ownerGraph tells which objects were made for which. It refers to them by index.
type ownerGraph struct {
	lives           []Life
	byUID           map[string]int
	byName          map[string][]int
	obsoleteByIndex map[int]bool
}

// obsolete reports whether an object was deleted, or was made only for such.
func (l *ownerGraph) obsolete(i int) bool {
	if obsolete, known := l.obsoleteByIndex[i]; known {
		return obsolete
	}
	life := l.lives[i]
	l.obsoleteByIndex[i] = life.Deleted && !life.Exists // and so a cycle makes nothing obsolete
	if !l.obsoleteByIndex[i] && life.Made {
		parents := l.parents(i)
		l.obsoleteByIndex[i] = len(parents) > 0 && !slices.ContainsFunc(parents, func(parent int) bool { return parent < 0 || !l.obsolete(parent) })
	}
	return l.obsoleteByIndex[i]
}

// ownerHint ties an object to one that it may have been made for.
type ownerHint struct {
	parent int
	// strength is compared in order: the type of hint, the length of the name, and whether a controller tends the parent.
	strength [3]int
}

// The types of hint, the weakest first.
const (
	byName = iota
	byReconcile
	byReconcileOfKind
	byUID
)

// parents returns an object's owners, with -1 for one that the run did not write, or else those that the strongest hint points to.
func (l *ownerGraph) parents(child int) []int {
	life := l.lives[child]
	var parents []int
	for _, uid := range life.Owners {
		owner, known := l.byUID[uid]
		if !known {
			owner = -1
		}
		parents = append(parents, owner)
	}
	if len(parents) > 0 {
		return parents
	}
	hints := l.ownerHints(child)
	slices.SortFunc(hints, func(a, b ownerHint) int { return slices.Compare(b.strength[:], a.strength[:]) })
	for _, c := range hints {
		if c.strength == hints[0].strength {
			parents = append(parents, c.parent)
		}
	}
	return parents
}

func (l *ownerGraph) ownerHints(child int) []ownerHint {
	life := l.lives[child]
	var hints []ownerHint
	add := func(i, hintType int) {
		parent := l.lives[i]
		// A name that siblings share says nothing, so what a controller made is a parent only by a surer hint.
		if i == child || parent.CreatedAt.After(life.CreatedAt) || (hintType == byName && parent.Made && !parent.Deleted) {
			return
		}
		c := ownerHint{i, [3]int{hintType, len(parent.ID.Name)}}
		if parent.WrittenByController {
			c.strength[2] = 1
		}
		hints = append(hints, c)
	}
	if controller, request, seen := strings.Cut(life.Reconcile, " "); seen {
		namespace, name, namespaced := strings.Cut(request, "/")
		if !namespaced {
			namespace, name = "", request
		}
		for _, i := range l.byName[name] {
			switch parent := l.lives[i]; {
			case parent.ID.Namespace != namespace:
			case strings.EqualFold(controller, parent.ID.Kind):
				add(i, byReconcileOfKind)
			case !parent.Made || parent.Deleted:
				add(i, byReconcile)
			}
		}
	}
	for _, text := range append([]string{life.ID.Name}, life.Tags...) {
		for _, part := range nameParts(text) {
			if i, known := l.byUID[part]; known {
				add(i, byUID)
			}
			for _, i := range l.byName[part] {
				if l.inNearestNamespace(life, i, l.byName[part]) {
					add(i, byName)
				}
			}
		}
	}
	return hints
}

// inNearestNamespace prefers, of the objects with one name, those in the child's own namespace.
func (l *ownerGraph) inNearestNamespace(child Life, parent int, sameName []int) bool {
	near := func(i int) bool { return cmp.Or(l.lives[i].ID.Namespace, child.ID.Namespace) == child.ID.Namespace }
	return near(parent) || !slices.ContainsFunc(sameName, func(i int) bool { return !l.lives[i].Made && near(i) })
}

// nameParts returns each run of whole words in a name or a label's value.
func nameParts(text string) []string {
	const longestName = 253
	if len(text) > longestName || strings.ContainsAny(text, " {") {
		return nil
	}
	var parts []string
	starts := []int{0}
	for i := range len(text) + 1 {
		if i == len(text) || strings.IndexByte("-._/:", text[i]) >= 0 {
			for _, start := range starts {
				parts = append(parts, text[start:i])
			}
			starts = append(starts, i+1)
		}
	}
	return parts
}
