//go:build linux

package cmd_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"
	"golang.org/x/mod/zip"

	"github.com/righting-harness/righting/internal/clitest"
)

// says runs a command, which must end with a code and print something that fits each pattern.
func says(t *testing.T, command *exec.Cmd, code int, patterns ...string) string {
	t.Helper()
	output, err := command.CombinedOutput()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).Match(output) {
			t.Errorf("it does not print %s", pattern)
		}
	}
	if got := clitest.ExitCode(err); got != code || t.Failed() {
		t.Fatalf("%v ended with %d, and %d is wanted:\n%s", command.Args[1:], got, code, output)
	}
	return string(output)
}

func withFiles(t *testing.T, files fs.FS) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

// published returns the variables under which Go finds the greeter as a module.
func published(t *testing.T) []string {
	var archive bytes.Buffer
	if err := zip.CreateFromDir(&archive, module.Version{Path: "example.com/greeter", Version: "v1.0.0"}, "testdata/greeter"); err != nil {
		t.Fatal(err)
	}
	goMod, _ := os.ReadFile("testdata/greeter/go.mod")
	const at = "example.com/greeter/@v/v1.0.0"
	proxy := withFiles(t, fstest.MapFS{at + ".zip": {Data: archive.Bytes()}, at + ".mod": {Data: goMod}, at + ".info": {Data: []byte(`{"Version": "v1.0.0"}`)}})
	env := []string{"GOPROXY=file://" + proxy, "GOSUMDB=off", "GOMODCACHE=" + t.TempDir()}
	t.Cleanup(func() {
		clean := exec.Command("go", "clean", "-modcache")
		clean.Env = append(os.Environ(), env...)
		_ = clean.Run() // the removal of the folder reports it
	})
	return env
}

const findsTheBug = `(?s)operator +\./cmd/greeter, as Deployment greeter-system/greeter.*installs +chart: 1 CRD.*samples +1 of 2 settle.*outdated.yaml is refused.*` +
	`learned +Greeting "world": Ready=True, 1 ConfigMap.*FINDING.*giving up.*searched +\d+ runs in \d+ s; \d+% of cmd/greeter reached`

func TestExploreFindsHowAnOperatorGetsStuckAndLeavesItsProjectAlone(t *testing.T) {
	project := withFiles(t, os.DirFS("testdata/greeter"))
	before, _ := dirhash.HashDir(project, "", dirhash.Hash1)
	for target, env := range map[string][]string{project: nil, "example.com/greeter@v1.0.0": published(t)} {
		dir := t.TempDir()
		righting := func(args ...string) *exec.Cmd {
			command := clitest.Command(t, dir, args...)
			command.Env = append(command.Env, env...)
			return command
		}
		output := says(t, righting("explore", target, "--seed", "1", "--shard", "0/3"), 1, findsTheBug)
		covered, _ := os.ReadFile(filepath.Join(dir, "righting-out/coverage.txt"))
		// No fault makes NewRequest fail, and one does make the create.
		if !regexp.MustCompile(`main.go:6\d send`).Match(covered) || bytes.Contains(covered, []byte(" greet\n")) {
			t.Errorf("the error paths that no run took:\n%s", covered)
		}
		replay := regexp.MustCompile(`replay +\S+ (run .*)`).FindStringSubmatch(output)
		says(t, righting(strings.Fields(replay[1])...), 1, "FAIL")
	}
	if after, _ := dirhash.HashDir(project, "", dirhash.Hash1); after != before {
		t.Error("the project has changed")
	}
}

func TestInitWritesWhatTheOperatorDoesAndOverwritesNothing(t *testing.T) {
	project := withFiles(t, os.DirFS("testdata/greeter"))
	says(t, clitest.Command(t, project, "init"), 0, "wrote +righting.yaml", "wrote +features/greeter.feature")
	says(t, clitest.Command(t, project, "run"), 0, "Passed: 2 passed")
	says(t, clitest.Command(t, project, "init"), 0, "kept +righting.yaml", "kept +features/greeter.feature")
	says(t, clitest.Command(t, project, "doctor"), 0, "operator ready")
}

func TestAnOperatorThatDoesNotStartIsExplained(t *testing.T) {
	project, dir := withFiles(t, os.DirFS("testdata/greeter")), withFiles(t, fstest.MapFS{"wrong.yaml": {Data: []byte("flag: wrod")}})
	const why = `(?s)does not start.*exit status 2.*flag provided but not defined: -wrod.*likely cure: .*--main`
	says(t, clitest.Command(t, dir, "explore", project, "--values", "wrong.yaml"), 3, why)
	says(t, clitest.Command(t, dir, "doctor", project, "--values", "wrong.yaml"), 0, "operator cannot run", why)
	says(t, clitest.Command(t, dir, "explore"), 2, "--install")
}
