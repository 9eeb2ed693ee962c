package reports

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/sim/result"
)

func withChaos(r *result.Report, findings ...result.Finding) *result.Report {
	r.Chaos = &result.Chaos{
		Runs: 100, WallSeconds: 5, Dropped: 3, Findings: findings,
		Coverage: []result.Coverage{{Scenario: "a", Place: `"db" delete of StatefulSet "orders"`, Fault: "kill after", Runs: 4, Failed: len(findings)}},
		Recovery: []result.Bucket{{UpToSeconds: 1, Runs: 60}, {UpToSeconds: 30, Runs: 30}},
	}
	return r
}

// shard saves a shard that has a finding for each cause, each with the given number of faults.
func shard(t *testing.T, name string, faults int, causes ...string) string {
	t.Helper()
	f := must(OpenFolder(filepath.Join(t.TempDir(), "a shard")))(t)
	var findings []result.Finding
	for _, cause := range causes {
		run, events := crash()
		run = saved(t, f, run, events)
		findings = append(findings, result.Finding{Cause: cause, Check: result.CheckConverges, Count: 2, Faults: faults, Repeats: true, Repro: run.Repro, Run: run})
	}
	r := withChaos(reportOf(passing("a")), findings...)
	r.Chaos.Shards = []string{name}
	r.Chaos.Recovery = append(r.Chaos.Recovery, result.Bucket{UpToSeconds: float64(100 * faults), Runs: 1})
	check(t, f.Save(r))
	return f.dir
}

