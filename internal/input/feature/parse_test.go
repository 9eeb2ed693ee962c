package feature

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/internal/input/savedforms"
	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/result"
)

const sample = `@db
Feature: Größe
  When the database grows, nothing is lost.

  Background:
    Given a cluster

  Scenario: Plain
    The prose here runs on,
    and on.
    And I apply:
      """yaml
      spec:
        note: \"\"\"
      """
    Then Pod "a" has note "two  spaces"
    * these exist:
      | a\|b | ü |

  @slow @db
  Rule: Resizing
    Background:
      When I wait 1m

    Scenario Outline: To <size>
      But I set size to "<size>" if 1 < 2 && 3 > 2

      @small
      Examples:
        | size   |
        | 1      |
        | <size> |
`

func mustParse(t testing.TB, text []byte) []Scenario {
	t.Helper()
	scenarios, err := Parse("a.feature", text)
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return scenarios
}

func wantProblems(t *testing.T, err error, starts ...string) {
	t.Helper()
	if err == nil || result.FailureOf(err).Check != result.CheckBadInput {
		t.Fatalf("got %v, want bad input", err)
	}
	lines := strings.Split(err.Error(), "\n")
	if len(lines) != len(starts) {
		t.Fatalf("got:\n%v\nwant %q", err, starts)
	}
	for i, start := range starts {
		if !strings.HasPrefix(lines[i], start) || !strings.Contains(lines[i], "; ") {
			t.Errorf("got %q, want %q and a cure", lines[i], start)
		}
	}
}

