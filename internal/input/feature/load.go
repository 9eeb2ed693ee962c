package feature

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"

	"github.com/righting-harness/righting/internal/source"
)

// Load returns the scenarios at paths, in order and each once. A path is a file, a folder, or a file and a line
// as PATH:LINE.
func Load(paths []string) ([]Scenario, error) {
	l := &loader{files: map[string]parsed{}, taken: map[place]bool{}}
	for _, path := range paths {
		l.path(path)
	}
	if err := errors.Join(l.errs...); err != nil {
		return nil, err
	}
	return l.scenarios, nil
}

// LoadBundled returns every scenario of the embedded features.
func LoadBundled(fsys fs.FS) ([]Scenario, error) {
	var scenarios []Scenario
	names, errs := find(fsys, ".")
	for _, name := range names {
		file, err := read(fsys, name)
		scenarios, errs = append(scenarios, file.scenarios...), append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	for i := range scenarios {
		scenarios[i].Bundled = true
	}
	return scenarios, nil
}

type place struct {
	file string
	line int
}

type loader struct {
	files     map[string]parsed
	taken     map[place]bool
	scenarios []Scenario
	errs      []error
}

var withLines = regexp.MustCompile(`^(.+?)((?::\d+)+)$`)

func (l *loader) path(path string) {
	info, err := os.Stat(path)
	if match := withLines.FindStringSubmatch(path); err != nil && match != nil {
		for _, number := range strings.Split(match[2], ":")[1:] {
			line, _ := strconv.Atoi(number) // too large a number gives the largest, which no file reaches
			l.take(match[1], func(file parsed) []Scenario { return l.atLine(match[1], file, line) })
		}
		return
	}
	all := func(file parsed) []Scenario { return file.scenarios }
	if err != nil || !info.IsDir() {
		l.take(path, all)
		return
	}
	names, errs := find(os.DirFS(path), path)
	l.errs = append(l.errs, errs...)
	if len(names) == 0 {
		l.complain(path, 0, "this folder holds no .feature file; add one, or check the path")
	}
	for _, name := range names {
		l.take(filepath.Join(path, name), all)
	}
}

// take adds the scenarios that choose picks from a file. However often it is named, a file is read and reported once.
func (l *loader) take(name string, choose func(parsed) []Scenario) {
	key := RealPath(name)
	file, seen := l.files[key]
	if !seen {
		var err error
		file, err = read(nil, name)
		l.files[key], l.errs = file, append(l.errs, err)
	}
	if file.root == nil {
		return
	}
	for _, s := range choose(file) {
		if at := (place{key, s.Line}); !l.taken[at] {
			l.taken[at] = true
			l.scenarios = append(l.scenarios, s)
		}
	}
}

// atLine returns the scenarios of the smallest example row or block that holds the line.
func (l *loader) atLine(name string, file parsed, line int) []Scenario {
	within := func(first, last int) []Scenario {
		return slices.DeleteFunc(slices.Clone(file.scenarios), func(s Scenario) bool { return s.Line < first || s.Line > last })
	}
	if exact := within(line, line); len(exact) > 0 {
		return exact
	}
	b := file.root
	for {
		at := slices.IndexFunc(b.children, func(child *block) bool { return child.first <= line && line <= child.last })
		if at < 0 {
			break
		}
		b = b.children[at]
	}
	switch b.title.Type {
	case gherkin.TokenTypeBackgroundLine:
		b = b.parent
	case gherkin.TokenTypeFeatureLine, gherkin.TokenTypeRuleLine:
		if line < b.first || line >= b.children[0].first {
			nearest := slices.MinFunc(file.scenarios, func(x, y Scenario) int {
				return max(x.Line-line, line-x.Line) - max(y.Line-line, line-y.Line)
			})
			l.complain(name, line, "no scenario holds line %d; the nearest is at line %d", line, nearest.Line)
			return nil
		}
	}
	return within(b.first, b.last)
}

func (l *loader) complain(name string, line int, format string, args ...any) {
	problems := source.Problems{File: name}
	problems.Add(line, format, args...)
	l.errs = append(l.errs, problems.Err())
}

func read(fsys fs.FS, name string) (parsed, error) {
	data, err := source.Read(fsys, name)
	if err != nil {
		return parsed{}, source.Unreadable(name, err)
	}
	return parse(name, data)
}

// RealPath is the same for every way to spell a path. A link to a file stays, as its steps' paths start where it is.
func RealPath(name string) string {
	dir, file := name, ""
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		dir, file = filepath.Dir(name), filepath.Base(name)
	}
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	return filepath.Join(dir, file)
}
