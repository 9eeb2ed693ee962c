package claim

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/view"
)

// Replaced holds while there is an object of a name, and it is not the first to have had it since the view's mark.
func Replaced(v *view.View, o ref.Object) (Claim, error) {
	t, err := v.Table(o.Cluster, o.Kind)
	if err != nil {
		return nil, err
	}
	since := t.Marked()
	return func() error {
		switch now, first := v.LookUp(o).Object, since.First(t.KeyOf(o)); {
		case first == nil:
			return Absent.errorf("%s does not exist", o)
		case now == nil:
			return fmt.Errorf("%s is gone, and nothing has taken its name", o)
		case now.GetUID() == first.GetUID():
			return fmt.Errorf("%s is still the same object", o)
		}
		return nil
	}, nil
}

// AllReplaced holds while all that was selected at the view's mark is gone, and at least as many others are selected.
func AllReplaced(v *view.View, s ref.Selection) (Claim, error) {
	all, err := selectedBy(v, s, func(view.Row) error { return nil })
	if err != nil {
		return nil, err
	}
	old := all.among(all.table.Marked().Rows)
	return func() error {
		for _, row := range old {
			if now := all.table.Row(row.Key).Object; now != nil && now.GetUID() == row.Object.GetUID() {
				o := s.Object(row.Namespace, row.Name)
				v.LookUp(o)
				return fmt.Errorf("%s is still the same object", o)
			}
		}
		switch count := len(all.current()); {
		case len(old) == 0:
			return Absent.errorf("there was no such %s before the last change or fault", s.Kind)
		case count < len(old):
			return fmt.Errorf("there were %d, and there are %d", len(old), count)
		}
		return nil
	}, nil
}

func (s *selected) among(rows []view.Row) []view.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row view.Row) bool { return !s.matches(row) })
}

// Constancy says from when objects must stay as they are, and what is forgiven.
type Constancy struct {
	// SinceMark starts at the view's mark, and not now.
	SinceMark bool
	// Excused reports whether a change to an object is a fault's own doing. The object is then judged no more.
	Excused func(ref.Object) bool
}

// Unchanged holds while an object is the same one, and the same in all but its status.
func (c Constancy) Unchanged(v *view.View, o ref.Object) (Claim, error) {
	t, err := v.Table(o.Cluster, o.Kind)
	if err != nil {
		return nil, err
	}
	v.LookUp(o) // which refuses a namespace on a kind that has none
	return c.of(v, ref.Selection{Cluster: o.Cluster, Kind: o.Kind}, &selected{table: t, matches: func(row view.Row) bool { return row.Key == t.KeyOf(o) }}), nil
}

// AllUnchanged is Unchanged for each object that is selected at the start, or comes to be.
func (c Constancy) AllUnchanged(v *view.View, s ref.Selection) (Claim, error) {
	all, err := selectedBy(v, s, nil)
	if err != nil {
		return nil, err
	}
	return c.of(v, s, all), nil
}

func (c Constancy) of(v *view.View, s ref.Selection, all *selected) Claim {
	t, was := all.table, map[view.Key]*unstructured.Unstructured{}
	if c.SinceMark {
		for _, row := range all.among(t.Marked().Rows) {
			was[row.Key] = row.Object
		}
	}
	seen := -1
	var answer error
	return func() error {
		if seen == len(t.Changed) && answer == nil {
			return nil
		}
		seen, answer = len(t.Changed), nil
		for _, row := range all.among(t.Rows) {
			if _, known := was[row.Key]; !known {
				was[row.Key] = row.Object
			}
		}
		if len(was) == 0 {
			answer = Absent.errorf("there is no such %s", s.Kind)
		}
		for _, key := range slices.SortedFunc(maps.Keys(was), view.Key.Compare) {
			o := s.Object(key.Namespace, key.Name)
			switch how := change(was[key], t.Row(key).Object); {
			case how == "":
			case c.Excused(o):
				was[key] = nil
			default:
				v.LookUp(o)
				answer = fmt.Errorf("%s %s", o, how)
				return answer
			}
		}
		return answer
	}
}

// change says how an object has changed, but for its status and the server's own records, or returns "".
func change(was, now *unstructured.Unstructured) string {
	switch {
	case was == nil || was == now:
		return ""
	case now == nil:
		return "is gone"
	case now.GetUID() != was.GetUID():
		return "has been replaced"
	case now.GetDeletionTimestamp() != nil && was.GetDeletionTimestamp() == nil:
		return "is being deleted"
	}
	if path := firstDifference("", was.Object, now.Object); path != "" {
		return "has changed in " + path[1:]
	}
	return ""
}

var notContent = []string{".status", ".metadata.resourceVersion", ".metadata.managedFields", ".metadata.generation"}

func firstDifference(path string, was, now any) string {
	before, wasMap := was.(map[string]any)
	after, isMap := now.(map[string]any)
	switch {
	case slices.Contains(notContent, path) || reflect.DeepEqual(was, now):
		return ""
	case !wasMap || !isMap:
		return path
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(after)), slices.Sorted(maps.Keys(before))) {
		if found := firstDifference(path+"."+name, before[name], after[name]); found != "" {
			return found
		}
	}
	return ""
}
