package endstate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/ref"
)

// Difference is one way in which a run ended unlike a clean one.
type Difference struct {
	// ID has no name if the difference is in a number of objects.
	ID ref.Object
	// Surplus holds the objects among which the run has more than a clean one.
	Surplus []ref.Object
	Text    string
	// Owner is as in Object. Path is set for a field, and Got and Want are then its values, or "" for none.
	Owner, Path, Got, Want string
	// MadeAt is when a clean run makes an object that this one lacks.
	MadeAt time.Duration
	// Twin says of a surplus object that clean runs have its like, under another serial number.
	Twin bool
	// Finished says that it is about work that is over, in each run that has it. Incidental says that this is no harm.
	Finished, Incidental bool
}

// Ignore is asked about each field that differs, and with an empty path about the presence of objects.
type Ignore func(id ref.Object, path string) bool

// comparison is one run beside the baseline.
type comparison struct {
	*Baseline
	ignore  Ignore
	all     []member
	grouped map[group][]member
	extra   []member
	// successors are the objects that took the place of others under new names.
	successors renames
}

// Differences compares a state with the baseline.
func (b *Baseline) Differences(s State, ignore Ignore) []Difference {
	c := &comparison{Baseline: b, ignore: ignore, all: b.members(s), successors: renames{}}
	c.grouped, c.extra = b.place(c.all)
	c.extra = slices.DeleteFunc(c.extra, func(m member) bool { return m.Record })
	groups := slices.SortedFunc(maps.Keys(b.expected), group.compare)
	for _, g := range groups {
		c.findSuccessor(g)
	}
	var found []Difference
	for _, g := range groups {
		for _, d := range c.ofGroup(g) {
			d.Finished = c.expected[g].finished && allFinished(c.grouped[g])
			found = append(found, d)
		}
	}
	for _, m := range c.extra {
		if !ignore(m.id, "") {
			found = append(found, Difference{
				ID: m.id, Surplus: []ref.Object{m.id}, Owner: m.Owner, Twin: c.hasTwin(groups, m), Finished: m.Finished,
				Text: "exists, and does not after a clean run",
			})
		}
	}
	return found
}

func (c *comparison) ofGroup(g group) []Difference {
	want, have := c.expected[g], c.grouped[g]
	for i := len(have) - 1; i >= 0 && len(have) > want.count; i-- {
		if have[i].Record {
			have = slices.Delete(have, i, i+1)
		}
	}
	switch {
	case want.count < 0, len(have) != want.count && c.ignore(g.ID, ""):
		return nil
	case len(have) == want.count:
		return c.ofFields(want, have, c.successors)
	case g.named():
		return []Difference{{ID: g.ID, Owner: want.owner, MadeAt: want.madeAt, Text: "is missing"}}
	}
	names := "made-up names"
	if g.ID.Name != "" {
		names += fmt.Sprintf(" like %q", g.ID.Name)
	}
	if g.owner != "" {
		names += " under " + g.owner
	}
	d := Difference{ID: g.ID.Unnamed(), Owner: want.owner, Text: fmt.Sprintf("has %d objects with %s, where a clean run has %d", len(have), names, want.count)}
	if len(have) > want.count {
		for _, m := range have {
			d.Surplus = append(d.Surplus, m.id)
		}
	} else {
		d.MadeAt = want.madeAt
	}
	return []Difference{d}
}

func (c *comparison) ofFields(want *expectation, have []member, successors renames) []Difference {
	var found []Difference
	fields, roles := merge(have)
	id := have[0].id
	for _, path := range differing(want.fields, fields) {
		wanted, got := want.fields[path], fields[path]
		varies := want.varies[path]
		if id.Kind == "Secret" && strings.HasPrefix(path, "data") {
			// No key may be lost, but a password that was deleted cannot be had again.
			varies = got != "" && (varies || (have[0].Recreated && len(got) == len(wanted)))
		}
		if varies || (got != "" && want.roles[path] == roles[path]) || isHistory(path, wanted, got) || c.ignore(id, path) ||
			successors.explain(path, want.fields, fields) || c.movedAmongPods(have[0], path) {
			continue
		}
		text := fmt.Sprintf("has %s %s, where a clean run has %s", path, cmp.Or(got, "unset"), cmp.Or(wanted, "none"))
		if len(have) > 1 {
			text = fmt.Sprintf("with the %d like it %s", len(have)-1, text)
		}
		found = append(found, Difference{ID: id, Text: text, Owner: want.owner, Path: path, Got: got, Want: wanted})
	}
	return found
}

// movedAmongPods reports whether the pods of one owner have only traded a label or an annotation, as in a failover.
func (c *comparison) movedAmongPods(pod member, path string) bool {
	if pod.id.Kind != "Pod" || pod.Owner == "" || (!strings.HasPrefix(path, "metadata.labels") && !strings.HasPrefix(path, "metadata.annotations")) {
		return false
	}
	values := func(members []member) (values []string) {
		for _, m := range members {
			if value, has := m.Fields[path]; has && m.groups[1] == pod.groups[1] {
				values = append(values, value)
			}
		}
		slices.Sort(values)
		return values
	}
	return slices.Equal(values(c.first), values(c.all))
}

// findSuccessor lets an extra object stand for one that is gone or only a record, if all that tells them apart is a
// serial number or letter.
func (c *comparison) findSuccessor(g group) {
	have := c.grouped[g]
	if !g.named() || (len(have) > 0 && !have[0].Record) {
		return
	}
	for i, m := range c.extra {
		if pair := c.renaming(g, m); pair != nil {
			c.grouped[g], c.extra = []member{m}, slices.Delete(c.extra, i, i+1)
			maps.Copy(c.successors, pair)
			return
		}
	}
}

// renaming returns nil unless an object is what a group expects, but for a serial in its name.
func (c *comparison) renaming(g group, m member) renames {
	want, pair := c.expected[g], serialRename(g.ID.Name, m.id.Name)
	if pair == nil || m.id.Unnamed() != g.ID.Unnamed() || m.Owner != want.owner || len(c.ofFields(want, []member{m}, pair)) > 0 {
		return nil
	}
	return pair
}

func (c *comparison) hasTwin(groups []group, m member) bool {
	return slices.ContainsFunc(groups, func(g group) bool { return g.named() && c.renaming(g, m) != nil })
}
