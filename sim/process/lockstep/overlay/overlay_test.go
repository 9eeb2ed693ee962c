package overlay

import (
	"bytes"
	"go/build"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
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

func TestTheReadyMadePrimesArePrimes(t *testing.T) {
	text, _ := additions.ReadFile("add/crypto-internal-fips140-rsa.lockstep.go.txt")
	sizes := regexp.MustCompile(`(\d+): \{(.*)\}`).FindAllStringSubmatch(string(text), -1)
	for _, size := range sizes {
		bits, _ := strconv.Atoi(size[1])
		for i, end := range strings.Split(size[2], ", ") {
			n, _ := new(big.Int).SetString(end, 10)
			n.Add(n, new(big.Int).Lsh(big.NewInt(int64(0xC0+2*i)), uint(bits-8)))
			if !n.ProbablyPrime(0) || n.Uint64()%8 != 7 {
				t.Errorf("%d bits, ending in %s", bits, end)
			}
		}
	}
	if len(sizes) != 3 {
		t.Errorf("there are %d sizes", len(sizes))
	}
}
