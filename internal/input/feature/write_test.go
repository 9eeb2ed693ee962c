package feature

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/righting-harness/righting/sim/result"
)

func checkRoundTrip(t *testing.T, s Scenario, comment string) {
	t.Helper()
	written := s.Gherkin(comment)
	ignore := cmp.Options{cmpopts.EquateEmpty(), cmpopts.IgnoreFields(Scenario{}, "File", "Line"), cmpopts.IgnoreFields(Step{}, "Line"), cmpopts.IgnoreFields(DocString{}, "Line")}
	if diff := cmp.Diff([]Scenario{s}, mustParse(t, written), ignore); diff != "" {
		t.Fatalf("%s\nin:\n%s", diff, written)
	}
}

func TestGherkinIsTidy(t *testing.T) {
	s := Scenario{Feature: "F", Name: "S", Tags: []string{"@a", "@seed:1"}, Steps: []Step{
		{Keyword: "Given", Text: "a:", DocString: &DocString{Content: "x: 1"}}, {Keyword: "Given", Text: "b:", Table: [][]string{{"one"}, {"2"}}},
	}}
	const want = "Feature: F\n\n  # why\n  @a @seed:1\n  Scenario: S\n    Given a:\n      \"\"\"\n      x: 1\n      \"\"\"\n    And b:\n      | one |\n      | 2   |\n"
	if diff := cmp.Diff(want, string(s.Gherkin("why"))); diff != "" {
		t.Error(diff)
	}
}

func randomText(random *rand.Rand, pieces []string, most int) string {
	var text strings.Builder
	for range random.IntN(most) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestGherkinParsesBackWhateverTheText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	awkward := []string{"a", "n", " ", "  ", "\t", "\n", "\r", "\x00", "\xff", `"`, `"""`, "```", `\"\"\"`, "\\`\\`\\`", `\`, "|", "#", "@", "<a>", "“", "”", "Scenario: ", "\u00a0", "\ufeff"}
	text := func() string { return randomText(random, awkward, 8) }
	for range 1000 {
		cell := strings.NewReplacer("\r", "", "\x00", "", "\xff", "").Replace("x" + text() + "x")
		checkRoundTrip(t, Scenario{Feature: Tidy(text()), Name: Tidy(text()), Tags: []string{"@a"}, Steps: []Step{
			{Keyword: "When", Text: Tidy("x" + text()), DocString: &DocString{Content: text()}},
			{Keyword: "Then", Text: Tidy(text() + "x"), Table: [][]string{{cell, ""}}},
		}}, text())
	}
}

// checkParse holds for any input: it is refused as bad input, or its scenarios can be written and read again.
func checkParse(t *testing.T, data []byte) {
	scenarios, err := Parse("a.feature", data)
	if err != nil && result.FailureOf(err).Check != result.CheckBadInput {
		t.Fatal(err)
	}
	for _, s := range scenarios {
		checkRoundTrip(t, s, "")
	}
	if steps, err := ParseSteps("a.feature", DocString{Content: string(data), Line: 5}); err == nil && len(steps) == 0 {
		t.Fatalf("no steps and no error for %q", data)
	}
}

func TestParseTakesLinesInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := strings.SplitAfter(sample, "\n")
	for range 2000 {
		checkParse(t, []byte(strings.Join(lines[:random.IntN(len(lines))], "")+randomText(random, lines, 6)))
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(checkParse)
}
