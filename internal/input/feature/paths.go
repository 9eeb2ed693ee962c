package feature

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A scenario that has left its feature file, as a reproduction has, says with these tags where its paths start.
const (
	// pathsTag names a folder, from the top of the project.
	pathsTag = "@paths:"
	// bundledPathsTag names a folder among the embedded features.
	bundledPathsTag = "@bundled-paths:"
	// secretsTag names the feature file that spells out the scenario's secrets, as a step would name it.
	secretsTag = "@secrets:"
)

// Dir is the folder in which a project keeps its features, and for which embedded ones stand in.
const Dir = "features"

// Locate finds a path that a step gives. The file system that it returns is bundled, or nil for the disk. It fails only
// for a scenario whose tags say where to look; for any other, reading the path says what is wrong.
func (s Scenario) Locate(bundled fs.FS, name string) (fs.FS, string, error) {
	if s.Bundled {
		return bundled, path.Join(path.Dir(s.File), name), nil
	}
	if filepath.IsAbs(name) {
		return nil, name, nil
	}
	home := filepath.Dir(s.File)
	starts, err := s.starts()
	if err != nil {
		return nil, "", err
	}
	for _, start := range append(starts, home) {
		if found, ok := under(start, name); ok {
			return nil, found, nil
		}
	}
	if bundled != nil {
		for _, dir := range s.pathTags(bundledPathsTag) {
			if _, err := fs.Stat(bundled, path.Join(dir, name)); err == nil {
				return bundled, path.Join(dir, name), nil
			}
		}
	}
	if len(starts) > 0 {
		return nil, "", fmt.Errorf("this scenario reads %q from its project, and there is no %s; run it in a checkout of that project or, "+
			"if the file has moved, correct the path or the tag %s%s", name, filepath.Join(starts[0], name), pathsTag, s.TagValues(pathsTag)[0])
	}
	return nil, filepath.Join(home, name), nil
}

// under finds a path from a folder. If that is a link, ".." is beside the link or else beside its target.
func under(dir, name string) (string, bool) {
	if found := filepath.Join(dir, name); exists(found) {
		return found, true
	}
	target, err := filepath.EvalSymlinks(dir)
	found := filepath.Join(target, name)
	return found, err == nil && exists(found)
}

// starts lists the folders that the scenario's tags may mean, the likeliest first.
func (s Scenario) starts() ([]string, error) {
	folders := s.pathTags(pathsTag)
	if len(folders) == 0 {
		return nil, nil
	}
	here, home, err := s.whereabouts()
	if err != nil {
		return nil, err
	}
	// The checkout that it is run in wins over one that it merely lies in, but not over a project nested in that checkout.
	working, own := append(projectsOf(here), here), projectsOf(home)
	nested := slices.DeleteFunc(slices.Clone(own), func(project string) bool { return !holds(working[0], project) })
	if len(own) == 0 {
		own = upFrom(home)
	}
	var starts []string
	for _, folder := range folders {
		if filepath.IsAbs(folder) {
			starts = append(starts, folder)
			continue
		}
		for _, top := range slices.Concat(nested, working, own) {
			start := filepath.Join(top, folder)
			if holds(here, start) {
				start = relative(here, start)
			}
			starts = append(starts, start)
		}
	}
	return starts, nil
}

// Anchored returns the scenario with the tags that let it find its files from any other feature file, in any checkout.
func (s Scenario) Anchored(bundled fs.FS) (Scenario, error) {
	s.Tags = slices.Clone(s.Tags)
	if s.Bundled {
		s.addPathTag(pathsTag, path.Join(Dir, path.Dir(s.File)))
		s.addPathTag(bundledPathsTag, path.Dir(s.File))
		return s, nil
	}
	here, home, err := s.whereabouts()
	if err != nil {
		return s, err
	}
	projects := projectsOf(home)
	top := append(projects, here)[0]
	if shared := slices.IndexFunc(projects, func(project string) bool { return holds(project, here) }); shared >= 0 {
		top = projects[shared]
	}
	folder := relative(top, home)
	s.addPathTag(pathsTag, folder)
	if !holds(top, here) || !holds(top, home) {
		s.addPathTag(pathsTag, home) // it was run from outside its project, and so may be again
	}
	if name, ok := strings.CutPrefix(path.Join(folder, filepath.Base(s.File)), Dir+"/"); ok && bundled != nil {
		embedded, embeddedErr := fs.ReadFile(bundled, name)
		if own, err := os.ReadFile(s.File); err == nil && embeddedErr == nil && slices.Equal(own, embedded) {
			s.addPathTag(bundledPathsTag, path.Dir(name))
		}
	}
	return s, nil
}

// SecretsFile is the feature file to which the scenario leaves its secrets, if there is one.
func (s Scenario) SecretsFile() (name string, ok bool) {
	if names := s.pathTags(secretsTag); len(names) > 0 {
		return names[0], true
	}
	return "", false
}

// WithSecretsFile returns the scenario with the tag that SecretsFile reads.
func (s Scenario) WithSecretsFile(name string) Scenario {
	s.Tags = slices.Clone(s.Tags)
	s.addPathTag(secretsTag, name)
	return s
}

// addPathTag escapes the path as in a URL, since a tag can hold no space, "@" or "#".
func (s *Scenario) addPathTag(prefix, name string) {
	tag := prefix + strings.NewReplacer("%2F", "/", "@", "%40").Replace(url.PathEscape(name))
	if !s.HasTag(tag) {
		s.Tags = append(s.Tags, tag)
	}
}

func (s Scenario) pathTags(prefix string) []string {
	folders := s.TagValues(prefix)
	for i, folder := range folders {
		if plain, err := url.PathUnescape(folder); err == nil {
			folders[i] = plain
		}
	}
	return folders
}

// whereabouts gives the working folder and that of the feature file, both absolute.
func (s Scenario) whereabouts() (here, home string, err error) {
	if here, err = os.Getwd(); err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil {
		return "", "", fmt.Errorf("finding the working folder: %w", err)
	}
	if home = filepath.Dir(s.File); !filepath.IsAbs(home) {
		home = filepath.Join(here, home)
	}
	return here, home, nil
}

// projectsOf lists the tops of the projects that a folder is in, the innermost first.
func projectsOf(dir string) []string {
	return slices.DeleteFunc(upFrom(dir), func(top string) bool {
		return !slices.ContainsFunc([]string{"go.mod", "righting.yaml", ".git"}, func(mark string) bool { return exists(filepath.Join(top, mark)) })
	})
}

func upFrom(dir string) []string {
	if parent := filepath.Dir(dir); parent != dir {
		return append([]string{dir}, upFrom(parent)...)
	}
	return []string{dir}
}

func relative(from, to string) string {
	rel, _ := filepath.Rel(from, to) // both are absolute
	return rel
}

func holds(outer, inner string) bool { return filepath.IsLocal(relative(outer, inner)) }

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
