package view

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Mark notes how all that is followed stands now, before a run of changes and faults.
func (v *View) Mark() {
	v.Refresh()
	v.MarkedAt, v.MarkIsLast = v.run.Trace.Now(), true
	for _, c := range v.clusters {
		for _, t := range c.tables {
			t.marked = Moment{Rows: slices.Clone(t.Rows), table: t, births: len(t.births)}
		}
	}
}

// Moment is a table as it once was.
type Moment struct {
	Rows   []Row
	table  *Table
	births int
}

// Marked returns the table as of the last Mark. It is empty if the kind was not followed then.
func (t *Table) Marked() Moment {
	t.marked.table = t
	return t.marked
}

// First returns the object that had a name at that moment, or else the first to have it since, or nil.
func (m Moment) First(key Key) *unstructured.Unstructured {
	for _, rows := range [][]Row{m.Rows, m.table.births[m.births:]} {
		if at := slices.IndexFunc(rows, func(row Row) bool { return row.Key == key }); at >= 0 {
			return rows[at].Object
		}
	}
	return nil
}
