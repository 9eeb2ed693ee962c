package plan

import (
	"cmp"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
)

// Is reports whether a request is about an object as a step names it.
func (r Request) Is(o ref.Object) bool {
	return r.Kind == o.Kind && r.Name == o.Name && cmp.Or(o.Cluster, r.Target) == r.Target &&
		(r.Namespace == "" || r.Namespace == cmp.Or(o.Namespace, ref.DefaultNamespace))
}

// Deletes reports whether a request deleted its object, or began to.
func (r Request) Deletes() bool { return r.Verb == "delete" && r.Applied() }

// UserDeletes reports whether the user deletes anything from one step up to another.
func (s *Survey) UserDeletes(from, to int) bool {
	return slices.ContainsFunc(s.Requests, func(r Request) bool { return r.Role == trace.Scenario && r.Deletes() && r.Step >= from && r.Step < to })
}

// Reads reports whether a controller looks at objects of a kind.
func (s *Survey) Reads(kind string) bool {
	return slices.ContainsFunc(s.Requests, func(r Request) bool { return r.Role == trace.Controller && r.Kind == kind && !r.IsWrite() })
}

// Tends reports whether a controller writes an object.
func (s *Survey) Tends(o ref.Object) bool {
	return slices.ContainsFunc(s.Requests, func(r Request) bool { return r.Role == trace.Controller && r.IsWrite() && r.Is(o) })
}

// Dependencies are the objects that the user applies, and that controllers only read, beside one that they act on.
func (s *Survey) Dependencies() (found []world.Applied) {
	if !slices.ContainsFunc(s.Applied, func(a world.Applied) bool { return s.Tends(a.Object) || a.Custom }) {
		return nil
	}
	for _, a := range s.Applied {
		if s.Reads(a.Object.Kind) && !s.Tends(a.Object) && (!a.Custom || slices.ContainsFunc(s.Applied, func(other world.Applied) bool { return s.Tends(other.Object) })) {
			found = append(found, a)
		}
	}
	return found
}

// spareDefinitions takes a field for irreversible if it names a kind that a controller defines. A CRD holds the user's
// objects, so operators rightly neither remove nor rename one.
func (s *Survey) spareDefinitions() {
	if !slices.ContainsFunc(s.Requests, func(r Request) bool { return r.Role == trace.Controller && r.Created && r.Kind == view.CRD.Kind }) {
		return
	}
	var names []string
	for _, a := range s.Applied {
		var named metav1.TypeMeta
		if a.Custom && json.Unmarshal(a.Content, &named) == nil {
			kind := named.GroupVersionKind()
			names = append(names, ref.Quote(kind.Group), ref.Quote(kind.Version), ref.Quote(kind.Kind), ref.Quote(named.APIVersion))
		}
	}
	s.Irreversible = slices.Clone(s.Irreversible)
	s.Fields = slices.DeleteFunc(s.Fields, func(f world.Field) bool {
		defines := slices.Contains(names, f.Value)
		if defines {
			s.Irreversible = append(s.Irreversible, f.Path)
		}
		return defines
	})
}

// Child is an object that a controller has made under a name that is the same in every run.
type Child struct {
	Object ref.Object
	// Content is as it was last written.
	Content *unstructured.Unstructured
}

// ChildrenAt lists those that exist before a step.
func (s *Survey) ChildrenAt(step int) (children []Child) {
	var made []trace.Call
	last := map[trace.Call]Request{}
	for _, r := range s.Requests {
		if subject := subjectOf(r.Call); (r.Step < step || step == s.End()) && len(r.Object) > 0 && (r.Subresource == "" || r.Subresource == "status") {
			if r.Created && r.Role == trace.Controller && !slices.Contains(made, subject) && s.MatchFor(r).Name != "" {
				made = append(made, subject)
			}
			last[subject] = r
		}
	}
	for _, subject := range made {
		r, content := last[subject], &unstructured.Unstructured{}
		if !r.Deletes() && content.UnmarshalJSON(r.Object) == nil && content.GetDeletionTimestamp() == nil {
			children = append(children, Child{ref.Object{Cluster: s.Cluster(r.Target), Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}, content})
		}
	}
	return children
}
