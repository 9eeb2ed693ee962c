package custom

import (
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// object is a custom resource at rest, in the storage version of the definition that was in force.
type object struct {
	tree    map[string]any
	version *version
	// empties names the empty fields of its metadata. No reader sees them, but a write that loses one is a change.
	empties string
	// preferred is what a conversion webhook made of it in the preferred version, if that was needed and could be had.
	preferred map[string]any
}

func (o object) Equal(other store.Body) bool {
	return o.empties == other.(object).empties && reflect.DeepEqual(o.tree, other.(object).tree)
}

func (o object) Exceeds(size int) bool {
	return textIn(o.tree) > size/8 && len(must(json.Marshal(o.tree))) > size // escapes can make JSON six times as long
}

func (object) Protobuf() []byte { return nil }

func (o object) Moved(shift store.Shift) store.Body {
	o.tree, o.preferred = shift.Tree(o.tree), shift.Tree(o.preferred)
	return o
}

// textIn estimates the length of a value's JSON.
func textIn(value any) int {
	const punctuation = 4
	total := punctuation
	switch value := value.(type) {
	case map[string]any:
		for key, each := range value {
			total += len(key) + textIn(each)
		}
	case []any:
		for _, each := range value {
			total += textIn(each)
		}
	case string:
		total += len(value)
	}
	return total
}

// Unseen returns what a record holds beyond its JSON.
func Unseen(r *store.Record) string {
	o, _ := r.Body.(object)
	return o.empties
}

// AsWritten returns the form that shows a record in the same API version as form, under the definition that was in
// force when it was written. A listener outlives changes to a definition, and would otherwise prune new fields.
func AsWritten(r *store.Record, form store.Form) store.Form {
	if o, isCustom := r.Body.(object); isCustom {
		if v := o.version.definition.versions[form.(*version).Version]; v != nil {
			return v
		}
	}
	return form
}

// shape is the version's structural schema. Validation has compiled it before.
func (v *version) shape() *structural.Structural {
	return must(v.definition.schemas()).structural[v.Version]
}

// coerce drops what neither ObjectMeta nor the schema knows, and returns the paths.
func (v *version) coerce(tree map[string]any) ([]string, error) {
	meta, hasMeta, unknown, err := objectmeta.GetObjectMetaWithOptions(tree, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return nil, err
	}
	unknown = append(unknown, v.prune(tree)...)
	invalid, embedded := objectmeta.CoerceWithOptions(nil, tree, v.shape(), false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	if invalid != nil {
		return nil, invalid
	}
	if hasMeta {
		err = objectmeta.SetObjectMeta(tree, meta)
	}
	return append(unknown, embedded...), err
}

func (v *version) prune(tree map[string]any) []string {
	unknown := pruning.PruneWithOptions(tree, v.shape(), true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(tree, v.shape())
	return unknown
}

func (v *version) Table() string { return v.definition.Table() }

func (v *version) Pack(obj runtime.Object) (store.Body, error) {
	tree, storage := clone(obj.(*unstructured.Unstructured).Object).(map[string]any), v.definition.storage
	tree["apiVersion"] = storage.GroupVersion().String()
	storage.prune(tree)
	defaulting.Default(tree, storage.shape())
	empties := dropEmpty(tree["metadata"].(map[string]any))
	if v != storage { // a conversion tidies them away
		empties = ""
	}
	return object{tree: tree, version: storage, empties: empties}, nil
}

// dropEmpty does what a trip through ObjectMeta would, without the cost of converting managedFields twice. It names
// the maps and lists that it drops.
func dropEmpty(meta map[string]any) string {
	var dropped []string
	for name, value := range meta {
		fields, isMap := value.(map[string]any)
		items, isList := value.([]any)
		if (isMap || isList) && len(fields)+len(items) == 0 {
			dropped = append(dropped, name)
		} else if isMap || isList || (value != nil && value != "") {
			continue
		}
		delete(meta, name)
	}
	slices.Sort(dropped)
	return strings.Join(dropped, " ")
}

// clone copies a JSON value, and turns 1.0 into 1 as a trip through JSON would.
func clone(value any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, each := range value {
			copied[key] = clone(each)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, each := range value {
			copied[i] = clone(each)
		}
		return copied
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < math.MaxInt64 {
			return int64(value)
		}
	}
	return value
}

func (v *version) Unpack(r *store.Record, into runtime.Object) {
	into.(*unstructured.Unstructured).Object = clone(v.Tree(r)).(map[string]any)
}

func (v *version) JSON(r *store.Record) []byte { return must(json.Marshal(v.Tree(r))) }

// Tree shares all that it can with the record.
func (v *version) Tree(r *store.Record) map[string]any {
	o := r.Body.(object)
	tree := maps.Clone(o.tree)
	if o.preferred["apiVersion"] == v.GroupVersion().String() {
		tree = maps.Clone(o.preferred)
	} else if o.version != v {
		tree = clone(o.tree).(map[string]any)
		if stored := v.definition.versions[o.version.Version]; stored != nil {
			stored.prune(tree)
			defaulting.Default(tree, stored.shape())
		}
		v.prune(tree)
		tree["apiVersion"], tree["kind"] = v.GroupVersion().String(), v.Kind.Kind
	}
	meta := maps.Clone(tree["metadata"].(map[string]any))
	meta["resourceVersion"], tree["metadata"] = r.Version(), meta
	return tree
}
