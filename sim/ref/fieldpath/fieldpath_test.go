package fieldpath

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const sample = `{"a":{"b.c/d":1,"list":[{"type":"x","n":2},{"type":"y","n":3}]}}`

func decode(text string) any {
	var value any
	_ = json.Unmarshal([]byte(text), &value) // what is no JSON is nil
	return value
}

func TestGet(t *testing.T) {
	for text, want := range map[string]string{
		`a["b.c/d"]`: "1", `.a.list[1].n`: "3", `a.list[type=x].n`: "2", `a.list[n=3].type`: `"y"`,
		`a.list[2]`: "", `a.list[type=z]`: "", `a.list.n`: "", `a[0]`: "", `b.c`: "",
	} {
		path, err := Parse(text)
		got, found := path.Get(decode(sample))
		if err != nil || found != (want != "") || !reflect.DeepEqual(got, decode(want)) {
			t.Errorf("%s: got %v, %v, %v; want %s", text, got, found, err, want)
		}
	}
	for _, text := range []string{"", "a..b", "a.", "a[", "a[-1]", "a[x]", "a b", `a["b]`, "a[1234567]"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestSet(t *testing.T) {
	for _, c := range []struct{ root, path, value, want string }{
		{`{}`, `a.b[0].c`, `1`, `{"a":{"b":[{"c":1}]}}`},
		{`{"a":[{"k":"x"}]}`, `a[k=y].n`, `1`, `{"a":[{"k":"x"},{"k":"y","n":1}]}`},
		{`{"a":[1,2]}`, `a[0]`, `null`, `{"a":[2]}`},
		{`{"a":1,"b":2}`, `a`, `null`, `{"b":2}`},
		{`{"a":[]}`, `a[k=y].n`, `null`, `{"a":[]}`},
		{`{}`, `a.b.c`, `null`, `{}`},
		{`{"a":[]}`, `a[1]`, `1`, "no item [1]"},
		{`{"a":1}`, `a.b`, `1`, "not an object"},
		{`{"a":{}}`, `a[0]`, `1`, "not a list"},
	} {
		path, _ := Parse(c.path)
		got, err := path.Set(decode(c.root), decode(c.value))
		if err != nil && !strings.Contains(err.Error(), c.want) || !reflect.DeepEqual(got, decode(c.want)) {
			t.Errorf("%s of %s to %s: got %v, %v; want %s", c.path, c.root, c.value, got, err, c.want)
		}
	}
}

func tree(t *rapid.T, depth int) any {
	text := rapid.StringMatching(`[a-c.\[\]/ ="\\0é]{0,3}`)
	switch sort := rapid.IntRange(0, 2).Draw(t, "sort"); {
	case depth == 0 || sort == 0:
		return text.Draw(t, "leaf")
	case sort == 1:
		return []any{map[string]any{"name": text.Draw(t, "name"), "v": tree(t, depth-1)}, map[string]any{"name": text.Draw(t, "name")}}
	}
	return map[string]any{text.Draw(t, "key"): tree(t, depth-1), text.Draw(t, "key"): tree(t, depth-1)}
}

// Chaos writes the paths of leaves into steps, so each must lead back to its leaf.
func TestThePathOfEachLeafLeadsToIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		root := map[string]any{"spec": tree(t, 3)}
		Leaves("", root, []string{"name"}, func(text string, leaf any) {
			path, err := Parse(text)
			if got, _ := path.Get(root); err != nil || got != leaf {
				t.Fatalf("%s gives %v (%v), want %v", text, got, err, leaf)
			}
		})
	})
}

func FuzzWhatIsSetCanBeGot(f *testing.F) {
	for _, text := range []string{`a.list[type=x].n`, `a["b.c/d"]`, `x[0][0].y`, `a.list[2]`, `[`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := Parse(text)
		if err != nil {
			return
		}
		path = append(path, Segment{Key: "fresh key"}) // or the value could replace the field that picks its item
		if root, err := path.Set(decode(sample), "new"); err == nil {
			if got, _ := path.Get(root); got != "new" {
				t.Errorf("got %v from %v", got, root)
			}
		}
	})
}
