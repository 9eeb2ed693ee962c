package fleet

import (
	"embed"
	"io/fs"
)

//go:embed crds/*.yaml
var crds embed.FS

// CRDs returns the definitions of the five resources as one YAML stream.
func CRDs() ([]byte, error) {
	var stream []byte
	err := fs.WalkDir(crds, "crds", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		// Each generated file starts with a document separator.
		definition, err := crds.ReadFile(path)
		stream = append(stream, definition...)
		return err
	})
	return stream, err
}
