package plan

import (
	"slices"
	"testing"

	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
)

func TestNoMistakeIsMadeInTheNameOfAKindThatAControllerDefines(t *testing.T) {
	for made, want := range map[string][]string{view.CRD.Kind: {"spec.version"}, "Secret": nil} {
		s := NewSurvey(nil, 0, []Outcome{{
			Trace: trace.File{Events: []trace.Event{{Type: trace.Request, Role: trace.Controller, Call: trace.Call{Kind: made}, Created: true}}},
			Inventory: &Inventory{
				Applied: []world.Applied{{Custom: true, Content: []byte(`{"apiVersion": "x.test/v1", "kind": "Db"}`)}},
				Fields:  []world.Field{{Path: "spec.version", Value: `"v1"`}, {Path: "spec.image", Value: `"db:1"`}},
			},
		}})
		if !slices.Equal(s.Irreversible, want) || len(s.Fields) != 2-len(want) {
			t.Errorf("where it makes a %s, %v are spared, and %v are left", made, s.Irreversible, s.Fields)
		}
	}
}
