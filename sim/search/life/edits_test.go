package life

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
)

func applied(kind, content, schema string) world.Applied {
	return world.Applied{Object: ref.Object{Kind: kind, Name: "a"}, Content: []byte(content), Spec: decode([]byte(schema))}
}

func TestEdits(t *testing.T) {
	other := applied("Db", `{"spec": {"tls": {"secret": "cert"}, "password": "[redacted]"}}`, "")
	for name, c := range map[string]struct {
		applied world.Applied
		want    []string
	}{
		"by meaning, one of each sort first": {
			applied("Db", `{"spec": {"replicas": 2, "pool": {"count": 1, "disk": "5Gi"}, "image": "db:1", "storageClass": "fast", "final": 1}}`, ""),
			[]string{
				`upgraded spec.image "db:2"`, "scaled up spec.replicas 3", "scaled down spec.replicas 1", `feature added spec.tls {"secret":"cert"}`,
				`resized spec.pool.disk "10Gi"`, "scaled to zero spec.replicas 0", "scaled up spec.pool.count 2", "scaled to zero spec.pool.count 0",
			},
		},
		"from the schema": {
			applied("Cache", `{"spec": {"hosts": ["a1", "a2"]}}`, `{"required": ["hosts"], "properties": {
"hosts": {"type": "array"}, "mode": {"enum": ["x", "y"], "default": "x"}, "debug": {"type": "boolean"},
"nodeSelector": {"type": "object", "additionalProperties": {"type": "string"}},
"settings": {"type": "object", "additionalProperties": {"type": "string"}}}}`),
			[]string{
				"item removed spec.hosts[1] ", "switched spec.debug true", `other option spec.mode "y"`, `item added spec.hosts[2] "a3"`, `key added spec.settings.righting-test "x"`,
			},
		},
		"a Secret, without its values": {applied("Secret", `{"stringData": {"token": "[redacted]"}}`, ""), []string{`rotated data.token "cm90YXRlZA=="`}},
	} {
		var got []string
		edits, _ := editsOf(c.applied, []world.Applied{other}, []string{"spec.final"})
		for _, e := range edits {
			got = append(got, fmt.Sprintf("%s %s %s", e.label, e.path, e.value))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
