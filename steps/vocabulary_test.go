package steps

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestEveryExampleBindsToItsOwnDefinition(t *testing.T) {
	v := NewVocabulary()
	if err := v.Err(); err != nil {
		t.Fatal(err)
	}
	for _, d := range v.definitions {
		b, err := v.bindStep(d.example)
		if err != nil {
			t.Errorf("%s: %v", d.pattern, err)
			continue
		}
		reached := false
		b.walk(func(part *binding) { reached = reached || part.definition == d })
		if !reached || d.doc == "" {
			t.Errorf("the example of %q binds to %q, or it has no doc", d.pattern, b.pattern)
		}
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		// want is nil if the text must not fit.
		want []string
	}{
		{`{int} node(s) is/are up`, `1 node is up`, []string{"1"}},
		{`{int} node(s) is/are up`, `-2 nodes are up`, []string{"-2"}},
		{`{int} node(s) is/are up`, `2 nodes is/are up`, nil},
		{`{int} node(s) is/are up`, `2 nodes are up now`, nil},
		{`I say {string}( to {word})`, `I say "a \"b\" \\"`, []string{`a "b" \`, ""}},
		{`I say {string}( to {word})`, `I say "" to é`, []string{"", "é"}},
		{`I say {string}`, `I say "a" "b"`, nil},
		{`it costs $1.5 \(net\) a\/b`, `it costs $1.5 (net) a/b`, []string{}},
		{`it costs $1.5`, `it costs $125`, nil},
		{`I pause {duration}`, `I pause 1h2m`, []string{"1h2m"}},
		{`I pause {duration}`, `I pause 5`, nil},
		{`I wait {word}`, `I wait 5m`, []string{"5m"}},
	} {
		v := NewVocabulary()
		v.AddStep(c.pattern, c.text, func(*World, Args) error { return nil })
		var got []string
		if b, err := v.bindStep(c.text); err == nil && b.custom {
			got = []string{}
			for _, value := range b.values {
				got = append(got, value.text)
			}
		}
		if !slices.Equal(got, c.want) || (got == nil) != (c.want == nil) {
			t.Errorf("%q on %q: got %q, want %q", c.pattern, c.text, got, c.want)
		}
	}
}

func TestMistakesInRegisteringAreReported(t *testing.T) {
	act := func(*World, Args) error { return nil }
	for pattern, want := range map[string]string{
		`a (b`: "brackets", `a) (b`: "brackets", `a {float}`: "no placeholder", `a {object}`: "no placeholder", `a {}`: "no placeholder",
	} {
		v := NewVocabulary()
		v.AddStep(pattern, "", act)
		if err := v.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", pattern, err, want)
		}
	}
	v := NewVocabulary()
	v.AddStep("I go {word}", "", act)
	v.AddStep("I {word} home", "", act)
	if _, err := v.bindStep("I go home"); err == nil || !strings.Contains(err.Error(), "fits both") {
		t.Errorf("got %v", err)
	}
}

func TestAnyTextSurvivesQuoting(t *testing.T) {
	v := NewVocabulary()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`("|\\| or |[^\n]){0,12}`).Draw(t, "text")
		b, err := v.bindStep(`either Pod "a" has x containing ` + Quote(text) + ` or Pod "b" exists`)
		if err != nil {
			t.Fatal(err)
		}
		var found []string
		b.walk(func(part *binding) {
			if part.predicate != nil {
				found = append(found, part.values[1].text)
			}
		})
		if !slices.Equal(found, []string{text}) {
			t.Fatalf("got %q", found)
		}
	})
}

func FuzzPattern(f *testing.F) {
	for _, d := range NewVocabulary().definitions {
		f.Add(d.pattern)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		if compiled, names, err := compilePattern(pattern, false); err == nil && compiled.NumSubexp() != len(names) {
			t.Errorf("%d groups for %d placeholders", compiled.NumSubexp(), len(names))
		}
		literal := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`, "{", `\{`, "/", `\/`).Replace(pattern)
		if utf8.ValidString(pattern) && !strings.Contains(pattern, "\n") {
			if compiled, _, err := compilePattern(literal, true); err != nil || !compiled.MatchString(pattern) {
				t.Errorf("%q does not match its own text: %v", literal, err)
			}
		}
	})
}
