// Package reference holds what the steps of the reference systems share.
package reference

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/righting-harness/righting"
)

// InstallCRDs applies the files in the folder crds. Each is generated, and so starts with a document separator.
func InstallCRDs(w *righting.World, cluster string, files fs.FS) error {
	names, err := fs.Glob(files, "crds/*.yaml")
	if err != nil {
		return err
	}
	var manifests []byte
	for _, name := range names {
		crd, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		manifests = append(manifests, crd...)
	}
	return w.Apply(cluster, manifests)
}

// CheckState refuses a misspelt state, of which "it never happens that" would be true for ever.
func CheckState[T ~string](word string, known ...T) error {
	if slices.Contains(known, T(word)) {
		return nil
	}
	return righting.BadInput(fmt.Errorf("there is no state %s here; name one of %v", word, known))
}
