package feature

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var project = fstest.MapFS{
	"my features/größe.feature":                {Data: []byte(sample)},
	"my features/deep/b.feature":               {Data: []byte("Feature: F\nScenario: Deep\nGiven a")},
	"my features/off.feature":                  {Data: []byte("# Feature: switched off")},
	"my features/._größe.feature":              {Data: []byte{0, 5, 22, 7}},
	"my features/.git/c.feature":               {Data: []byte("broken")},
	"my features/righting-out/repro/d.feature": {Data: []byte("Feature: F\nScenario: Repro\nGiven a")},
	"my features/notes/readme.md":              {},
}

func names(scenarios []Scenario) (all []string) {
	for _, s := range scenarios {
		all = append(all, s.Name)
	}
	return all
}

func TestLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", project); err != nil {
		t.Fatal(err)
	}
	const file, plain, one, two = "my features/größe.feature", "Plain", "To 1", "To <size>"
	for _, c := range []struct{ paths, want []string }{
		{[]string{"my features"}, []string{"Deep", plain, one, two}},
		{[]string{"my features/righting-out"}, []string{"Repro"}},
		{[]string{file + ":32", "./" + file}, []string{two, plain, one}},
		{[]string{file + ":8:31"}, []string{plain, one}},
		{[]string{file + ":2"}, []string{plain, one, two}},
		{[]string{file + ":14"}, []string{plain}},
		{[]string{file + ":20"}, []string{one, two}},
		{[]string{file + ":23"}, []string{one, two}},
		{[]string{file + ":26"}, []string{one, two}},
	} {
		if got, err := Load(c.paths); err != nil || !slices.Equal(names(got), c.want) {
			t.Errorf("%q: got %q, %v; want %q", c.paths, names(got), err, c.want)
		}
	}
	_, err := Load([]string{"absent", file + ":19", file + ":999", "my features/notes", "my features/.git/c.feature"})
	wantProblems(t, err, "absent: there is no such file", file+":19: no scenario holds line 19", file+":999: no scenario holds line 999; the nearest is at line 32",
		"my features/notes: this folder holds no .feature file", "my features/.git/c.feature:1:")
}

func TestLoadFollowsLinksOnceAndLeavesResultsAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	folder := fstest.MapFS{"features/out/righting-files.txt": {}}
	for _, name := range []string{"features/a", "features/out/mine", "features/out/repro/x/found", "features/repro/kept", "shared/linked", "outside"} {
		folder[name+".feature"] = &fstest.MapFile{Data: []byte("Feature: F\nScenario: " + path.Base(name) + "\nGiven a")}
	}
	err := os.CopyFS(".", folder)
	for link, target := range map[string]string{
		"features/one": "../shared", "features/two": "../shared", "features/self": ".", "features/up": "..", "shared/back": "../features", "features/loop": "loop",
	} {
		err = errors.Join(err, os.Symlink(target, link))
	}
	if err != nil {
		t.Fatal(err)
	}
	for paths, want := range map[string]string{
		"features": "a mine kept linked", "features shared": "a mine kept linked", "features/out": "mine", "features/out/repro": "found",
	} {
		if got, err := Load(strings.Fields(paths)); err != nil || strings.Join(names(got), " ") != want {
			t.Errorf("%s: got %q, %v; want %s", paths, names(got), err, want)
		}
	}
}

func TestLoadBundled(t *testing.T) {
	got, err := LoadBundled(project)
	if err != nil || len(got) != 4 || !got[0].Bundled || got[0].File != "my features/deep/b.feature" {
		t.Errorf("got %+v, %v", got, err)
	}
}
