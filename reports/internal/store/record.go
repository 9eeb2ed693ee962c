package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The record has a line for each write: a checksum, two spaces and a path. It is not hidden,
// because CI systems leave hidden files out of their artifacts.
const (
	recordFile   = "righting-files.txt"
	recordHeader = "# Righting wrote these files. Its next run here removes those that have not changed.\n"
)

func (s *Store) readRecord() error {
	content, err := s.root.ReadFile(recordFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	lines, ours := strings.CutPrefix(string(content), recordHeader)
	if !ours {
		return s.conflictError(recordFile, "Righting did not write it")
	}
	for line := range strings.SplitSeq(lines, "\n") {
		// A crash may have cut the last line short.
		if sum, name, _ := strings.Cut(line, "  "); len(sum) == 2*sha256.Size && fs.ValidPath(name) {
			s.sums[name] = append(s.sums[name], sum)
		}
	}
	return nil
}

func (s *Store) rewriteRecord() error {
	content := []byte(recordHeader)
	for _, name := range slices.Sorted(maps.Keys(s.sums)) {
		for _, sum := range s.sums[name] {
			content = fmt.Appendf(content, "%s  %s\n", sum, name)
		}
	}
	if err := s.replace(recordFile, content); err != nil {
		return fmt.Errorf("writing %s: %w", filepath.Join(s.dir, recordFile), err)
	}
	return nil
}

// record appends, so that the cost of a write does not grow with the number of files.
func (s *Store) record(name, sum string) error {
	if slices.Contains(s.sums[name], sum) {
		return nil
	}
	s.sums[name] = append(s.sums[name], sum)
	file, err := s.root.OpenFile(recordFile, os.O_WRONLY|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return s.rewriteRecord()
	} else if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%s  %s\n", sum, name)
	return errors.Join(err, file.Close())
}

func checksum(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// sumOf is the checksum of a regular file, and empty for anything else.
func (s *Store) sumOf(name string) string {
	if info, err := s.root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := s.root.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
