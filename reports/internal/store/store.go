// Package store writes files into a folder that it may share with their owner's own. It replaces
// or removes a file only if it wrote that very content, and no path or link leads it outside.
//
// It is internal to Righting: its exports are no promise.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// partialFile is the name of a file while it is written.
const partialFile = ".righting-partial"

// Store is a folder, with the record of which files in it are ours. It is not safe for concurrent use.
type Store struct {
	dir  string
	root *os.Root
	// sums holds the checksums of what was written to each path. A write is recorded before it is
	// made, so after a crash the file has one of them.
	sums map[string][]string
}

// Open creates dir if need be, and reads its record. It changes nothing in it.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{dir: dir, root: root, sums: map[string][]string{}}
	return s, s.readRecord()
}

// FS reads the folder.
func (s *Store) FS() fs.FS { return s.root.FS() }

// Exists reports whether anything has the given name.
func (s *Store) Exists(name string) bool {
	_, err := s.root.Lstat(name)
	return err == nil
}

// CheckFile fails if something that is not ours has the given name.
func (s *Store) CheckFile(name string) error {
	if s.Exists(name) && !s.owns(name) {
		return s.conflictError(name, "Righting did not write it, or it has changed since")
	}
	return nil
}

// CheckDir fails if something other than a folder has the given name.
func (s *Store) CheckDir(name string) error {
	if info, err := s.root.Lstat(name); err == nil && !info.IsDir() {
		return s.conflictError(name, "Righting needs a folder of that name")
	}
	return nil
}

func (s *Store) conflictError(name, why string) error {
	return fmt.Errorf("%s is in the way: %s; move it, or choose another folder with --out", filepath.Join(s.dir, name), why)
}

// Write creates a file or replaces one of ours. A reader sees the old content or the new, never a part.
func (s *Store) Write(name string, content []byte) error {
	if err := s.CheckFile(name); err != nil {
		return err
	}
	err := s.record(name, checksum(content))
	if err == nil {
		err = s.replace(name, content)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", filepath.Join(s.dir, name), err)
	}
	return nil
}

func (s *Store) replace(name string, content []byte) error {
	if err := s.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	// The name is fixed, so that what a killed run left is not left for ever.
	temporary := path.Join(path.Dir(name), partialFile)
	_ = s.root.Remove(temporary)
	err := s.root.WriteFile(temporary, content, 0o644)
	if err == nil {
		err = s.root.Rename(temporary, name)
	}
	if err != nil {
		_ = s.root.Remove(temporary)
	}
	return err
}

// Claim makes ours the file with the given name, or the files under it, as they now are.
func (s *Store) Claim(name string) error {
	if !s.Exists(name) {
		return nil
	}
	return fs.WalkDir(s.FS(), name, func(name string, _ fs.DirEntry, err error) error {
		if sum := s.sumOf(name); err == nil && sum != "" && !strings.ContainsAny(name, "\r\n") {
			return s.record(name, sum)
		}
		return err
	})
}

// Clear removes our files, but for those that keep accepts, and the folders that this empties.
func (s *Store) Clear(keep func(name string) bool) error {
	for name := range s.sums {
		if keep(name) {
			continue
		}
		if s.owns(name) {
			if err := s.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("clearing the earlier results in %s: %w", s.dir, err)
			}
			s.prune(path.Dir(name))
		}
		delete(s.sums, name)
	}
	return s.rewriteRecord()
}

// prune removes dir and its parents while they are empty.
func (s *Store) prune(dir string) {
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := s.root.Lstat(dir); err != nil || !info.IsDir() || s.root.Remove(dir) != nil {
			return
		}
	}
}

// Touched reports whether a folder holds a file that is not ours, or no longer as we wrote it.
func (s *Store) Touched(dir string) bool {
	touched := false
	_ = fs.WalkDir(s.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		touched = touched || (err == nil && !entry.IsDir() && entry.Name() != partialFile && !s.owns(name))
		return nil
	})
	return touched
}

// Used reports whether anything of ours is on record.
func (s *Store) Used() bool { return len(s.sums) > 0 }

func (s *Store) owns(name string) bool {
	return len(s.sums[name]) > 0 && slices.Contains(s.sums[name], s.sumOf(name))
}
