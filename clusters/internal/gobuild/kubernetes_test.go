package gobuild

import (
	"os"
	"slices"
	"testing"

	"golang.org/x/mod/modfile"
)

func TestKubernetesIsBuiltWithRightingsOwnVersions(t *testing.T) {
	text, err := os.ReadFile("../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	own, err := modfile.Parse("go.mod", text, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, module := range Kubernetes().Require {
		if !slices.ContainsFunc(own.Require, func(r *modfile.Require) bool { return r.Mod.Path+" "+r.Mod.Version == module }) {
			t.Errorf("go.mod does not require %s; give it the same version here", module)
		}
	}
}
