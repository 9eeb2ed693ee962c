package vocab

import (
	"cmp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/view"
)

// Resolve finds a kind that is built in, or whose CRD an earlier step gives.
func (s *Scope) Resolve(word string) (backend.Kind, bool) { return s.kinds.Resolve(word) }

func (s *Scope) checkKind(o ref.Object) error {
	if err := s.CheckCluster(o.Cluster); err != nil {
		return err
	}
	kind, known := s.Resolve(o.Kind)
	if !known && !s.open && !s.kindsMayCome {
		return view.UnknownKind(o.Kind, s.kinds)
	}
	// A scenario that waits for a CRD expects something else to install it.
	s.open = s.open || kind.Kind == view.CRD.Kind
	return nil
}

// checkName refuses a name that no object of its kind can have. A kind that is not known yet is a custom one.
func (s *Scope) checkName(o ref.Object) error {
	kind, known := s.Resolve(o.Kind)
	if !known {
		kind.Kind = o.Kind
	}
	return kindschema.CheckNameOf(kind.GroupVersionKind, o.Name)
}

// checkPath holds the path of a sentence to the schema of the object or the kind that it names.
func (s *Scope) checkPath(b *Binding) error {
	path := slices.IndexFunc(b.Values, func(v Value) bool { return v.Path() != nil })
	about := slices.IndexFunc(b.Values, func(v Value) bool { return v.Type == "object" || v.Type == "kind" })
	if path < 0 || about < 0 {
		return nil
	}
	use := kindschema.Writing
	if b.Values[about].Type == "kind" {
		use = kindschema.Covering
	}
	return s.CheckSchema(b.Values[about].Object().Kind, func(schema *kindschema.Schema) error {
		_, err := schema.At(b.Values[path].Path(), use)
		return err
	})
}

// CheckSchema runs a check on the schema of a kind, or on nil if that is not known before the run. Which of several
// versions or definitions a cluster will serve is not known either, so it is enough that one of them passes.
func (s *Scope) CheckSchema(word string, check func(*kindschema.Schema) error) error {
	first, known := s.Resolve(word)
	// An open scope may have replaced a CRD, or added one with the name of a kind that no cluster serves by default.
	if !known || (s.open && (first.Schema != nil || isPreview(first))) {
		return check(nil)
	}
	var refusal error
	for _, kind := range s.kinds {
		if kind.Kind != first.Kind || isPreview(kind) {
			continue
		}
		if _, named := (backend.Kinds{kind}).Resolve(word); named {
			err := check(view.SchemaOf(kind))
			if err == nil {
				return nil
			}
			refusal = cmp.Or(refusal, err)
		}
	}
	if refusal == nil {
		return check(view.SchemaOf(first))
	}
	return refusal
}

// isPreview reports whether a kind is a built-in one that is not stable.
func isPreview(kind backend.Kind) bool {
	return kind.Schema == nil && (strings.Contains(kind.Version, "alpha") || strings.Contains(kind.Version, "beta"))
}
