package change

import (
	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
)

var editKinds = []plan.Kind{{
	Topic: topic, Role: plan.Change, Sentence: `I set {path} of {object} to {value}`, Action: Set{},
	Example: `I set spec.replicas of Database "orders" to 3`,
	Doc:     "The value is YAML. Missing parents are created. A field under status is set through that subresource.",
}, {
	Topic: topic, Role: plan.Change, Sentence: `I remove {path} of/from {object}`, Action: Remove{},
	Example: `I remove metadata.labels.tier of Database "orders"`,
	Doc:     "Removes a field, or an item of a list. It must be there, unless a fault may have changed that.",
}}

// Set gives a field a value, which is YAML.
type Set struct {
	Path   fieldpath.Path
	Object ref.Object
	Value  string
}

// Validate reads the value.
func (a Set) Validate() error {
	_, err := predicate.Value(a.Value, nil)
	return err
}

// Do implements plan.Action.
func (a Set) Do(w *world.World) error {
	field, err := fieldOf(w, a.Object, a.Path)
	if err != nil {
		return err
	}
	value, err := predicate.Value(a.Value, field)
	if err != nil {
		return result.BadInput("%v", err)
	}
	return w.Mistakes.Set(a.Object, a.Path, value)
}

// Remove removes a field or an item.
type Remove struct {
	Path   fieldpath.Path
	Object ref.Object
}

// Do implements plan.Action.
func (a Remove) Do(w *world.World) error {
	if _, err := fieldOf(w, a.Object, a.Path); err != nil {
		return err
	}
	live, err := w.User.Get(a.Object)
	if err != nil {
		return err
	}
	if _, present := a.Path.Get(live.Object); !present && !w.Retrying && w.Wire.FaultState().Fired == 0 {
		return result.BadInput("%s has no %s to remove; check the path", a.Object, a.Path)
	}
	return w.User.Set(a.Object, a.Path, nil)
}

// fieldOf describes a field by the schema that its cluster has now.
func fieldOf(w *world.World, o ref.Object, path fieldpath.Path) (*kindschema.Schema, error) {
	c, err := w.View.Cluster(o.Cluster)
	if err != nil {
		return nil, err
	}
	kind, err := c.Resolve(o.Kind)
	if err != nil {
		return nil, err
	}
	field, err := view.SchemaOf(kind).At(path, kindschema.Writing)
	if err != nil {
		return nil, result.BadInput("%v", err)
	}
	return field, nil
}
