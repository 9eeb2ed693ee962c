package workload

import (
	"context"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/righting-harness/righting/sim/backend"
)

func TestBadCommandLinesAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		"dance":              `unknown mode "dance"`,
		"serve now":          `unexpected argument "now"`,
		"fail --code 0":      "must be from 1 to 255",
		"install --from a":   "needs --from and --to",
		"succeed --after 10": "invalid value",
	} {
		if code, err := runUnderFate(t.Context(), strings.Fields(line)); code != UsageCode || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %d, %v; want %d, %s", line, code, err, UsageCode, want)
		}
	}
}

func TestExitCodes(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for _, test := range []struct {
		ctx        context.Context
		line, fate string
		want       int
	}{
		{t.Context(), "succeed", "", 0},
		{t.Context(), "fail --code 7", "", 7},
		{t.Context(), "succeed", string(backend.Crashes), 1},
		{t.Context(), "install --from absent --to elsewhere", "", 1},
		{stopped, "succeed", string(backend.NeverReady), TerminatedCode},
		{stopped, "succeed --after 1h", "", TerminatedCode},
	} {
		file := filepath.Join(t.TempDir(), "fate")
		if err := os.WriteFile(file, []byte(test.fate), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv(FateFileVariable, file)
		if code, _ := runUnderFate(test.ctx, strings.Fields(test.line)); code != test.want {
			t.Errorf("%q under the fate %q: exit code %d, want %d", test.line, test.fate, code, test.want)
		}
	}
}

func TestAProgramThatIsSlowToEndOutlastsItsSignalUntilTheFateIsLifted(t *testing.T) {
	file := filepath.Join(t.TempDir(), "fate")
	t.Setenv(FateFileVariable, file)
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var ended atomic.Bool
		go func() {
			_, _ = runUnderFate(ctx, []string{"succeed", "--after", "1h"})
			ended.Store(true)
		}()
		synctest.Wait()
		for _, fate := range []backend.Fate{backend.SlowToEnd, ""} {
			if err := os.WriteFile(file, []byte(fate), 0o600); err != nil {
				t.Fatal(err)
			}
			stop()
			if time.Sleep(time.Second); ended.Load() != (fate == "") {
				t.Errorf("under the fate %q, ended is %v", fate, ended.Load())
			}
		}
	})
}

func TestFatesAreSpelledAsTheHarnessSpellsThem(t *testing.T) {
	for fate, want := range map[backend.Fate]Mode{backend.Crashes: Fail, backend.OOMKilled: EatMemory, backend.NeverReady: Unready} {
		if got := (Command{Mode: Succeed}).Under(string(fate)).Mode; got != want {
			t.Errorf("the fate %q gives %q, want %q", fate, got, want)
		}
	}
}

func TestInstallReplacesTheFileAndLeavesNoOther(t *testing.T) {
	from, folder := filepath.Join(t.TempDir(), "new"), t.TempDir()
	to := filepath.Join(folder, "pod.yaml")
	for _, content := range []string{"first", "second"} {
		if err := os.WriteFile(from, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if code, err := runUnderFate(t.Context(), []string{"install", "--from", from, "--to", to}); code != 0 {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(to)
		if files, _ := os.ReadDir(folder); string(got) != content || len(files) != 1 {
			t.Errorf("the folder holds %v, with %q; want one file with %q", files, got, content)
		}
	}
}

func TestSourceNeedsOnlyTheStandardLibrary(t *testing.T) {
	for name, text := range Source() {
		if name == "go.mod" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, imported := range file.Imports {
			if strings.Contains(imported.Path.Value, ".") {
				t.Errorf("%s imports %s", name, imported.Path.Value)
			}
		}
	}
}
