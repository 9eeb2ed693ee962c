package reports

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/righting-harness/righting/sim/trace"
)

func listing(t *testing.T, dir string) string {
	t.Helper()
	var names []string
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return strings.Join(names[1:], " ")
}

// usedFolder holds a rendered failure, with its trace, reproduction and logs.
func usedFolder(t *testing.T) *Folder {
	t.Helper()
	f := newFolder(t)
	s, events := crash()
	s.Name = "resize"
	put(t, "log", f.LogDir(s.Name), "etcd.log")
	check(t, f.Render(reportOf(saved(t, f, s, events))))
	return f
}

func TestTheNextRunClearsOnlyWhatIsOurs(t *testing.T) {
	dir := usedFolder(t).dir
	put(t, "mine", dir, "notes.txt")
	put(t, "mine", dir, "logs/resize/mine.txt")
	put(t, "edited", dir, "repro/resize/r.feature")
	before := listing(t, dir)
	f := must(OpenFolder(dir))(t)
	if got := listing(t, dir); got != before {
		t.Errorf("opening alone left: %s", got)
	}
	check(t, f.Save(reportOf()))
	want := "logs logs/resize logs/resize/mine.txt notes.txt repro repro/resize repro/resize/data repro/resize/data/orders.yaml repro/resize/r.feature result.json righting-files.txt"
	if got := listing(t, dir); got != want {
		t.Errorf("got %s\nwanted %s", got, want)
	}
	if rel := must(f.SaveRepro("resize", "r.feature", map[string][]byte{"r.feature": nil}))(t); rel != "repro/resize-2/r.feature" {
		t.Errorf("the new reproduction went to %s", rel)
	}
}

func TestReplayingAReproductionKeepsIt(t *testing.T) {
	dir := usedFolder(t).dir
	f := must(OpenFolder(dir, filepath.Join(dir, "repro/resize/r.feature:3")))(t)
	check(t, f.Render(reportOf(passing("a"))))
	wantAll(t, listing(t, dir), "repro/resize/r.feature", "repro/resize/data/orders.yaml")
	wantNone(t, listing(t, dir), "traces")
	check(t, must(OpenFolder(dir, "features"))(t).Save(reportOf()))
	wantNone(t, listing(t, dir), "repro")
}

func TestAnothersFileIsRefused(t *testing.T) {
	for _, name := range []string{"index.html", "result.json", "summary.md", "junit.xml/inner", "traces", "righting-files.txt"} {
		dir := t.TempDir()
		put(t, "mine", dir, name)
		_, err := OpenFolder(dir)
		wantError(t, err, strings.TrimSuffix(name, "/inner")+" is in the way", "--out")
	}
	f := newFolder(t)
	check(t, f.Save(reportOf()))
	put(t, "mine", f.dir, "index.html")
	wantError(t, f.Render(reportOf()), "index.html is in the way")
	if got := read(t, f.dir, "index.html"); got != "mine" {
		t.Error("a file that appeared during the run was replaced")
	}
}

func TestLinksLeadNowhereOutside(t *testing.T) {
	dir, outside := usedFolder(t).dir, filepath.Join(t.TempDir(), "moved")
	check(t, os.Rename(filepath.Join(dir, "repro/resize"), outside))
	check(t, os.Symlink(outside, filepath.Join(dir, "repro/resize")))
	check(t, must(OpenFolder(dir))(t).Save(reportOf()))
	wantAll(t, listing(t, outside), "r.feature", "data/orders.yaml")

	check(t, os.Symlink(filepath.Join(outside, "new"), filepath.Join(dir, "junit.xml")))
	_, err := OpenFolder(dir)
	wantError(t, err, "junit.xml is in the way")
}

func TestAReproductionStaysInItsFolder(t *testing.T) {
	f := newFolder(t)
	for _, name := range []string{"../x", "a/../../x", "/x", "", ".", "a\nb"} {
		_, err := f.SaveRepro("r", "r.feature", map[string][]byte{"r.feature": nil, name: nil})
		wantError(t, err, "must stay inside")
	}
	_, err := f.SaveRepro("r", "r.feature", nil)
	wantError(t, err, "lacks its feature file")
	if got := listing(t, f.dir); got != "" {
		t.Errorf("refusals left %s", got)
	}
}

func TestNamesBecomeSafeAndDistinctPaths(t *testing.T) {
	f := newFolder(t)
	var got []string
	for _, name := range []string{"A b", "a/B", "a b 2", "../../..", "日本語", "-rf $(x)\x00", strings.Repeat("x", 500)} {
		got = append(got, strings.TrimSuffix(filepath.Base(must(f.SaveTrace(name, trace.File{}))(t)), ".json"))
	}
	if want := []string{"a-b", "a-b-2", "a-b-2-2", "scenario", "scenario-2", "rf-x", strings.Repeat("x", 60)}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if f.LogDir("a") == f.LogDir("A") {
		t.Error("two runs share a folder of logs")
	}
}

func TestAReaderNeverSeesHalfAResult(t *testing.T) {
	f, r := newFolder(t), reportOf(passing(strings.Repeat("x", 100_000)))
	check(t, f.Save(r))
	var writers sync.WaitGroup
	for range 40 {
		writers.Go(func() {
			if err := f.Save(r); err != nil {
				t.Error(err)
			}
		})
		if _, err := loadReport(f.dir); err != nil {
			t.Error(err)
		}
	}
	writers.Wait()
}

func TestAFailedWriteKeepsTheEarlierResultAsOurs(t *testing.T) {
	f := newFolder(t)
	check(t, f.Save(reportOf(passing("first"))))
	put(t, "", f.dir, ".righting-partial/obstacle")
	wantError(t, f.Save(reportOf(passing("second"))), "writing", "result.json")
	wantAll(t, read(t, f.dir, "result.json"), "first")
	must(OpenFolder(f.dir))(t)
}

func TestPromisedListsAreNeverNull(t *testing.T) {
	for _, scenarios := range []string{"", "a"} {
		f, r := newFolder(t), reportOf()
		if scenarios != "" {
			r.Add(passing(scenarios))
		}
		check(t, f.Render(withChaos(r)))
		wantNone(t, read(t, f.dir, "result.json")+read(t, f.dir, "cucumber.json"), "null")
	}
}
