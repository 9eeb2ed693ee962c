package limits

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/runner"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/feature"
)

// FuzzStep goes through the patterns, placeholders and field paths: any step is taken, or refused at its line.
func FuzzStep(f *testing.F) {
	// Paths in a step lead into an empty file system.
	r := &runner.Runner{Vocabulary: core.Vocabulary(), Backend: simulated.New(), Bundled: fstest.MapFS{}}
	for _, entry := range r.Vocabulary.Entries("") {
		f.Add(entry.Example)
	}
	f.Fuzz(func(t *testing.T, text string) {
		scenario := feature.Scenario{File: "a.feature", Bundled: true, Steps: []feature.Step{
			{Keyword: "Given", Text: "a cluster", Line: 1}, {Keyword: "Then", Text: text, Line: 2},
		}}
		if _, err := r.Check(scenario); err != nil && !strings.HasPrefix(err.Error(), "a.feature:2: ") {
			t.Errorf("%q: %v", text, err)
		}
	})
}