func TestParseFlattensAllOfGherkin(t *testing.T) {
	cluster := Step{Keyword: "Given", Text: "a cluster", Line: 6}
	resize := func(line int, size string) Scenario {
		return Scenario{File: "a.feature", Line: line, Feature: "Größe", Name: "To " + size, Tags: []string{"@db", "@slow", "@small"}, Steps: []Step{
			cluster, {Keyword: "When", Text: "I wait 1m", Line: 23}, {Keyword: "When", Text: `I set size to "` + size + `" if 1 < 2 && 3 > 2`, Line: 26},
		}}
	}
	want := []Scenario{{File: "a.feature", Line: 8, Feature: "Größe", Name: "Plain", Tags: []string{"@db"}, Steps: []Step{
		cluster,
		{Keyword: "Given", Text: "I apply:", Line: 11, DocString: &DocString{Content: "spec:\n  note: \"\"\"", Line: 13}},
		{Keyword: "Then", Text: `Pod "a" has note "two  spaces"`, Line: 16},
		{Keyword: "Then", Text: "these exist:", Line: 17, Table: [][]string{{"a|b", "ü"}}},
	}}, resize(31, "1"), resize(32, "<size>")}

	forms := savedforms.Of(sample)
	for name, pairs := range map[string][]string{
		"as it is":        {},
		"doubled spaces":  {"a cluster", "a  cluster", "Scenario Outline: To", "Scenario  Outline:  To", "Given ", "Given  "},
		"trailing spaces": {"cluster\n", "cluster \t\n", "Plain\n", "Plain  \n", "|\n", "| \n", "  \"\"\"\n", "  \"\"\"  \n"},
		"no-break spaces": {"Given a", "Given\u00a0a", "  Scenario:", "\u00a0\u00a0Scenario:"},
		"tabs":            {"\n      ", "\n\t\t\t", "Given ", "Given\t"},
		"curly quotes":    {`"a"`, "“a”", `"<size>"`, "„<size>“", `  """`, "  “””"},
	} {
		forms[name] = []byte(strings.NewReplacer(pairs...).Replace(sample))
	}
	for name, data := range forms {
		if diff := cmp.Diff(want, mustParse(t, data)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestParseGivesEnglishKeywordsForAnyLanguage(t *testing.T) {
	got := mustParse(t, []byte("# language: de\nFunktionalität: F\nSzenario: S\nAngenommen a\nWenn b\nUnd c\nDann d\n"))[0].Steps
	want := []Step{{Keyword: "Given", Text: "a", Line: 4}, {Keyword: "When", Text: "b", Line: 5}, {Keyword: "When", Text: "c", Line: 6}, {Keyword: "Then", Text: "d", Line: 7}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestParseNamesEveryProblem(t *testing.T) {
	const head, good = "Feature: F\nScenario: S\n", "Scenario: T\nGiven a\n"
	const outline = "Feature: F\nScenario Outline: S\nGiven <a>\n"
	for text, want := range map[string][]string{
		head:                                        {"2: this scenario has no steps"},
		"Feature: F\n":                              {"1: this Feature has no scenario"},
		"# c\n" + good:                              {`2: "Scenario: T" comes before any feature`},
		"# language: xx\n" + head + "Given a":       {`1: Gherkin has no language "xx"`},
		head + "Gvien a\nThen b":                    {`3: "Gvien a" would be ignored as prose; start it with "Given"`},
		head + "when a\nThen b":                     {`3: "when a" would be ignored as prose; start it with "When"`},
		head + "1. Given a\nThen b":                 {`3: "1. Given a" would be ignored`},
		head + "\x1b[32mGiven a\nThen b":            {"3: this line holds a terminal's colour code"},
		"\n":                                        {" the file is empty"},
		head + "Given: a\nThen b":                   {`3: "Given: a" would be ignored`},
		head + "Given a\nThne b\nAdn c":             {`4: "Thne b" cannot follow a step`, `5: "Adn c" cannot follow a step`},
		head + "| a |\nGiven a":                     {"3: this table or doc string follows no step"},
		head + "Given a\n\"\"\"\nb":                 {"4: this doc string is never closed"},
		head + "Given a\n| a |\n| b | c |\n| d | e": {"5: this row has 2 cells", "6: this row is not closed"},
		head + "Given a\n@t":                        {"4: nothing follows these tags"},
		head + "Given a\n@t u\n" + good:             {"4: a tag holds a space"},
		head + "Given a\n@t, @u\n" + good:           {`4: the tag "@t," ends in a comma`},
		head + "Given caf\xe9":                      {"3: this line is not UTF-8"},
		"Feature: F\nScenaro: S\nGiven a\n" + good:  {`2: "Scenaro: S" would be ignored as prose; write "Scenario:"`},
		"Feature: F\nScenario S\nGiven a\n" + good:  {`2: "Scenario S" would be ignored`},
		"Feature: F\nbackground:\nGiven a\n" + good: {`2: "background:" would be ignored`},
		"Feature: F\nGiven a\nThen b\n" + good:      {`2: "Given a" is in no scenario`},
		outline:                                     {"2: this outline has no examples"},
		outline + "Examples:\n| a |":                {"4: these examples have no rows"},
		outline + "Examples:\n| b |\n| 1 |\n| 2 |":  {`3: no column of the examples is named "<a>"`},
		outline + "Examples:\n| a | a |\n| 1 | 2 |": {`5: two columns are named "a"`},
		outline + "Examples:\nThen b\n| a |\n| 1 |": {`5: "Then b" comes after "Examples:"`},
		outline + "Examples:\n| a |\n| 1\\n2 |":     {`6: a value with \n`},
	} {
		t.Run(want[0], func(t *testing.T) {
			_, err := Parse("a.feature", []byte(text))
			for i := range want {
				want[i] = "a.feature:" + want[i]
			}
			wantProblems(t, err, want...)
		})
	}
}

func TestLimits(t *testing.T) {
	const outline = "Feature: F\nScenario Outline: S\nGiven %s\nExamples:\n| a |\n%s"
	rows := func(n int) string { return fmt.Sprintf(outline, "<a>", strings.Repeat("| 1 |\n", n)) }
	if got := len(mustParse(t, []byte(rows(maxScenarios)))); got != maxScenarios {
		t.Errorf("got %d scenarios at the limit", got)
	}
	for want, text := range map[string]string{
		"a.feature:10006: the file has more than the limit of 10000": rows(maxScenarios + 1),
		"a.feature:6: with backgrounds and examples filled in":       fmt.Sprintf(outline, strings.Repeat("<a>", 1100), "|"+strings.Repeat("x", 1<<16)+"|"),
		"a.feature: it has more than the limit of 1000000 lines":     "#" + strings.Repeat("\n", maxLines),
		"a.feature: it is larger than the limit of 32 MiB":           strings.Repeat(" ", source.MaxFileBytes+1),
	} {
		_, err := Parse("a.feature", []byte(text))
		wantProblems(t, err, want)
	}
}

func TestParseSteps(t *testing.T) {
	got, err := ParseSteps("a.feature", DocString{Line: 10, Content: "When a\n\nAnd b:\n  ```\n  x\n  ```"})
	want := []Step{{Keyword: "When", Text: "a", Line: 10}, {Keyword: "When", Text: "b:", Line: 12, DocString: &DocString{Content: "x", Line: 14}}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	_, err = ParseSteps("a.feature", DocString{Line: 10, Content: "I wait\nWhen a\nThne b\nScenario: S"})
	wantProblems(t, err, `a.feature:10: "I wait" is not a step`, `a.feature:12: "Thne b"`, "a.feature:13: this doc string may hold only steps")
	_, err = ParseSteps("a.feature", DocString{Line: 10})
	wantProblems(t, err, "a.feature:10: this doc string holds no steps")
}
