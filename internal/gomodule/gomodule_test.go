package gomodule

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestOnlyAModulesPathWithAVersionNamesOne(t *testing.T) {
	for text, want := range map[string]bool{
		"example.com/op@v1.2.3": true, "example.com/op/v2@v2.0.0/config/default": true, "example.com/op/cmd@latest": true,
		"example.com/op": false, "example.com/op@": false, "./a.b@v1": false, "../a.b@v1": false, "/a.b@v1": false, "config@v1": false, "-x.y@v1": false,
	} {
		if Names(text) != want {
			t.Errorf("%s: got %v", text, !want)
		}
	}
}

func TestAModuleIsBuiltWithTheVersionsThatItShipsWith(t *testing.T) {
	m := Module{Path: "example.com/op", Version: "v1.2.3", Dir: t.TempDir()}
	if err := os.CopyFS(m.Dir, fstest.MapFS{"go.mod": {Data: []byte(`module example.com/op
go 1.24
toolchain go1.99.0
require (
	example.com/op/api v0.0.0-00010101000000-000000000000
	example.com/op/client v1.1.0
	example.com/lib v1.0.0
)
replace example.com/op/api => ./api
replace example.com/op/client => ./client
replace example.com/lib => example.com/fork v1.0.1
`)}}); err != nil {
		t.Fatal(err)
	}
	path, err := m.WriteModFile(t.TempDir())
	written, _ := os.ReadFile(path)
	for text, wanted := range map[string]bool{"op/api v1.2.3": true, "op/client v1.1.0": true, "=> example.com/fork v1.0.1": true, "=> ./": false, "toolchain": false} {
		if strings.Contains(string(written), text) != wanted || err != nil {
			t.Errorf("%q is wanted: %v; got %v, and:\n%s", text, wanted, err, written)
		}
	}
}
