package manifest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/righting-harness/righting/internal/input/savedforms"
	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/internal/yamldoc"
	"github.com/righting-harness/righting/sim/result"
)

const sample = `apiVersion: v1
kind: Thing
metadata:
  name: a
  labels: {size: "groß"}
spec:
  selector: {size: "groß"}
  replicas: 3
`

const sampleJSON = "{\n\t\"apiVersion\": \"v1\", \"kind\": \"Thing\",\n\t\"metadata\": {\"name\": \"a\", \"labels\": {\"size\": \"gro\\u00df\"}},\n" +
	"\t\"spec\": {\"selector\": {\"size\": \"groß\"}, \"replicas\": 3}\n}\n"

func wantProblems(t *testing.T, err error, starts ...string) {
	t.Helper()
	if err == nil || result.FailureOf(err).Check != result.CheckBadInput {
		t.Fatalf("got %v, want bad input: %q", err, starts)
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

// valueOf returns the value of the first document.
func valueOf(data []byte) (value any, err error) {
	problems := &source.Problems{File: "a"}
	if documents := yamldoc.Read(data, 1, problems); len(documents) > 0 {
		value, _ = documents[0].Value(problems)
	}
	return value, problems.Err()
}

func TestParseTakesEverySavedForm(t *testing.T) {
	size := map[string]any{"size": "groß"}
	want := map[string]any{"apiVersion": "v1", "kind": "Thing", "metadata": map[string]any{"name": "a", "labels": size},
		"spec": map[string]any{"selector": size, "replicas": int64(3)}}
	item := func(text string) string { return "- " + strings.ReplaceAll(text, "\n", "\n  ") }
	forms := savedforms.Of(sample)
	for name, text := range map[string]string{
		"trailing spaces": strings.ReplaceAll(sample, "\n", " \t\n"),
		"doubled spaces":  strings.ReplaceAll(sample, " ", "  "),
		"indented":        "  " + strings.ReplaceAll(sample, "\n", "\n  "),
		"empty documents": "---\n# nothing\n--- \n\n--- # here\n" + sample + "...\n---\nnull\n---",
		"tabbed blanks":   strings.ReplaceAll(sample, "\n", "\n\t\n"),
		"directive":       "%YAML 1.1\n---\n" + sample,
		"JSON":            sampleJSON,
		"JSON array":      "[" + sampleJSON + "]",
		"List":            "apiVersion: v1\nkind: List\nitems:\n" + item(sample),
		"typed list":      "apiVersion: v1\nkind: ThingList\nitems:\n" + item(sample[strings.Index(sample, "metadata"):]),
		"anchors":         strings.NewReplacer("labels: ", "labels: &l ", `selector: {size: "groß"}`, "selector: *l").Replace(sample),
		"merge keys":      strings.NewReplacer("labels: ", "labels: &l ", `selector: {size: "groß"}`, "<<: {replicas: 1, selector: {<<: [*l]}}").Replace(sample),
	} {
		forms[name] = []byte(text)
	}
	for name, data := range forms {
		objects, err := Parse("a.yaml", 1, data)
		if err != nil || len(objects) != 1 {
			t.Errorf("%s: got %v, %v", name, objects, err)
		} else if diff := cmp.Diff(want, objects[0].Object); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestParseKeepsLinesAndHandsOutCopies(t *testing.T) {
	for range 3 {
		objects, err := Parse("a.feature", 10, []byte(sample+"---\n\n"+sampleJSON+sampleJSON))
		var got []string
		for _, object := range objects {
			got = append(got, fmt.Sprint(object.File, ":", object.Line, " ", object.GetName()))
			object.SetName("changed")
		}
		if diff := cmp.Diff([]string{"a.feature:10 a", "a.feature:20 a", "a.feature:25 a"}, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	}
}

func TestValueAgreesWithKubectl(t *testing.T) {
	for _, text := range []string{
		"3", "-0", "3.0", "2.5", "1e3", "0x10", "0644", "1_000", "9007199254740993", "18446744073709551615", "yes", "Off", `"yes"`, "!!str 3", "~", "",
		"2001-01-01", "10Gi", "1.2.3", "12:30", "!!binary aGk=", "[1, {a: b}]", "{1: a}", "|\n  a\n  b\n", ">-\n  a\n  b\n", "'“a”'", "it’s",
		"{x: 1, y: 2, 0x10: 3}", "{a: 1, <<: {a: 2}}", "a: |\n  b\n  \t\n  c\n", "a\n\n  b", "!x y", "<<", "😀", "-a", "a:b", "!!float 1",
	} {
		var want any
		asJSON, err := kubeyaml.YAMLToJSON([]byte(text))
		if err != nil || utiljson.Unmarshal(asJSON, &want) != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got, err := valueOf([]byte(text)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q: got %#v, %v; want %#v", text, got, err, want)
		}
		for _, document := range yamldoc.Read([]byte(text), 1, &source.Problems{}) {
			if got := yamldoc.Scalar(document.Node); len(document.Content) == 0 && got != want {
				t.Errorf("%q as a scalar: got %#v, want %#v", text, got, want)
			}
		}
	}
	if got, err := valueOf([]byte(`["\ud83d\ude00\/"]`)); err != nil || !cmp.Equal(got, any([]any{"😀/"})) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestParseNamesEveryProblemAtOnce(t *testing.T) {
	documents := []string{
		"a: “b”", "a:\n\tb: 1", "a: 1\na: 2", "kind: Pod\nmetadata: {name: a}", "a: [1", "a: .inf", "just text", "a:\n\u00a0\u00a0b: 1", "a: {{x}}",
		"apiVersion: v1\nkind: Pod\nmetadata:\n  labels: {v: 1}", "a: “b: c”", "a:\u00a01\nb: 2", "```yaml\na: 1",
		"{apiVersion: v1, kind: Pod, metadata: {name: a/status}}",
	}
	_, err := Parse("a", 1, []byte(strings.Join(documents, "\n---\n")))
	wantProblems(t, err, "a:1: this line has curly quotes", "a:4: this line is indented with a tab", `a:7: the key "a" is already given at line 6`,
		"a:9: this object has no apiVersion", "a:12: this is not valid YAML", "a:14: this value has no form in JSON", "a:16: this is not a Kubernetes object",
		"a:19: this line has a no-break space", "a:21: a key is a list or a mapping", "a:23: this object has no metadata.name", `a:26: metadata.labels["v"] is not text`,
		"a:28: this line has curly quotes", "a:30: this line has a no-break space", "a:33: this line is a Markdown fence",
		"a:36: metadata.name holds a slash")
	_, err = Parse("a", 7, []byte("# nothing"))
	wantProblems(t, err, "a:7: there is no Kubernetes object")
	_, err = Parse("a", 1, []byte("\nnull: hunter2"))
	if wantProblems(t, err, "a:2: kubectl cannot read"); strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the value is shown: %v", err)
	}
	_, err = Parse("a", 1, []byte(sample+"...\nmore: text"))
	wantProblems(t, err, "a:9: this is not valid YAML")
	_, err = Parse("a", 1, []byte(sampleJSON+"{\"a\": \"\\ud83d\\ude00\",\n\"a\": 2}"))
	wantProblems(t, err, `a:7: the key "a" is already given at line 6`)
	_, err = Parse("a", 1, []byte("apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  <<: {name: 1}"))
	wantProblems(t, err, "a:4: metadata.name is not text")
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	if _, err := valueOf([]byte(nested(200))); err != nil {
		t.Error(err)
	}
	laughs := "- &l0 [a, a, a, a, a, a, a, a, a, a]\n"
	for i := range 12 {
		laughs += fmt.Sprintf("- &l%d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*l%d,", i), 10))
	}
	for _, c := range []struct{ text, want string }{
		{nested(201), "a:1: this is nested deeper than the limit of 200"},
		{nested(20_000), "a:1: this is nested deeper"},
		{"&self [*self]", "a:1: this is nested deeper"},
		{laughs, "a:6: aliases expand past the limit"},
		{"- &long " + strings.Repeat("x", 1<<16) + "\n- [" + strings.Repeat("*long,", 513) + "]", "a:2: aliases expand past the limit"},
		{"- &a [" + strings.Repeat("x,", 1000) + "]\n- [" + strings.Repeat("*a,", 200) + "]", "a:1: kubectl cannot read this document (yaml: document contains excessive aliasing"},
		{`{"` + strings.Repeat("k", 1025) + `": 1}`, "a:1: this is not valid YAML"},
		{strings.Repeat("x", 8<<20+1), "a:1: this document is larger than the limit of 8 MiB"},
	} {
		_, err := valueOf([]byte(c.text))
		wantProblems(t, err, c.want)
	}
}

// checkValue holds for any input: it is refused as bad input, or its value is fit for an unstructured object and
// reads the same from JSON.
func checkValue(t *testing.T, data []byte) {
	if _, err := Parse("a", 1, data); err != nil && result.FailureOf(err).Check != result.CheckBadInput {
		t.Fatal(err)
	}
	value, err := valueOf(data)
	if err != nil {
		return
	}
	asJSON, err := json.Marshal([]any{runtime.DeepCopyJSONValue(value)})
	if err != nil {
		t.Fatalf("%q: %v", data, err)
	}
	var want any
	if err := utiljson.Unmarshal(asJSON, &want); err != nil {
		t.Fatal(err)
	}
	if again, err := valueOf(asJSON); err != nil || !cmp.Equal(again, want) {
		t.Fatalf("%q: got %#v, %v; want %#v", data, again, err, want)
	}
}

func TestValueTakesPiecesInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"a", "b: ", "1", "2.5", "- ", "\n", "\n  ", "[", "]", "{", "}", ",", `"`, "&x ", "*x", "<<: ", "---", "|", "? ", "!!int ", "“", "\t", "kind: List\nitems: "}
	for range 3000 {
		var text string
		for range random.IntN(10) {
			text += pieces[random.IntN(len(pieces))]
		}
		checkValue(t, []byte(text))
	}
}

func FuzzValue(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(sampleJSON))
	f.Add([]byte("a: &a {b: 1}\nc: {<<: *a}"))
	f.Fuzz(checkValue)
}
