package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
)

// Table holds the objects of one kind. Only the view changes it.
type Table struct {
	Kind backend.Kind
	// Rows are sorted by key.
	Rows []Row
	// Changed has the object of each change, and Revisions those of the changes since it was first filled.
	Changed   []Key
	Revisions []uint64
	// UIDs has the last UID of each object that it has held.
	UIDs map[Key]types.UID
	// Memory is what predicates have seen of the kind.
	Memory predicate.Memory
	// births has each object as it first was, and marked is from the last Mark.
	births []Row
	marked Moment
	// objects is what Objects last returned, until the next change.
	objects []*unstructured.Unstructured
}

// Key names an object in a table.
type Key struct{ Namespace, Name string }

// Compare orders keys.
func (k Key) Compare(other Key) int {
	if k.Namespace != other.Namespace {
		return strings.Compare(k.Namespace, other.Namespace)
	}
	return strings.Compare(k.Name, other.Name)
}

// Row is one object, and what is known of its past.
type Row struct {
	Key
	Object    *unstructured.Unstructured
	ChangedAt time.Time
	// OfSystem is as in backend.Change.
	OfSystem bool
	age      statusAge
}

// KeyOf fills in the default namespace, for a kind that has any.
func (t *Table) KeyOf(o ref.Object) Key {
	if !t.Kind.Namespaced {
		return Key{Name: o.Name}
	}
	return Key{cmp.Or(o.Namespace, ref.DefaultNamespace), o.Name}
}

// Row returns a row whose object is nil if there is none.
func (t *Table) Row(key Key) Row {
	if at, found := t.find(key); found {
		return t.Rows[at]
	}
	return Row{}
}

// Objects returns those of the rows. The slice must not be changed.
func (t *Table) Objects() []*unstructured.Unstructured {
	if t.objects == nil {
		t.objects = make([]*unstructured.Unstructured, len(t.Rows))
		for i, r := range t.Rows {
			t.objects[i] = r.Object
		}
	}
	return t.objects
}

func (t *Table) find(key Key) (int, bool) {
	return slices.BinarySearchFunc(t.Rows, key, Row.Compare)
}

func (t *Table) apply(change backend.Change) {
	key := Key{change.Object.GetNamespace(), change.Object.GetName()}
	t.objects, t.Changed, t.UIDs[key] = nil, append(t.Changed, key), change.Object.GetUID()
	old := t.Row(key)
	next := Row{key, change.Object, time.Now(), change.OfSystem, ageAfter(old.age, old.Object, change.Object)}
	if !change.Deleted && (old.Object == nil || old.Object.GetUID() != change.Object.GetUID()) {
		t.births = append(t.births, next)
	}
	switch at, found := t.find(key); {
	case change.Deleted && found:
		t.Rows = slices.Delete(t.Rows, at, at+1)
	case change.Deleted:
	case found:
		t.Rows[at] = next
	default:
		t.Rows = slices.Insert(t.Rows, at, next)
	}
}
