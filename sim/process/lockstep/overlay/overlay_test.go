package overlay

import (
	"bytes"
	"go/build"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyReleasesThatWereTriedAreSupported(t *testing.T) {
	for version, supported := range map[string]bool{"go1.23.9": false, "go1.24.0": true, "go1.27rc1": true, "go1.27.3": true, "go1.28.0": false, "devel": false} {
		if err := Supports(version, "linux"); (err == nil) != supported {
			t.Errorf("%s: %v", version, err)
		}
	}
	if Supports("go1.26.0", "darwin") == nil {
		t.Error("it has never been run on macOS")
	}
}

func TestNoPatchMovesALine(t *testing.T) {
	for _, arch := range []string{"amd64", "arm64"} {
		files, err := compute(build.Default.GOROOT, arch)
		if err != nil {
			t.Fatal(err)
		}
		for path, patched := range files {
			original, err := os.ReadFile(path)
			if added := strings.HasPrefix(filepath.Base(path), "lockstep"); added != (err != nil) {
				t.Errorf("%s: %v", path, err)
			} else if !added && (patched == string(original) || strings.Count(patched, "\n") != bytes.Count(original, []byte("\n"))) {
				t.Errorf("%s is unchanged, or its lines have moved", path)
			}
		}
	}
}

func TestAPointThatIsMissingIsNamed(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(root+"/src/runtime", 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := Write(t.TempDir(), root, "amd64"); err == nil || !strings.Contains(err.Error(), "runtime.randinit") {
		t.Errorf("got %v", err)
	}
}
