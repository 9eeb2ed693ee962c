package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/result"
)

// These types follow the JSON formatter of Cucumber.
type (
	cucumberNode struct {
		ID          string        `json:"id"`
		Keyword     string        `json:"keyword"`
		Name        string        `json:"name"`
		Description string        `json:"description"`
		Line        int           `json:"line"`
		Tags        []cucumberTag `json:"tags,omitempty"`
	}
	cucumberFeature struct {
		URI string `json:"uri"`
		cucumberNode
		Elements []cucumberScenario `json:"elements"`
	}
	cucumberScenario struct {
		cucumberNode
		Type  string         `json:"type"`
		Steps []cucumberStep `json:"steps"`
	}
	cucumberTag struct {
		Name string `json:"name"`
		Line int    `json:"line"`
	}
	cucumberStep struct {
		Keyword string         `json:"keyword"`
		Name    string         `json:"name"`
		Line    int            `json:"line"`
		Result  cucumberResult `json:"result"`
	}
	cucumberResult struct {
		Status   string        `json:"status"`
		Duration time.Duration `json:"duration"`
		Error    string        `json:"error_message,omitempty"`
	}
)

func cucumber(all []entry, explanations map[int]string) ([]byte, error) {
	features, byFile := []*cucumberFeature{}, map[string]*cucumberFeature{}
	for i, e := range all {
		feature := byFile[e.File]
		if feature == nil {
			name := cmp.Or(e.Feature, e.File)
			feature = &cucumberFeature{URI: cmp.Or(e.File, "righting"), cucumberNode: cucumberNode{ID: Slug(name), Keyword: "Feature", Name: name, Line: 1}}
			byFile[e.File], features = feature, append(features, feature)
		}
		id := fmt.Sprintf("%s;%s;%d", feature.ID, Slug(e.Name), i+1)
		node := cucumberNode{ID: id, Keyword: "Scenario", Name: e.title(), Line: e.Line}
		for _, tag := range e.Tags {
			node.Tags = append(node.Tags, cucumberTag{tag, e.Line})
		}
		feature.Elements = append(feature.Elements, cucumberScenario{node, "scenario", cucumberSteps(e, explanations[i])})
	}
	return encodeJSON(features)
}

// cucumberSteps makes the steps carry the scenario's verdict, since the format has no other place for it.
func cucumberSteps(e entry, explanation string) []cucumberStep {
	status := "failed" // The format has no word for inconclusive, and its others count as a pass.
	if !e.needsAttention() {
		status = string(e.Verdict)
	}
	steps := []cucumberStep{}
	for _, s := range e.Steps {
		outcome := cucumberResult{Status: string(s.Verdict), Duration: time.Duration(s.ClockSeconds * float64(time.Second))}
		if s.Verdict != result.Passed && (s.Verdict != result.Skipped || e.Verdict == result.Passed) {
			outcome.Status, outcome.Error = status, explanation
		}
		steps = append(steps, cucumberStep{strings.TrimSpace(s.Keyword) + " ", s.Text, s.Line, outcome})
	}
	if !slices.ContainsFunc(steps, func(s cucumberStep) bool { return s.Result.Status == status }) {
		steps = append(steps, cucumberStep{"* ", "the checks on the whole run", e.Line, cucumberResult{Status: status, Error: explanation}})
	}
	return steps
}
