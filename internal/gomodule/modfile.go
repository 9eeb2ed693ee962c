package gomodule

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// WriteModFile puts a go.mod and go.sum in dir with which the module builds where it lies, by "go build -modfile". Unlike
// "go install", that keeps its replace lines, and so the very versions that it ships with.
func (m Module) WriteModFile(dir string) (path string, err error) {
	path = filepath.Join(dir, "go.mod")
	text, err := os.ReadFile(filepath.Join(m.Dir, "go.mod"))
	if err != nil {
		return "", err
	}
	file, err := modfile.Parse(m.String()+"/go.mod", text, nil)
	if err != nil {
		return "", err
	}
	file.DropToolchainStmt() // only its authors' preference, which would cost a download and a build of that release
	for _, r := range slices.Clone(file.Replace) {
		if r.New.Version == "" { // a folder: and one with a go.mod of its own is not in the module's zip
			err = errors.Join(err, m.usePublished(file, r.Old))
		}
	}
	if err != nil {
		return "", err
	}
	file.Cleanup()
	sums, err := os.ReadFile(filepath.Join(m.Dir, "go.sum"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return path, errors.Join(os.WriteFile(path, modfile.Format(file.Syntax), 0o600), os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o600))
}

// usePublished takes the release of a nested module in place of its folder. One that is required at no real version is
// taken to be released with its parent.
func (m Module) usePublished(file *modfile.File, nested module.Version) error {
	for _, r := range file.Require {
		if r.Mod.Path == nested.Path && (r.Mod.Version == "v0.0.0" || module.IsZeroPseudoVersion(r.Mod.Version)) {
			return errors.Join(file.DropReplace(nested.Path, nested.Version), file.AddRequire(nested.Path, m.Version))
		}
	}
	return file.DropReplace(nested.Path, nested.Version)
}
