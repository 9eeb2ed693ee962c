package world

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/wire"
)

// Applied is an object that a step has applied.
type Applied struct {
	// Step counts the run's steps from 0.
	Step   int
	Object ref.Object
	// Custom says that a CRD defines its kind.
	Custom bool
	// Content, which has no secrets, and Spec, which outlines the OpenAPI schema of the spec, are set for a survey.
	Content json.RawMessage `json:",omitempty"`
	Spec    map[string]any  `json:",omitempty"`
}

func (ms *Mistakes) noteApplied(o ref.Object, m ref.Manifest) {
	id := ms.view.Identify(o)
	if ms.run.Retrying || slices.ContainsFunc(ms.Applied, func(a Applied) bool { return a.Object.Name == o.Name && ms.view.Identify(a.Object) == id }) {
		return
	}
	c, err := ms.view.Cluster(o.Cluster)
	if err != nil {
		return // the apply says so
	}
	kind, _ := c.Resolve(o.Kind) // the same
	applied := Applied{Step: ms.run.Step.Index, Object: o, Custom: kind.Schema != nil}
	if ms.config.Survey {
		encoded := []byte(predicate.Encode(m.Object))
		ms.run.Trace.Secrets.AddPasswords(encoded)
		properties, _ := kind.Schema["properties"].(map[string]any)
		applied.Content, applied.Spec = ms.run.Trace.Secrets.RedactObject(encoded), outline(properties["spec"], m.Object["spec"], 2)
	}
	ms.Applied = append(ms.Applied, applied)
}

// outline copies what a search reads of a schema, which may be a megabyte: as far as a value goes, and a few levels beyond.
func outline(schema, value any, beyond int) map[string]any {
	node, _ := schema.(map[string]any)
	if value == nil {
		beyond--
	}
	if node == nil || beyond < 0 {
		return nil
	}
	kept := map[string]any{}
	for _, key := range []string{"type", "enum", "default", "required"} {
		if node[key] != nil {
			kept[key] = node[key]
		}
	}
	if values := outline(node["additionalProperties"], nil, 1); values != nil {
		kept["additionalProperties"] = values
	}
	if list, _ := value.([]any); len(list) > 0 {
		kept["items"] = outline(node["items"], list[0], beyond)
	}
	fields, _ := value.(map[string]any)
	all, _ := node["properties"].(map[string]any)
	properties := map[string]any{}
	for name, property := range all {
		if inner := outline(property, fields[name], beyond); inner != nil {
			properties[name] = inner
		}
	}
	kept["properties"] = properties
	return kept
}

// ApplyAfter has a fault last for d, and end with the apply of a manifest.
func (u *User) ApplyAfter(d time.Duration, fault *wire.Fault, cluster string, m ref.Manifest) {
	fault.Last(d, func() {
		u.run.Later(func() error {
			defer fault.End()
			return u.ApplyOne(cluster, m)
		})
	})
}
