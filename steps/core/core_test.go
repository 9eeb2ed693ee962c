package core_test

import (
	"flag"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/vocab"
)

// The properties are tried on the same cases each time, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

func bind(t rapid.TB, v *vocab.Vocabulary, text string) (*vocab.Binding, plan.Action) {
	t.Helper()
	b, err := v.Bind(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return b, b.Step(feature.Step{Text: text}).Action
}

func TestEveryExampleBindsToItsOwnDefinitionAndPrintsBack(t *testing.T) {
	v := core.Vocabulary()
	if err := v.Err(); err != nil {
		t.Fatal(err)
	}
	for _, e := range v.Entries("") {
		b, action := bind(t, v, e.Example)
		if !slices.ContainsFunc(b.Parts(), func(part *vocab.Binding) bool { return part.Example == e.Example && part.Pattern() == e.Pattern }) || e.Doc == "" {
			t.Errorf("the example of %q binds to %q, or it has no doc", e.Pattern, b.Pattern())
		}
		if _, again := bind(t, v, v.Print(action)); !reflect.DeepEqual(again, action) {
			t.Errorf("%q prints as %q, which is %#v and not %#v", e.Example, v.Print(action), again, action)
		}
	}
}

var (
	quotedName = rapid.SampledFrom([]string{`"a"`, `"db-2"`})
	anyText    = rapid.Map(rapid.StringMatching(`("|\\|,|[a-z é]){1,8}`), ref.Quote)
	// samples has text for each placeholder, as the manual shows it.
	samples = map[string]*rapid.Generator[string]{
		"actor": quotedName, "cluster": quotedName, "target": quotedName, "string": rapid.OneOf(quotedName, anyText), "expression": anyText,
		"int": oneOf("0", "1", "2", "40"), "word": oneOf("update", "status", "Ready=True"), "kind": oneOf("Pod", "databases.db.test"),
		"duration": oneOf("0.25ms", "1.5s", "90s", "2m", "1h", "1h0m1s", "3 days"), "nth": oneOf("next", "1st", "2nd", "13th", "23rd"),
		"error": oneOf("409", "504", "a time-out", "a network error"), "value": oneOf("3", `"a b"`, "{a: [1]}"),
		"path":   oneOf("spec.a", `metadata.labels["a.b/c"]`, "spec.ports[0]", "status.conditions[type=Ready].status"),
		"object": oneOf(`Pod "a"`, `Pod "ns/a" in cluster "edge"`),
		"calls": oneOf(`get of Pod`, `updates of the status of Pod "ns/a*"`, `patch of Pod "a" itself in cluster "edge"`,
			`read of service "s"`, `write of "/p" on service "s"`),
		"step":       oneOf(`"db" is killed for 2m`, `the next 2 pods with image "i" vanish`),
		"statement":  oneOf(`Pod "a" is gone`, `every Pod labelled "a=b" has no spec.a`, `either Pod "a" exists or the number of Pod is at most 2`),
		"statements": oneOf(`Pod "a" exists or Pod "b" has status.phase "Failed"`), "predicate": oneOf("is being deleted", `satisfies "self.a == \"b\""`),
	}
	optional     = regexp.MustCompile(`\(([^()]*)\)`)
	alternatives = regexp.MustCompile(`[a-z]+/[a-z]+`)
	placeholder  = regexp.MustCompile(`\{\w+\}`)
)

func oneOf(texts ...string) *rapid.Generator[string] { return rapid.SampledFrom(texts) }

// sentenceOf draws a line that fits a pattern.
func sentenceOf(t *rapid.T, pattern string) string {
	pattern = strings.ReplaceAll(pattern, "labelled {string}", `labelled "a=b"`)
	for optional.MatchString(pattern) {
		pattern = optional.ReplaceAllStringFunc(pattern, func(part string) string { return oneOf("", strings.Trim(part, "()")).Draw(t, part) })
	}
	pattern = alternatives.ReplaceAllStringFunc(pattern, func(words string) string { return oneOf(strings.Split(words, "/")...).Draw(t, words) })
	return placeholder.ReplaceAllStringFunc(pattern, func(name string) string { return samples[strings.Trim(name, "{}")].Draw(t, name) })
}

func TestEveryKindOfActionSurvivesPrintingAndParsing(t *testing.T) {
	v := core.Vocabulary()
	for _, kind := range core.Kinds {
		b, _ := bind(t, v, kind.Example)
		t.Run(b.Pattern(), rapid.MakeCheck(func(t *rapid.T) {
			text := sentenceOf(t, b.Pattern())
			drawn, action := bind(t, v, text)
			if reflect.TypeOf(action) != reflect.TypeOf(kind.Action) {
				t.Fatalf("%q binds to %q", text, drawn.Pattern())
			}
			if _, again := bind(t, v, v.Print(action)); !reflect.DeepEqual(again, action) {
				t.Fatalf("%q prints as %q, which is %#v and not %#v", text, v.Print(action), again, action)
			}
		}))
	}
}

func TestActionsPrintAsPeopleWrite(t *testing.T) {
	v := core.Vocabulary()
	for _, text := range []string{
		`the next create of Pod by "db" fails with a network error`,
		`the replies to the 3rd 2 update of Pod "a" itself by "db" are lost`,
		`the next Pod created by "db" vanishes at once`,
		`the next Pod "a" created by "db" vanishes after 1m30s`,
		`"db" is restarted onto a view of Pod from 1 change ago for 1h`,
		`someone else changes Pod "a" before its next update of the status by "db"`,
		`in every run, the datastore password is wrong`,
		`the password for datastore "db" is wrong`,
	} {
		if _, action := bind(t, v, text); v.Print(action) != text {
			t.Errorf("%q prints as %q", text, v.Print(action))
		}
	}
}

func TestAnyTextSurvivesQuoting(t *testing.T) {
	v := core.Vocabulary()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`("|\\| or |[^\n]){0,12}`).Draw(t, "text")
		b, _ := bind(t, v, `either Pod "a" has x containing `+ref.Quote(text)+` or Pod "b" exists`)
		var found []string
		for _, part := range b.Parts() {
			if part.Predicate != nil {
				found = append(found, part.Values[1].Text)
			}
		}
		if !slices.Equal(found, []string{text}) {
			t.Fatalf("got %q", found)
		}
	})
}

func TestAnEditorFindsAnExpressionForEveryExample(t *testing.T) {
	v := core.Vocabulary()
	var expressions []*regexp.Regexp
	for _, expression := range v.Expressions() {
		expressions = append(expressions, regexp.MustCompile(expression))
	}
	fits := func(text string) bool {
		return slices.ContainsFunc(expressions, func(e *regexp.Regexp) bool { return e.MatchString(text) })
	}
	for _, e := range v.Entries("") {
		if !fits(e.Example) {
			t.Errorf("nothing fits %q", e.Example)
		}
	}
	for _, undefined := range []string{`I aply "a.yaml"`, `within 5m Pod "a" exsits`, "all is well"} {
		if fits(undefined) {
			t.Errorf("%q passes for a step", undefined)
		}
	}
}
