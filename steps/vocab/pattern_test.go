package vocab

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/righting-harness/righting/sim/world"
)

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
		v := New(nil)
		v.AddStep(c.pattern, c.text, func(*world.World, Args) error { return nil })
		var got []string
		if b, err := v.Bind(c.text); err == nil {
			got = []string{}
			for _, value := range b.Values {
				got = append(got, value.Text)
			}
		}
		if !slices.Equal(got, c.want) || (got == nil) != (c.want == nil) {
			t.Errorf("%q on %q: got %q, want %q", c.pattern, c.text, got, c.want)
		}
	}
}

func TestMistakesInRegisteringAreReported(t *testing.T) {
	act := func(*world.World, Args) error { return nil }
	for pattern, want := range map[string]string{
		`a (b`: "brackets", `a) (b`: "brackets", `a {float}`: "no placeholder", `a {object}`: "no placeholder", `a {}`: "no placeholder",
	} {
		v := New(nil)
		v.AddStep(pattern, "", act)
		if err := v.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", pattern, err, want)
		}
	}
	v := New(nil)
	v.AddStep("I go {word}", "", act)
	v.AddStep("I {word} home", "", act)
	if _, err := v.Bind("I go home"); err == nil || !strings.Contains(err.Error(), "fits both") {
		t.Errorf("got %v", err)
	}
}

func FuzzPattern(f *testing.F) {
	for _, seed := range []string{`a cluster( {name:string})( with {count:int} node/nodes)`, `{calls} \(a\) {objects}`, `{:x} {}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		if p, err := compilePattern(pattern, builtIn); err == nil && p.regexp.NumSubexp() != len(p.holes) {
			t.Errorf("%d groups for %d placeholders", p.regexp.NumSubexp(), len(p.holes))
		}
		literal := strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`, "{", `\{`, "/", `\/`).Replace(pattern)
		if utf8.ValidString(pattern) && !strings.Contains(pattern, "\n") {
			if p, err := compilePattern(literal, registered); err != nil || !p.regexp.MatchString(pattern) {
				t.Errorf("%q does not match its own text: %v", literal, err)
			}
		}
	})
}
