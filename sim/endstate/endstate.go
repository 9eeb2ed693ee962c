package endstate

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/ref"
)

// Object is an object at the end of a run.
type Object struct {
	// Fields maps paths to values in JSON, without those that differ in every run.
	Fields map[string]string
	// Roles holds those of Fields that name a pod or a node, with what it is in place of which it is.
	Roles map[string]string
	// Prefix is set if the server made up the rest of its name. Owner is such as "Database/orders".
	Prefix, Owner string
	// Created says that the run made it, and Record that it only records what happened, as a failed Job does.
	Created, Record bool
	// Recreated says that someone other than a controller deleted an earlier one of its name.
	Recreated bool
	// Finished is as IsFinishedWork says.
	Finished bool
	// MadeAt is when the run created it.
	MadeAt time.Duration
}

// State is the objects that a run wrote, as it left them.
type State map[ref.Object]Object

// group picks the objects that are compared together: one by its name or, where names are made up, all that share a
// prefix and an owner, or only an owner, or only a kind.
type group struct {
	ID    ref.Object
	owner string
}

func (g group) compare(other group) int {
	return cmp.Or(g.ID.Compare(other.ID), cmp.Compare(g.owner, other.owner))
}

func (g group) named() bool { return g.ID.Name != "" && !strings.Contains(g.ID.Name, generatedSuffix) }

// member is an object with its made-up names masked.
type member struct {
	id ref.Object
	Object
	// groups are those that it could be in, the narrowest first.
	groups []group
}

// expectation is what clean runs have in a group.
type expectation struct {
	// count is -1 if that varies, and nothing is then compared.
	count    int
	owner    string
	madeAt   time.Duration
	finished bool
	// fields are those that every clean run has, and roles the same as Object.Roles has them.
	fields, roles map[string]string
	varies        map[string]bool
}

// Baseline is what several clean runs have in common.
type Baseline struct {
	// Pasts has one for each clean run.
	Pasts    []Past
	mask     nameMask
	expected map[group]*expectation
	// first is the first clean run.
	first []member
}

// Learn finds what is the same in the end states of clean runs.
func Learn(clean []State) *Baseline {
	b := &Baseline{mask: learnMask(clean), expected: map[group]*expectation{}}
	left := make([][]member, len(clean))
	for i, s := range clean {
		left[i] = b.members(s)
	}
	b.first = slices.Clone(left[0])
	const widest = 2
	for width := range widest + 1 {
		byRun := map[group][][]member{}
		for i, members := range left {
			for _, m := range members {
				g := m.groups[width]
				if byRun[g] == nil {
					byRun[g] = make([][]member, len(clean))
				}
				byRun[g][i] = append(byRun[g][i], m)
			}
		}
		for g, runs := range byRun {
			if width == widest || !slices.ContainsFunc(runs, func(members []member) bool { return len(members) == 0 }) {
				b.expected[g] = expect(runs)
			}
		}
		for i := range left {
			left[i] = slices.DeleteFunc(left[i], func(m member) bool {
				return b.expected[m.groups[width]] != nil || !m.Created
			})
		}
	}
	return b
}

func expect(runs [][]member) *expectation {
	e := &expectation{count: len(runs[0]), varies: map[string]bool{}}
	if slices.ContainsFunc(runs, func(members []member) bool { return len(members) != e.count }) {
		e.count = -1
		return e
	}
	first, roles := merge(runs[0])
	e.owner, e.madeAt, e.fields, e.roles = runs[0][0].Owner, runs[0][0].MadeAt, maps.Clone(first), roles
	e.finished = allFinished(runs[0])
	for _, members := range runs[1:] {
		fields, _ := merge(members)
		for _, path := range differing(first, fields) {
			if e.varies[path] = true; fields[path] == "" {
				delete(e.fields, path)
			}
		}
	}
	return e
}

func allFinished(members []member) bool {
	return !slices.ContainsFunc(members, func(m member) bool { return !m.Finished })
}

// Restarted learns from a run that was at rest, and whose controllers were then restarted twice. What both restarts
// changed is a count or a clock. What only the first did may well be harm.
func (b *Baseline) Restarted(before, once, twice State) {
	var grouped [3]map[group][]member
	for i, s := range []State{before, once, twice} {
		grouped[i], _ = b.place(b.members(s))
	}
	for g, e := range b.expected {
		var fields [3]map[string]string
		for i := range fields {
			fields[i], _ = merge(grouped[i][g])
		}
		for _, path := range differing(fields[0], fields[1]) {
			if fields[1][path] != fields[2][path] && fields[0][path] != fields[2][path] {
				e.varies[path] = true
			}
		}
	}
}

// Equal reports whether two baselines let the same things vary.
func (b *Baseline) Equal(other *Baseline) bool {
	return maps.EqualFunc(b.expected, other.expected, func(x, y *expectation) bool { return x.count == y.count && maps.Equal(x.varies, y.varies) })
}

// Objects lists the objects that every clean run ends with, under the same name.
func (b *Baseline) Objects() []ref.Object {
	var ids []ref.Object
	for g := range b.expected {
		if g.named() {
			ids = append(ids, g.ID)
		}
	}
	slices.SortFunc(ids, ref.Object.Compare)
	return ids
}

// HasAny reports whether clean runs end with some object within bounds.
func (b *Baseline) HasAny(within func(ref.Object) bool) bool {
	return slices.ContainsFunc(b.first, func(m member) bool { return within(m.id) })
}

// members masks a state, and puts it in order. An object with a made-up name counts only if the run made it.
func (b *Baseline) members(s State) []member {
	var members []member
	for _, id := range slices.SortedFunc(maps.Keys(s), ref.Object.Compare) {
		m := member{id: id, Object: s[id]}
		m.Fields, m.Roles, m.Owner = b.mask.fields(m.Fields), b.mask.fields(m.Roles), b.mask.text(m.Owner)
		own := group{ID: id}
		if own.ID.Name = b.mask.text(id.Name); !own.named() {
			own.owner = m.Owner
		}
		m.groups = []group{own, {id.Unnamed(), m.Owner}, {ID: id.Unnamed()}}
		if own.named() || m.Created {
			members = append(members, m)
		}
	}
	return members
}

// place puts each object in the narrowest group that clean runs have. Those that the run made and that fit none are extra.
func (b *Baseline) place(members []member) (grouped map[group][]member, extra []member) {
	grouped = map[group][]member{}
	for _, m := range members {
		at := slices.IndexFunc(m.groups, func(g group) bool { return b.expected[g] != nil })
		switch {
		case at == 0, at > 0 && m.Created:
			grouped[m.groups[at]] = append(grouped[m.groups[at]], m)
		case m.Created:
			extra = append(extra, m)
		}
	}
	return grouped, extra
}

// merge gives, for each path, the values that a group's objects have there, whichever has which.
func merge(members []member) (fields, roles map[string]string) {
	values, asRoles := valueLists{}, valueLists{}
	for _, m := range members {
		for path, value := range m.Fields {
			values[path], asRoles[path] = append(values[path], value), append(asRoles[path], cmp.Or(m.Roles[path], value))
		}
	}
	return values.joined(), asRoles.joined()
}

type valueLists map[string][]string

func (lists valueLists) joined() map[string]string {
	fields := make(map[string]string, len(lists))
	for path, values := range lists {
		slices.Sort(values)
		fields[path] = strings.Join(values, ", ")
	}
	return fields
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
