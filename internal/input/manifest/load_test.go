package manifest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/righting-harness/righting/sim/ref"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/internal/input/savedforms"
)

func files(namesAndTexts ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		fsys[namesAndTexts[i]] = &fstest.MapFile{Data: []byte(namesAndTexts[i+1])}
	}
	return fsys
}

func wantLoaded(t *testing.T, fsys fs.FS, path string, wantObjects, wantFiles []string) []ref.Manifest {
	t.Helper()
	objects, read, err := Load(fsys, path)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, object := range objects {
		got = append(got, fmt.Sprintf("%s %s:%d", object.GetName(), object.File, object.Line))
	}
	if diff := cmp.Diff(wantObjects, got) + cmp.Diff(wantFiles, read); diff != "" {
		t.Fatal(diff)
	}
	return objects
}

func TestLoadSeesChangesBehindItsCache(t *testing.T) {
	fsys := files("é f/a.yaml", sample, "é f/empty.yml", "", "é f/readme.md", "#", "é f/._a.yaml", "\x00", "é f/sub/c.yaml", sample)
	wantLoaded(t, fsys, "./é f/", []string{"a é f/a.yaml:1"}, []string{"é f/a.yaml", "é f/empty.yml"})
	fsys["é f/a.yaml"].Data = []byte("\n" + sample)
	wantLoaded(t, fsys, "é f", []string{"a é f/a.yaml:2"}, []string{"é f/a.yaml", "é f/empty.yml"})
	fsys["é f/b.json"] = &fstest.MapFile{Data: []byte(sampleJSON)}
	wantLoaded(t, fsys, "é f", []string{"a é f/a.yaml:2", "a é f/b.json:1"}, []string{"é f/a.yaml", "é f/b.json", "é f/empty.yml"})

	_, _, err := Load(fsys, "é f/empty.yml")
	wantProblems(t, err, "é f/empty.yml: there is no Kubernetes object")
	_, _, err = Load(nil, "absent")
	wantProblems(t, err, "absent: there is no such file")
}

func TestLoadEndsTheLastLineAsKubectlDoes(t *testing.T) {
	for name, data := range savedforms.Of(sample + "note: |\n  text\n") {
		objects, _, err := Load(files("a.yaml", string(data)), "a.yaml")
		if err != nil || objects[0].Object["note"] != "text\n" {
			t.Errorf("%s: got %v, %v", name, objects, err)
		}
	}
}

func TestLoadBuildsAKustomization(t *testing.T) {
	fsys := files(
		"my config/default/kustomization.yaml", "\ufeffnamePrefix: op-\nresources: [../base]\npatches:\n- path: patch.yaml\n"+
			"configMapGenerator:\n- {name: conf, files: [key=raw.yaml], options: {disableNameSuffixHash: true}}\n",
		"my config/default/patch.yaml", "{apiVersion: v1, kind: Thing, metadata: {name: a}, spec: {replicas: 5}}",
		"my config/default/raw.yaml", "{{ not: yaml\r\n",
		"my config/base/kustomization.yml", "resources: [thing.yaml]",
		"my config/base/thing.yaml", string(savedforms.Of("# note\n" + sample)["UTF-16LE"]),
		"my config/base/unused.yaml", "[",
	)
	root := t.TempDir()
	t.Chdir(root)
	if err := os.CopyFS(".", fsys); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		fsys       fs.FS
		root, path string
	}{{fsys, "", "default"}, {nil, "", "default/kustomization.yaml"}, {nil, root, "default"}} {
		in := func(name string) string { return filepath.Join(c.root, "my config", name) }
		objects := wantLoaded(t, c.fsys, in(c.path),
			[]string{"op-a " + in("base/thing.yaml:2"), "op-conf " + in("default/kustomization.yaml:1")},
			[]string{in("base/kustomization.yml"), in("base/thing.yaml"), in("default/kustomization.yaml"), in("default/patch.yaml"), in("default/raw.yaml")})
		got := []any{objects[0].Object["spec"].(map[string]any)["replicas"], objects[1].Object["data"]}
		if diff := cmp.Diff([]any{int64(5), map[string]any{"key": "{{ not: yaml\r\n"}}, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestLoadExplainsABadKustomization(t *testing.T) {
	// Nothing listens on port 0, should the guard ever fail.
	const far = "http://127.0.0.1:0/a/b"
	for _, c := range []struct {
		text string
		want []string
	}{
		{"resources:\n- " + far, []string{"k/kustomization.yaml:2: this names something remote"}},
		{"resources: []\n<<: {resources: [" + far + "]}", []string{"k/kustomization.yaml:2: this names something remote"}},
		{"labels: &far " + far + "\nresources: [*far]", []string{"k/kustomization.yaml:1: this names something remote"}},
		{"patches:\n- path: " + far, []string{"k/kustomization.yaml:2: this names something remote"}},
		{"secretGenerator:\n- files: [a=" + far + "]", []string{"k/kustomization.yaml:2: this names something remote"}},
		{"transformers: [plugin.yaml]", []string{"k/plugin.yaml:4: this names something remote"}},
		{"resources: [absent.yaml]", []string{"k/kustomization.yaml: kustomize cannot build it"}},
		{"resources: [loop.yaml, curly.yaml]", []string{"k/curly.yaml:1: this line has curly", "k/loop.yaml:1: this is nested deeper"}},
	} {
		_, _, err := Load(files("k/kustomization.yaml", c.text, "k/curly.yaml", "a: “b”", "k/loop.yaml", "&a [*a]",
			"k/plugin.yaml", "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: "+far), "k")
		wantProblems(t, err, c.want...)
	}
}
