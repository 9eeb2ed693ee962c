package endstate

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Life is what a run knows of an object that it wrote or deleted.
type Life struct {
	Identity
	// UIDs are those that it has had, and Born is when it was first made.
	UIDs []string
	Born time.Time
	// Deleted says that the user deleted it, and Exists that it is there now.
	Deleted, Exists bool
	// Tended says that a controller has written it.
	Tended bool

	// Made says that a controller created it. The rest is for such an object.
	Made bool
	// Owners are UIDs, and Tags the values of its labels and annotations.
	Owners, Tags []string
	// Reconcile is "controller namespace/name", or empty where it cannot be seen.
	Reconcile string
}

// Leftovers returns the objects that exist, and that controllers made for nothing but what has been deleted.
func Leftovers(lives []Life) []Identity {
	l := lineage{lives: lives, byUID: map[string]int{}, byName: map[string][]int{}, doom: map[int]bool{}}
	for i, life := range lives {
		l.byName[life.Name] = append(l.byName[life.Name], i)
		for _, uid := range life.UIDs {
			l.byUID[uid] = i
		}
	}
	var left []Identity
	for i, life := range lives {
		if life.Exists && l.doomed(i) {
			left = append(left, life.Identity)
		}
	}
	return left
}

// lineage tells which objects were made for which. It refers to them by index.
type lineage struct {
	lives  []Life
	byUID  map[string]int
	byName map[string][]int
	doom   map[int]bool
}

// doomed reports whether an object was deleted, or was made only for such.
func (l *lineage) doomed(i int) bool {
	if doomed, known := l.doom[i]; known {
		return doomed
	}
	life := l.lives[i]
	l.doom[i] = life.Deleted && !life.Exists // and so a cycle dooms nothing
	if !l.doom[i] && life.Made {
		parents := l.parents(i)
		l.doom[i] = len(parents) > 0 && !slices.ContainsFunc(parents, func(parent int) bool { return parent < 0 || !l.doomed(parent) })
	}
	return l.doom[i]
}

// clue ties an object to one that it may have been made for.
type clue struct {
	parent int
	// strength is compared in order: the sort of clue, the length of the name, and whether a controller tends the parent.
	strength [3]int
}

// The sorts of clue, the weakest first.
const (
	byName = iota
	byReconcile
	byReconcileOfKind
	byUID
)

// parents returns an object's owners, with -1 for one that the run did not write, or else those that the strongest clue points to.
func (l *lineage) parents(child int) []int {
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
	clues := l.clues(child)
	slices.SortFunc(clues, func(a, b clue) int { return slices.Compare(b.strength[:], a.strength[:]) })
	for _, c := range clues {
		if c.strength == clues[0].strength {
			parents = append(parents, c.parent)
		}
	}
	return parents
}

func (l *lineage) clues(child int) []clue {
	life := l.lives[child]
	var clues []clue
	add := func(i, sort int) {
		parent := l.lives[i]
		// A name that siblings share says nothing, so what a controller made is a parent only by a surer clue.
		if i == child || parent.Born.After(life.Born) || (sort == byName && parent.Made && !parent.Deleted) {
			return
		}
		c := clue{i, [3]int{sort, len(parent.Name)}}
		if parent.Tended {
			c.strength[2] = 1
		}
		clues = append(clues, c)
	}
	if controller, request, seen := strings.Cut(life.Reconcile, " "); seen {
		namespace, name, namespaced := strings.Cut(request, "/")
		if !namespaced {
			namespace, name = "", request
		}
		for _, i := range l.byName[name] {
			switch parent := l.lives[i]; {
			case parent.Namespace != namespace:
			case strings.EqualFold(controller, parent.Kind):
				add(i, byReconcileOfKind)
			case !parent.Made || parent.Deleted:
				add(i, byReconcile)
			}
		}
	}
	for _, text := range append([]string{life.Name}, life.Tags...) {
		for _, part := range nameParts(text) {
			if i, known := l.byUID[part]; known {
				add(i, byUID)
			}
			for _, i := range l.byName[part] {
				if l.inReach(life, i, l.byName[part]) {
					add(i, byName)
				}
			}
		}
	}
	return clues
}

// inReach prefers, of namesakes, those in the child's own namespace.
func (l *lineage) inReach(child Life, parent int, namesakes []int) bool {
	near := func(i int) bool { return cmp.Or(l.lives[i].Namespace, child.Namespace) == child.Namespace }
	return near(parent) || !slices.ContainsFunc(namesakes, func(i int) bool { return !l.lives[i].Made && near(i) })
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
