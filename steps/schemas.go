package steps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
)

func schemaOf(kind backend.Kind) *kindschema.Schema {
	return kindschema.Of(kind.GroupVersionKind, kind.Schema)
}

// checkName refuses a name that no object of its kind can have. A kind that is not known yet is a custom one.
func (s *scope) checkName(ref objectRef) error {
	kind, known := s.kinds.Resolve(ref.kind)
	if !known {
		kind.Kind = ref.kind
	}
	return kindschema.CheckNameOf(kind.GroupVersionKind, ref.name)
}

// checkSchema runs a check on the schema of a kind, or on nil if that is not known before the run. Which of several
// versions or definitions a cluster will serve is not known either, so it is enough that one of them passes.
func (s *scope) checkSchema(word string, check func(*kindschema.Schema) error) error {
	first, known := s.kinds.Resolve(word)
	// An open scope may have replaced a CRD, or added one with the name of a kind that no cluster serves by default.
	if !known || s.open && (first.Schema != nil || isPreview(first)) {
		return check(nil)
	}
	var refusal error
	for _, kind := range s.kinds {
		if kind.Kind != first.Kind || isPreview(kind) {
			continue
		}
		if _, named := (backend.Kinds{kind}).Resolve(word); named {
			err := check(schemaOf(kind))
			if err == nil {
				return nil
			}
			refusal = cmp.Or(refusal, err)
		}
	}
	if refusal == nil {
		return check(schemaOf(first))
	}
	return refusal
}

// isPreview reports whether a kind is a built-in one that is not stable.
func isPreview(kind backend.Kind) bool {
	return kind.Schema == nil && (strings.Contains(kind.Version, "alpha") || strings.Contains(kind.Version, "beta"))
}

// checkFields holds the path or the predicate of a step to the schema of the kind that it names.
func (s *scope) checkFields(b *binding, step feature.Step) error {
	word, use := "", kindschema.Writing
	if at := slices.Index(b.placeholders, "object"); at >= 0 {
		word = b.values[at].object.kind
	} else if at := slices.Index(b.placeholders, "kind"); at >= 0 {
		word, use = b.values[at].text, kindschema.Covering
	}
	if at := slices.Index(b.placeholders, "path"); at >= 0 && word != "" {
		return s.checkSchema(word, func(schema *kindschema.Schema) error {
			_, err := schema.At(b.values[at].path, use)
			return err
		})
	}
	at := slices.Index(b.placeholders, "predicate")
	if at < 0 {
		return nil
	}
	inner := b.values[at].nested[0]
	if inner.custom || inner.needsBlock() && step.DocString == nil { // the predicate's own check reports that
		return nil
	}
	return s.checkSchema(word, func(schema *kindschema.Schema) error {
		_, err := inner.testOf(predicate.Kind{Schema: schema}, step)
		return err
	})
}

func (b *binding) testOf(kind predicate.Kind, step feature.Step) (objectTest, error) {
	a := b.args(step)
	a.kind = kind
	return b.predicate(a)
}

// schemaIn returns the schema that a cluster has for a kind now.
func (w *World) schemaIn(cluster, word string) (*kindschema.Schema, error) {
	c, err := w.cluster(cluster)
	if err != nil {
		return nil, err
	}
	kind, err := c.resolve(w.ctx, word)
	return schemaOf(kind), err
}

// testOf makes a predicate's test for the objects of a kind.
func (w *World) testOf(cluster, word string, b *binding, outer Args) (objectTest, error) {
	t, err := w.table(cluster, word)
	if err != nil {
		return nil, err
	}
	// The CRD may have changed since the table was made. If it is gone, or the cluster is, the table's will do.
	schema, err := w.schemaIn(cluster, word)
	if err != nil {
		schema = schemaOf(t.kind)
	}
	return b.testOf(predicate.Kind{Schema: schema, Memory: &t.memory}, outer.step)
}

// fieldOf describes a field that a step changes.
func (w *World) fieldOf(ref objectRef, path fieldpath.Path) (*kindschema.Schema, error) {
	schema, err := w.schemaIn(ref.cluster, ref.kind)
	if err != nil {
		return nil, err
	}
	field, err := schema.At(path, kindschema.Writing)
	if err != nil {
		return nil, badInput("%v", err)
	}
	return field, nil
}

// checkCovering refuses a path that no cluster which serves the kind allows.
func (w *World) checkCovering(word string, path fieldpath.Path) error {
	var refusal error
	for _, c := range w.clusters {
		if kind, err := c.resolve(w.ctx, word); err == nil {
			if _, err = schemaOf(kind).At(path, kindschema.Covering); err == nil {
				return nil
			}
			refusal = cmp.Or(refusal, badInput("%v", err))
		}
	}
	return refusal
}
