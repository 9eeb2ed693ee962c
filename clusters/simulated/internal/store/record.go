// Package store plays the part of etcd and the watch cache: versioned records in tables, with a short history.
//
// It is internal to Righting: its exports are no promise.
package store

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Key names an object within its table.
type Key struct{ Namespace, Name string }

func (k Key) String() string {
	if k.Namespace == "" {
		return k.Name
	}
	return k.Namespace + "/" + k.Name
}

// compare orders keys as etcd does, which puts "a-b/x" before "a/x".
func (k Key) compare(other Key) int {
	if k.Namespace == other.Namespace {
		return cmp.Compare(k.Name, other.Name)
	}
	return cmp.Compare(k.Namespace+"/", other.Namespace+"/")
}

// Body is an object at rest, without its resourceVersion. It never changes, so clusters may share it.
type Body interface {
	Equal(Body) bool
	// Exceeds reports whether etcd would need more than so many bytes for it.
	Exceeds(size int) bool
}

// Form stores and shows one API version of a resource. Several forms may share a table.
type Form interface {
	// Table names the table, as "plural.group" or, in the core group, "plural".
	Table() string
	// Pack may change obj, and keeps no part of it.
	Pack(obj runtime.Object) (Body, error)
	// Unpack fills an empty object with a copy that the caller owns.
	Unpack(r *Record, into runtime.Object)
	// JSON and Tree render a record. Call them through the record, which remembers the results.
	JSON(r *Record) []byte
	Tree(r *Record) map[string]any
}

// Record is one revision of an object.
type Record struct {
	Key
	Labels   map[string]string
	Body     Body
	Revision uint64
	// Written is exact, where an object's own timestamps are whole seconds.
	Written time.Time

	// Decoded is for a form to keep what it has made of Body.
	Decoded atomic.Value

	// pattern, if set, has the same content, and encodings that are cheaper to adapt than to make again.
	pattern   *Record
	shift     *Shift // from the pattern, if that has other moments
	mu        sync.Mutex
	encodings []*cachedEncoding
}

type cachedEncoding struct {
	form   Form
	json   []byte
	object *unstructured.Unstructured
}

// Version returns the record's resourceVersion.
func (r *Record) Version() string { return strconv.FormatUint(r.Revision, 10) }

// At returns the same content under another revision, which is how a watch reports that an object left.
func (r *Record) At(revision uint64) *Record {
	return &Record{Key: r.Key, Labels: r.Labels, Body: r.Body, Revision: revision, Written: r.Written}
}

// VersionField returns the record's resourceVersion as its JSON has it.
func (r *Record) VersionField() []byte { return []byte(`"resourceVersion":"` + r.Version() + `"`) }

// Pattern returns the same content under a revision that no cluster reaches.
func (r *Record) Pattern(form Form) *Record {
	pattern := r.At(math.MaxUint64)
	if data := r.JSON(form); bytes.Count(data, r.VersionField()) == 1 {
		pattern.as(form).json = bytes.Replace(data, r.VersionField(), pattern.VersionField(), 1)
	}
	return pattern
}

// Instance returns a record of a pattern's content, for a cluster to store. The shift's moments must cover the pattern.
func (r *Record) Instance(shift Shift) *Record {
	instance := &Record{Key: r.Key, Labels: r.Labels, Body: r.Body, pattern: r}
	if !slices.Equal(shift.From, shift.To) {
		instance.Body, instance.shift = r.Body.(Movable).Moved(shift), &shift
	}
	return instance
}

// JSON returns shared bytes that must not be changed.
func (r *Record) JSON(form Form) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	as := r.as(form)
	if as.json == nil && r.pattern != nil {
		as.json = bytes.Replace(r.pattern.JSON(form), r.pattern.VersionField(), r.VersionField(), 1)
		if r.shift != nil {
			r.shift.Move(Encoded{Data: as.json})
		}
	} else if as.json == nil {
		as.json = form.JSON(r)
	}
	return as.json
}

// Object returns a shared object that must not be changed.
func (r *Record) Object(form Form) *unstructured.Unstructured {
	r.mu.Lock()
	defer r.mu.Unlock()
	as := r.as(form)
	if as.object == nil && r.pattern != nil {
		tree := r.pattern.Object(form).Object
		if r.shift != nil {
			tree = r.shift.Tree(tree)
		}
		tree = maps.Clone(tree)
		tree["metadata"] = maps.Clone(tree["metadata"].(map[string]any))
		as.object = &unstructured.Unstructured{Object: tree}
		as.object.SetResourceVersion(r.Version())
	} else if as.object == nil {
		as.object = &unstructured.Unstructured{Object: form.Tree(r)}
	}
	return as.object
}

func (r *Record) as(form Form) *cachedEncoding {
	for _, as := range r.encodings {
		if as.form == form {
			return as
		}
	}
	r.encodings = append(r.encodings, &cachedEncoding{form: form})
	return r.encodings[len(r.encodings)-1]
}

// dropEncodings frees the encodings of a record that is now only history.
func (r *Record) dropEncodings() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.encodings, r.pattern, r.shift = nil, nil, nil
}