func TestShardsMergeByCause(t *testing.T) {
	a, b, out := shard(t, "1/2", 2, "shared", "only in a"), shard(t, "0/2", 1, "shared"), newFolder(t)
	r := must(Merge(out, []string{a, b, a + "/"}))(t)
	check(t, os.RemoveAll(a))
	check(t, os.RemoveAll(b))
	check(t, out.Render(r))

	got := *r.Chaos
	got.Findings = nil
	want := result.Chaos{
		Runs: 200, WallSeconds: 5, Dropped: 3, Shards: []string{"0/2", "1/2"},
		Coverage: []result.Coverage{{Scenario: "a", Place: `"db" delete of StatefulSet "orders"`, Fault: "kill after", Runs: 8, Failed: 3}},
		Recovery: []result.Bucket{{UpToSeconds: 1, Runs: 120}, {UpToSeconds: 30, Runs: 60}, {UpToSeconds: 100, Runs: 1}, {UpToSeconds: 200, Runs: 1}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if len(r.Chaos.Findings) != 2 || r.Summary != (result.Summary{Passed: 1}) || r.Error != "" {
		t.Fatalf("got %+v", r)
	}
	for i, want := range []struct {
		count, faults int
		from          string
	}{{4, 1, b}, {2, 2, a}} {
		f := r.Chaos.Findings[i]
		if from := read(t, out.dir, f.Repro); f.Count != want.count || f.Faults != want.faults || from != want.from {
			t.Errorf("%q: count %d, faults %d, from %s; wanted %+v", f.Cause, f.Count, f.Faults, from, want)
		}
		if command := "righting run " + ShellWord(filepath.Join(out.dir, f.Repro)) + " --backend sim"; f.Run.Command != command {
			t.Errorf("got the command %s", f.Run.Command)
		}
		wantAll(t, read(t, out.dir, filepath.Dir(f.Repro), "data/orders.yaml"), "Database")
	}
	wantAll(t, read(t, out.dir, junitFile), "status.phase Resizing -> Waiting")
}

func TestALostShardIsNoPassUntilItIsFound(t *testing.T) {
	part := newFolder(t)
	r := must(Merge(part, []string{shard(t, "0/3", 1), shard(t, "2/3", 1)}))(t)
	if r.ExitCode() != result.ExitInconclusive {
		t.Errorf("exit %d", r.ExitCode())
	}
	wantAll(t, r.Error, "1 shard: 1/3")
	check(t, part.Save(r))
	if r = must(Merge(newFolder(t), []string{part.dir, shard(t, "1/3", 1)}))(t); r.ExitCode() != result.ExitPassed {
		t.Errorf("exit %d: %s", r.ExitCode(), r.Error)
	}
}

func TestShardsOfAnotherSearchFillNoGap(t *testing.T) {
	half := func(scenario, shard string) source {
		r := reportOf(passing(scenario))
		r.Chaos = &result.Chaos{Shards: []string{shard}}
		return source{report: r}
	}
	wantAll(t, strings.Join(missingShards([]source{half("a", "0/2"), half("b", "1/2")}), "\n"), "1 shard: 0/2", "1 shard: 1/2")
}

func TestPlainRunsMergeWithoutLosingAny(t *testing.T) {
	a, b := newFolder(t), newFolder(t)
	other := reportOf(passing("a"))
	other.Backend, other.Interrupted, other.Error = "kind", true, "disk full"
	check(t, errors.Join(a.Save(reportOf(passing("a"))), b.Save(other)))
	r := must(Merge(newFolder(t), []string{a.dir, b.dir}))(t)
	if r.Summary.Passed != 2 || r.Backend != "sim, kind" || !r.Interrupted || r.Error != "disk full" {
		t.Errorf("got %+v", r)
	}
}

func TestAFolderRendersAgainInPlace(t *testing.T) {
	dir := usedFolder(t).dir
	files, page := listing(t, dir), read(t, dir, pageFile)
	check(t, os.Remove(filepath.Join(dir, pageFile)))
	out := must(OpenFolder(dir, dir))(t)
	check(t, out.Render(must(Merge(out, []string{dir + "/."}))(t)))
	if got := listing(t, dir); got != files || read(t, dir, pageFile) != page {
		t.Errorf("the folder changed: %s", got)
	}
}

func TestMergeRefusesBeforeItClearsAnything(t *testing.T) {
	holding := func(content string) string {
		dir := t.TempDir()
		put(t, content, dir, resultFile)
		return dir
	}
	dir := usedFolder(t).dir
	files := listing(t, dir)
	for want, dirs := range map[string][]string{
		"result.json has formatVersion 2":   {holding(`{"formatVersion": 2, "scenarios": "of another shape"}`)},
		"has no formatVersion":              {holding(`{}`)},
		"result.json:2: it is damaged":      {holding("{\n\"formatVersion\": 1,")},
		`unknown verdict "lost"`:            {holding(`{"formatVersion": 1, "scenarios": [{"verdict": "lost"}]}`)},
		"is not a results folder":           {t.TempDir()},
		"both hold shard 0/2":               {shard(t, "0/2", 1), shard(t, "0/2", 1)},
		"its own results would be lost; ch": {dir, shard(t, "0/1", 1)},
	} {
		_, err := Merge(must(OpenFolder(dir))(t), dirs)
		wantError(t, err, want)
		if got := listing(t, dir); !errors.Is(err, ErrInput) || got != files {
			t.Errorf("%v left %s", err, got)
		}
	}
}

func TestANewerTraceIsRefusedByName(t *testing.T) {
	dir := usedFolder(t).dir
	put(t, `{"formatVersion": 7}`, dir, "traces/resize.json")
	_, err := Merge(newFolder(t), []string{dir})
	wantError(t, err, "traces/resize.json has formatVersion 7")
}

func TestMergeCopiesNothingFromOutsideItsInput(t *testing.T) {
	in, out := newFolder(t), newFolder(t)
	put(t, `{"formatVersion": 1}`, in.dir, "../private/file.json")
	check(t, os.Mkdir(filepath.Join(in.dir, "repro"), 0o755))
	check(t, os.Symlink("../../private", filepath.Join(in.dir, "repro/link")))
	s, _ := crash()
	s.Trace, s.Repro = "../private/file.json", "repro/link/file.json"
	check(t, in.Save(reportOf(s)))
	got := must(Merge(out, []string{in.dir}))(t).Scenarios[0]
	if got.Trace != "" || got.Repro != "" || len(got.Notes) != 2 || listing(t, out.dir) != "" {
		t.Errorf("got %+v and the files %s", got, listing(t, out.dir))
	}
}
