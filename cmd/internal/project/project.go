// Package project finds in an operator's source what it takes to run it: its manifests, its main packages and its samples.
// It knows only what projects have in common.
//
// It is internal to Righting: its exports are no promise.
package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/gomodule"
	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/ref"
)

// Hints are what the user says in place of a guess. Their paths are from the current folder, or else in the project.
type Hints struct{ Mains, Installs, Values, Samples []string }

// Project is an operator, as far as it could be made out. Its paths are absolute.
type Project struct {
	Dir string
	// Module is set for a published one.
	Module   *gomodule.Module
	Installs []Install
	// Objects are those of all the Installs.
	Objects     []ref.Manifest
	Controllers []Controller
	// Samples has a list for each kind, with the likeliest first.
	Samples [][]Sample
	// Notes say what was passed over.
	Notes []string

	// files are all that are not hidden or vendored, by their paths in Dir.
	files []string
	// smallFiles keeps the parts, once they have been read.
	smallFiles []Sample
	// others are the modules that hints name.
	others []gomodule.Module
}

// Open takes a folder or MODULE@VERSION.
func Open(ctx context.Context, target string) (*Project, error) {
	p := &Project{}
	var err error
	if _, absent := os.Stat(target); absent != nil && gomodule.Names(target) {
		module, within, err := gomodule.Find(ctx, target)
		if err != nil {
			return nil, err
		}
		if within != "." {
			return nil, fmt.Errorf("%s is a path in the module %s; give that, and a main package with --main", target, module)
		}
		p.Module, target = &module, module.Dir
	}
	if p.Dir, err = filepath.Abs(target); err != nil {
		return nil, err
	}
	if _, err := os.Stat(p.Dir); err != nil {
		return nil, fmt.Errorf("%w; give the operator's folder, or MODULE@VERSION", source.Unreadable(target, err))
	}
	err = fs.WalkDir(os.DirFS(p.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil && name == ".":
			return source.Unreadable(target, err)
		case err != nil:
		case entry.IsDir() && name != "." && (strings.HasPrefix(base, ".") || slices.Contains([]string{"vendor", "node_modules", "righting-out"}, base)):
			return fs.SkipDir
		case !entry.IsDir():
			p.files = append(p.files, name)
		}
		return nil
	})
	return p, err
}

// Inspect finds the rest. With no need for Controllers, it looks for none.
func (p *Project) Inspect(hints Hints, needsControllers bool) error {
	var problems []error
	for _, paths := range []*[]string{&hints.Installs, &hints.Values, &hints.Samples} {
		*paths = slices.Clone(*paths)
		for i, given := range *paths {
			var err error
			(*paths)[i], err = p.resolve(given)
			problems = append(problems, err)
		}
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	if err := p.findInstalls(hints); err != nil {
		return err
	}
	if needsControllers {
		if err := p.findControllers(hints.Mains); err != nil {
			return err
		}
	}
	return p.findSamples(hints.Samples)
}

func (p *Project) resolve(given string) (string, error) {
	_, err := os.Stat(given)
	if err == nil {
		return filepath.Abs(given)
	}
	if _, absent := os.Stat(p.abs(given)); absent == nil && !filepath.IsAbs(given) {
		return p.abs(given), nil
	}
	if gomodule.Names(given) {
		module, within, err := gomodule.Find(context.Background(), given)
		p.others = append(p.others, module)
		return filepath.Join(module.Dir, within), err
	}
	return "", source.Unreadable(given, err)
}

func (p *Project) abs(name string) string { return filepath.Join(p.Dir, name) }

// text returns a file of the project, or nothing for one that cannot be read or is too large to be what is looked for.
func (p *Project) text(name string) string {
	data, _ := source.Read(nil, p.abs(name))
	return string(data)
}

// Show spells a path for the user.
func (p *Project) Show(file string) string {
	if within, err := filepath.Rel(p.Dir, file); err == nil && filepath.IsLocal(within) {
		return within
	}
	here, _ := os.Getwd() // without it, the path stays whole
	return p.Spell(file, here)
}

// Spell spells a path for a file in a folder, so that it holds on another machine.
func (p *Project) Spell(file, from string) string {
	modules := p.others
	if p.Module != nil {
		modules = append(slices.Clip(modules), *p.Module)
	}
	for _, module := range modules {
		if within, err := filepath.Rel(module.Dir, file); err == nil && filepath.IsLocal(within) {
			return path.Join(module.String(), filepath.ToSlash(within))
		}
	}
	if relative, err := filepath.Rel(from, file); err == nil {
		return filepath.ToSlash(relative)
	}
	return file
}

// sidelines are the folders in which a project keeps what it does not ship.
var sidelines = strings.Fields("test tests testdata testing e2e hack tools scripts example examples sample samples doc docs dev benchmark third_party")

func isSideline(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool { return slices.Contains(sidelines, folder) })
}

func isYAML(name string) bool { return path.Ext(name) == ".yaml" || path.Ext(name) == ".yml" }
