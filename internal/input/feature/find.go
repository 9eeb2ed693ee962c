package feature

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/source"
)

// NoneIn says whether a folder is absent, or can be read and holds no feature file.
func NoneIn(dir string) bool {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return true
	}
	names, errs := find(os.DirFS(dir), dir)
	return len(names) == 0 && len(errs) == 0
}

// find lists the feature files of a folder, and of the folders that it links to. It passes over hidden files, such as
// editors and macOS leave behind, and over the reproductions in results folders, unless there is nothing else.
func find(folder fs.FS, shownAs string) (names []string, errs []error) {
	f := &finder{folder: folder, shownAs: shownAs}
	names = f.walk(".")
	// Links come last, so that a folder that is reached both ways goes by its own name.
	for i := 0; i < len(f.links); i++ {
		if !f.leadsUp(f.links[i]) {
			names = append(names, f.walk(f.links[i])...)
		}
	}
	if len(names) == 0 {
		for _, dir := range f.reproductions {
			names = append(names, f.walk(dir)...)
		}
	}
	return names, f.errs
}

type finder struct {
	folder  fs.FS
	shownAs string
	// seen are the folders that were read, so that a cycle of links ends.
	seen []fs.FileInfo
	// links and reproductions are the folders that were put off.
	links, reproductions []string
	errs                 []error
}

func (f *finder) walk(dir string) (names []string) {
	if info, err := fs.Stat(f.folder, dir); err == nil {
		if slices.ContainsFunc(f.seen, func(seen fs.FileInfo) bool { return os.SameFile(seen, info) }) {
			return nil
		}
		f.seen = append(f.seen, info)
	}
	entries, err := fs.ReadDir(f.folder, dir)
	if err != nil {
		f.errs = append(f.errs, source.Unreadable(filepath.Join(f.shownAs, dir), err))
	}
	isResults := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == "righting-files.txt" })
	for _, entry := range entries {
		switch base, name := entry.Name(), path.Join(dir, entry.Name()); {
		case base[0] == '.' || base == "righting-out":
		case isResults && base == "repro":
			f.reproductions = append(f.reproductions, name)
		case entry.IsDir():
			names = append(names, f.walk(name)...)
		case entry.Type() == fs.ModeSymlink && f.isDir(name):
			f.links = append(f.links, name)
		case strings.EqualFold(path.Ext(name), ".feature"):
			names = append(names, name)
		}
	}
	return names
}

// leadsUp says whether a link is to a folder that holds the whole search: a cycle, by way of what was not asked for.
func (f *finder) leadsUp(link string) bool {
	return holds(RealPath(filepath.Join(f.shownAs, link)), RealPath(f.shownAs))
}

func (f *finder) isDir(name string) bool {
	info, err := fs.Stat(f.folder, name)
	return err == nil && info.IsDir()
}
