package cmd_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/righting-harness/righting/internal/clitest"
)

func folderWith(t *testing.T, namesAndTexts ...string) string {
	t.Helper()
	dir, files := t.TempDir(), fstest.MapFS{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		files[namesAndTexts[i]] = &fstest.MapFile{Data: []byte(namesAndTexts[i+1])}
	}
	must(t, os.CopyFS(dir, files))
	return dir
}

func wantExit(t *testing.T, want int, dir string, args ...string) string {
	t.Helper()
	output, err := clitest.Command(t, dir, args...).CombinedOutput()
	if code := clitest.ExitCode(err); code != want {
		t.Fatalf("%q exits with %d, not %d:\n%s", args, code, want, output)
	}
	return string(output)
}

func TestAClosedPipeCostsNoReport(t *testing.T) {
	dir := folderWith(t, "f.feature", endless)
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	command := clitest.Command(t, dir, "run", "f.feature:2")
	command.Stdout, command.Stderr = writer, writer
	must(t, command.Run())
	must(t, writer.Close())
	_, err = os.Stat(filepath.Join(dir, "righting-out", "index.html"))
	must(t, err)
}

func TestARunKeepsItsFolderAndItsReportUnderManySignals(t *testing.T) {
	dir := folderWith(t, "f.feature", endless, "righting.yaml", sleeper)
	junit := filepath.Join(dir, "righting-out", "junit.xml")
	wantExit(t, 0, dir, "run", "f.feature:2")
	must(t, syscall.Mkfifo(filepath.Join(dir, "alive"), 0o600))
	command := clitest.Command(t, dir, "run", "f.feature:6")
	must(t, command.Start())
	alive, err := os.Open(filepath.Join(dir, "alive"))
	must(t, err)
	defer func() { _ = alive.Close() }()

	if output := wantExit(t, 2, dir, "run", "f.feature:2"); !strings.Contains(output, "another run is writing") {
		t.Errorf("a second run says: %s", output)
	}
	if _, err := os.Stat(junit); err == nil {
		t.Error("the folder holds another run's junit.xml")
	}

	ended := make(chan error)
	go func() { ended <- command.Wait() }()
	for command.Process.Signal(syscall.SIGTERM) == nil {
		time.Sleep(time.Millisecond) // the signals go on for as long as it takes to stop
	}
	if code := clitest.ExitCode(<-ended); code != 130 {
		t.Errorf("the exit code is %d", code)
	}
	if report, err := os.ReadFile(junit); !strings.Contains(string(report), "interrupted") {
		t.Errorf("junit.xml is %q, %v", report, err)
	}
}

func TestACommittedReproductionRunsUnderGoTest(t *testing.T) {
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {colour: %s}}"
	const colours = "Feature: f\nScenario: blue\nGiven a cluster\nWhen I apply \"../red.yaml\"\nThen ConfigMap \"settings\" has data.colour \"blue\"\n"
	repository := folderWith(t, ".git", "", "op/go.mod", "", "op/features/f.feature", colours, "op/red.yaml", fmt.Sprintf(settings, "red"))
	// It is found from the top of the repository, or from that of a module in it.
	for dir, features := range map[string]string{".": "op/features", "op": "features"} {
		dir = filepath.Join(repository, dir)
		wantExit(t, 1, dir, "run", features)
		text, err := os.ReadFile(filepath.Join(dir, "righting-out/repro/blue/blue.feature"))
		must(t, err)
		checkout := folderWith(t, ".git", "", "op/go.mod", "", "op/features/found/blue.feature", string(text),
			"op/red.yaml", fmt.Sprintf(settings, "blue"), "op/internal/controller/doc.go", "")
		t.Chdir(filepath.Join(checkout, "op/internal/controller"))
		sample().Test(t, "../../features")
	}
}
