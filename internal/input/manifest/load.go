package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/ref"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/righting-harness/righting/internal/gomodule"
	"github.com/righting-harness/righting/internal/source"
)

// Load returns the objects of a file, of a kustomization, of a Helm chart, or of the YAML and JSON files directly in a
// folder. A nil fsys is the disk. files names every file that was read, sorted, and relative if path is.
func Load(fsys fs.FS, path string) (objects []ref.Manifest, files []string, err error) {
	return reader{fsys: fsys}.remembering(path)
}

// LoadShipped is Load for what an operator ships. It takes files of values for a chart. A remote resource of a
// kustomization is no error, but an object for which shipped.IsRemote holds. The versions of a CRD must not be changed.
func LoadShipped(fsys fs.FS, path string, values []string) (objects []ref.Manifest, files []string, err error) {
	return reader{fsys: fsys, valueFiles: values, isShipped: true}.remembering(path)
}

func (r reader) remembering(path string) (objects []ref.Manifest, files []string, err error) {
	path = filepath.Clean(path)
	key := fmt.Sprintf("%q %q %v", path, r.valueFiles, r.isShipped)
	remembered, _ := paths.Get(key)
	known, ok := remembered.(loaded)
	if !ok || (len(r.valueFiles) > 0 || !gomodule.Holds(path)) && !known.stillHolds(r.fsys) {
		r.loaded = loaded{files: map[string][]byte{}, folders: map[string][]string{}}
		if r.objects, err = r.load(path); err != nil {
			return nil, nil, err
		}
		if len(r.objects) == 0 {
			return nil, nil, noObjects(path, 0)
		}
		known = r.loaded
		paths.Add(key, known)
		noteIfLarge(key, known)
	}
	if r.isShipped {
		return cloneButSchemas(known.objects), slices.Sorted(maps.Keys(known.files)), nil
	}
	return clone(known.objects), slices.Sorted(maps.Keys(known.files)), nil
}

// loaded is the outcome of a Load, with everything that it depended on.
type loaded struct {
	objects []ref.Manifest
	files   map[string][]byte
	folders map[string][]string
}

func (l loaded) stillHolds(fsys fs.FS) bool {
	for name, was := range l.folders {
		if now, err := listFiles(fsys, name); err != nil || !slices.Equal(was, now) {
			return false
		}
	}
	for name, was := range l.files {
		if now, err := source.Read(fsys, name); err != nil || !bytes.Equal(was, now) {
			return false
		}
	}
	return true
}

// reader notes what one Load reads.
type reader struct {
	fsys       fs.FS
	valueFiles []string
	isShipped  bool
	loaded
}

func (r *reader) load(path string) ([]ref.Manifest, error) {
	info, err := r.stat(path)
	switch {
	case err != nil:
		return nil, source.Unreadable(path, err)
	case r.isChart(path):
		return r.helm(path)
	case len(r.valueFiles) > 0:
		problems := source.Problems{File: path}
		problems.Add(0, "it is given values, and is no Helm chart; name the folder that holds %s, or leave the values out", ChartFile)
		return nil, problems.Err()
	case !info.IsDir() && isKustomization(path):
		return r.kustomize(path)
	case !info.IsDir():
		return r.file(path)
	}
	names, err := listFiles(r.fsys, path)
	if err != nil {
		return nil, source.Unreadable(path, err)
	}
	r.folders[path] = names
	if at := slices.IndexFunc(names, isKustomization); at >= 0 {
		return r.kustomize(filepath.Join(path, names[at]))
	}
	var all []ref.Manifest
	var errs []error
	for _, name := range names {
		if slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) {
			objects, err := r.file(filepath.Join(path, name))
			all, errs = append(all, objects...), append(errs, err)
		}
	}
	return all, errors.Join(errs...)
}

func (r *reader) isChart(dir string) bool {
	_, err := r.stat(filepath.Join(dir, ChartFile))
	return err == nil
}

func (r *reader) file(name string) ([]ref.Manifest, error) {
	data, err := r.read(name)
	if err != nil {
		return nil, source.Unreadable(name, err)
	}
	problems := &source.Problems{File: name}
	text, ok := source.Decode(data, 1, problems)
	if !ok {
		return nil, problems.Err()
	}
	// kubectl ends a file's last line, which shows in a block of text there.
	return parse(name, 1, []byte(strings.TrimSuffix(text, "\n")+"\n"))
}

func (r *reader) read(name string) ([]byte, error) {
	data, err := source.Read(r.fsys, name)
	if err == nil {
		r.files[name] = data
	}
	return data, err
}

func (r *reader) stat(name string) (fs.FileInfo, error) {
	if r.fsys == nil {
		return os.Stat(name)
	}
	return fs.Stat(r.fsys, name)
}

// listFiles names the files of a folder that are not hidden.
func listFiles(fsys fs.FS, folder string) ([]string, error) {
	if fsys == nil {
		fsys, folder = os.DirFS(folder), "."
	}
	entries, err := fs.ReadDir(fsys, folder)
	var names []string
	for _, entry := range entries {
		isDir := entry.IsDir()
		if entry.Type() == fs.ModeSymlink {
			target, err := fs.Stat(fsys, filepath.Join(folder, entry.Name()))
			isDir = err == nil && target.IsDir()
		}
		if !isDir && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(name))
}
