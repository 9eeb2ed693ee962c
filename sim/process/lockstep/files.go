package lockstep

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// These bound the files of a life that is recorded, or has a checkpoint.
const mostFiles, mostFileBytes = 1000, 1 << 20

// file is a folder, a link with its target, or a plain file with its content.
type file struct {
	path    string
	mode    fs.FileMode
	content string
}

// files are all that lie beneath a root, each after its folder.
type files []file

func readFiles(root string) (all files, err error) {
	root, size := filepath.Clean(root), int64(0)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		f := file{path: path[len(root):], mode: entry.Type()}
		if f.mode == fs.ModeSymlink {
			f.content, err = os.Readlink(path)
			all = append(all, f)
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		switch f.mode = info.Mode(); {
		case len(all) >= mostFiles || !f.mode.IsDir() && size+info.Size() > mostFileBytes:
			return errors.New("there is too much to keep")
		case f.mode.IsRegular():
			content, err = os.ReadFile(path)
		case !f.mode.IsDir():
			return fmt.Errorf("%s cannot be copied", f.path)
		}
		f.content, size = string(content), size+int64(len(content))
		all = append(all, f)
		return err
	})
	return all, err
}

func (all files) String() string {
	var text strings.Builder
	for _, f := range all {
		fmt.Fprintf(&text, "%s\x00%o %d %s", f.path, f.mode, len(f.content), f.content)
	}
	return text.String()
}

// change makes a root that has these files into one that has others.
func (all files) change(root string, to files) (err error) {
	for _, f := range slices.Backward(all) {
		if !slices.ContainsFunc(to, func(kept file) bool { return kept == f || kept.path == f.path && kept.mode.IsDir() && f.mode.IsDir() }) {
			err = errors.Join(err, os.Remove(root+f.path))
		}
	}
	for _, f := range to {
		switch path := root + f.path; {
		case slices.Contains(all, f):
		case f.mode == fs.ModeSymlink:
			err = errors.Join(err, os.Symlink(f.content, path))
		case f.mode.IsDir():
			err = errors.Join(err, os.MkdirAll(path, f.mode), os.Chmod(path, f.mode))
		default:
			err = errors.Join(err, os.WriteFile(path, []byte(f.content), f.mode), os.Chmod(path, f.mode))
		}
	}
	return err
}
