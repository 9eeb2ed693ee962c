// Package view is the scenario's copy of its clusters' objects, and a ledger of who wrote each. The copy moves forward
// one change at a time, in each cluster's own order across kinds, so that whatever is judged between two changes did exist.
//
// It is internal to Righting: its exports are no promise.
package view

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/run"
)

// CureForCluster goes with an unknown cluster, before and during a run.
const CureForCluster = `add it in an earlier step, with: a cluster "NAME"`

// ErrNoCluster is the answer to any question about objects before there is a cluster.
var ErrNoCluster = result.BadInput("there is no cluster yet; begin with: Given a cluster")

// fewObjects is the length above which a list says little about any one of its objects.
const fewObjects = 3

// View holds the kinds that the scenario has asked about.
type View struct {
	// OnChange is called after each change.
	OnChange func()
	// Subjects are what the scenario's statements are about.
	Subjects []Subject
	// MarkedAt is the time of the last Mark, and MarkIsLast says that no goal has been judged since.
	MarkedAt   time.Duration
	MarkIsLast bool

	run      *run.Run
	clusters []*Cluster
	byName   map[string]*Cluster
	// changed is set, by any goroutine, when a cluster has changes pending.
	changed atomic.Bool
	// skewed is set when a question about a new kind may have mixed two moments.
	skewed bool
	// reads, while not nil, collects the objects that are looked at. rejected likewise takes what is wrong with a question.
	reads    *[]Read
	rejected *error
}

// Subject is an object, or with no name a namespace, that the step at a line speaks of.
type Subject struct {
	ref.Object
	Line int
}

// Read is one look at an object.
type Read struct {
	ref.Object
	// ResolvedKind is its kind as the cluster spells it.
	ResolvedKind string
	// InLongList says that it was one of many.
	InLongList bool
}

// New returns a view of no cluster.
func New(r *run.Run) *View { return &View{run: r, byName: map[string]*Cluster{}} }

// Add adds a running cluster.
func (v *View) Add(spec backend.Spec, running backend.Cluster) *Cluster {
	c := &Cluster{Cluster: running, Name: spec.Name, Nodes: spec.Nodes, run: v.run, tables: map[string]*Table{}}
	v.clusters, v.byName[c.Name] = append(v.clusters, c), c
	return c
}

// Clusters lists them in the order of their starts.
func (v *View) Clusters() []*Cluster { return v.clusters }

// Cluster finds a cluster by name; "" is the first.
func (v *View) Cluster(name string) (*Cluster, error) {
	if c := v.byName[name]; c != nil {
		return c, nil
	}
	if len(v.clusters) == 0 {
		return nil, ErrNoCluster
	}
	if name == "" {
		return v.clusters[0], nil
	}
	return nil, source.Unknown("cluster", name, slices.Collect(maps.Keys(v.byName)), CureForCluster)
}

// Table returns a cluster's objects of a kind, and follows them from now on.
func (v *View) Table(cluster, word string) (*Table, error) {
	c, err := v.Cluster(cluster)
	if err != nil {
		return nil, err
	}
	if t := c.tables[word]; t != nil {
		return t, nil
	}
	t, err := c.follow(word, func() {
		v.changed.Store(true)
		v.run.Sched.Wake()
	})
	v.skewed = v.skewed || c.skewed
	return t, err
}

// Skewed reports whether what was just read may have mixed two moments, and so must be read again.
func (v *View) Skewed() bool { return v.skewed }

// CatchUp applies the changes that have arrived.
func (v *View) CatchUp() { v.update(false) }

// Refresh is CatchUp after fetching every change made so far, so that a step sees what the one before it did.
func (v *View) Refresh() { v.update(true) }

func (v *View) update(force bool) {
	for {
		if v.changed.Swap(false) || force || v.skewed {
			v.skewed = false
			for _, c := range v.clusters {
				if c.hasPending.Swap(false) || (len(c.kinds) > 0 && (force || c.skewed || c.syncErr != nil)) {
					c.advance(force || c.syncErr != nil, v.OnChange)
				}
			}
		}
		v.OnChange() // a registered claim may look at state that no cluster holds
		if !v.skewed {
			return
		}
	}
}

// Err says why the view may be out of date, through no fault that the scenario asked for.
func (v *View) Err() error {
	if v.run.Sched.Virtual() {
		return nil
	}
	for _, c := range v.clusters {
		if c.syncErr != nil && c.Outages.Load() == 0 {
			return fmt.Errorf("the API server of cluster %q does not answer: %w", c.Name, c.syncErr)
		}
	}
	return nil
}

// LookUp returns an object's row, whose object is nil if it is absent. Bad input ends the scenario.
func (v *View) LookUp(o ref.Object) Row {
	t, err := v.Table(o.Cluster, o.Kind)
	if err == nil && o.Namespace != "" && !t.Kind.Namespaced {
		err = result.BadInput("a %s has no namespace; write %q", t.Kind.Kind, o.Name)
	}
	if err != nil {
		v.Reject(err)
		return Row{}
	}
	if v.reads != nil {
		*v.reads = append(*v.reads, Read{Object: o, ResolvedKind: t.Kind.Kind})
	}
	return t.Row(t.KeyOf(o))
}

// Peek is LookUp for a check that looks at everything, and so blames nothing by looking.
func (v *View) Peek(o ref.Object) *unstructured.Unstructured {
	t, err := v.Table(o.Cluster, o.Kind)
	if err != nil {
		return nil // never stored, as a TokenReview is not
	}
	return t.Row(t.KeyOf(o)).Object
}

// List returns the objects of a kind, in order. Neither they nor the slice may be changed.
func (v *View) List(cluster, kind string) []*unstructured.Unstructured {
	t, err := v.Table(cluster, kind)
	if err != nil {
		v.Reject(err)
		return nil
	}
	objects := t.Objects()
	if v.reads != nil {
		for _, object := range objects {
			o := ref.Object{Cluster: cluster, Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}
			*v.reads = append(*v.reads, Read{o, object.GetKind(), len(objects) > fewObjects})
		}
	}
	return objects
}

// ReadsOf lists the objects that a function looks at, with repeats.
func (v *View) ReadsOf(look func()) (reads []Read) {
	v.reads = &reads
	defer func() { v.reads = nil }()
	look()
	return reads
}

// Reject ends the scenario for a question that is bad input, unless that is only being tried.
func (v *View) Reject(err error) {
	if v.rejected != nil {
		*v.rejected = err
		return
	}
	v.run.Fail(err)
}

// Try asks a question before its step, when it may name what is not there yet. That is then its answer.
func (v *View) Try(ask func() error) (answer error) {
	v.rejected = &answer
	defer func() {
		if v.rejected = nil; recover() != nil {
			answer = errors.New("it cannot be evaluated yet")
		}
	}()
	if err := ask(); err != nil {
		return err
	}
	return answer
}

// Identify spells an object as the trace does.
func (v *View) Identify(o ref.Object) ref.Object {
	c, err := v.Cluster(o.Cluster)
	if err != nil {
		return o
	}
	kind, _ := c.Resolve(o.Kind) // what is unknown equals nothing known
	id := ref.Object{Cluster: c.Name, Kind: kind.Kind, Name: o.Name}
	if kind.Namespaced {
		id.Namespace = cmp.Or(o.Namespace, ref.DefaultNamespace)
	}
	return id
}

// Short leaves the first cluster's name out of a reference.
func (v *View) Short(o ref.Object) ref.Object {
	if o.Cluster == v.clusters[0].Name {
		o.Cluster = ""
	}
	return o
}
