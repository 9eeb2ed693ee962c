package feature

import (
	"slices"
	"strings"
	"testing"
)

func TestParseTags(t *testing.T) {
	// Each answer is for the tags: none, @a, @b, both.
	for expr, want := range map[string]string{
		" ":                           "1111",
		"@a":                          "0101",
		"not @a and @b":               "0010",
		"not(@a and @b)":              "1110",
		"@a or @b and not @a":         "0111",
		"(@a or @b) and not @a":       "0010",
		"not @a and not @b or not @b": "1100",
		`@\a or @x\(1\)`:              "0101",
	} {
		match, err := ParseTags(expr)
		if err != nil {
			t.Fatal(err)
		}
		for i, tags := range [][]string{nil, {"@a"}, {"@b"}, {"@a", "@b"}} {
			if match(tags) != (want[i] == '1') {
				t.Errorf("%q is wrong for %q", expr, tags)
			}
		}
	}
}

func TestParseTagsExplains(t *testing.T) {
	for expr, want := range map[string]string{
		"~@a": "write not, and, or", "@a,@b": "write not, and, or", "@a && @b": "write not, and, or", "@a,": "write not, and, or",
		"a": "start each tag with @", "@a @b": "joined to nothing", "@a and": "ends where a tag", "(@a": "not closed", "@a)": "closes nothing",
		strings.Repeat("(", maxTagWords+1): "limit",
	} {
		if _, err := ParseTags(expr); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", expr, err, want)
		}
	}
}

func TestTagValues(t *testing.T) {
	s := Scenario{Tags: []string{"@seed:1", "@seedling", "@seed:2"}}
	if got := s.TagValues("@seed:"); !slices.Equal(got, []string{"1", "2"}) || s.HasTag("@seed") || !s.HasTag("@seedling") {
		t.Errorf("got %q", got)
	}
}

func FuzzParseTags(f *testing.F) {
	f.Add(`not (@a or @b\)) and @c`)
	f.Fuzz(func(t *testing.T, expr string) {
		match, err := ParseTags(expr)
		opposite, oppositeErr := ParseTags("not (" + expr + " )")
		if tags := []string{"@a", "@c"}; err == nil && oppositeErr == nil && match(tags) == opposite(tags) {
			t.Errorf("%q agrees with its opposite", expr)
		}
	})
}
