package project

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/shipped"
)

// Install is a path for the step "is installed", and the values for it if it is a chart.
type Install struct {
	Path   string
	Values []string
}

func (p *Project) findInstalls(hints Hints) error {
	for _, given := range hints.Installs {
		install, objects, err := load(given, hints.Values)
		if err != nil {
			return err
		}
		p.add(install, objects)
	}
	// Hints that hold no operator, such as another project's CRDs, go beside the guess.
	if len(shipped.Operators(p.Objects)) == 0 {
		if err := p.guessInstall(hints.Values); err != nil {
			return err
		}
	}
	if len(hints.Values) > 0 && !slices.ContainsFunc(p.Installs, func(i Install) bool { return len(i.Values) > 0 }) {
		return errors.New("--values is for a Helm chart, and none is installed; name its folder with --install")
	}
	if !slices.ContainsFunc(p.Objects, func(o ref.Manifest) bool { return shipped.IsCRD(o) && strings.HasPrefix(o.File, p.Dir) }) {
		p.guessCRDs()
	}
	return nil
}

func load(file string, values []string) (Install, []ref.Manifest, error) {
	if _, err := os.Stat(filepath.Join(file, manifest.ChartFile)); err != nil {
		values = nil
	}
	objects, _, err := manifest.LoadShipped(nil, file, values)
	shipped.Place(objects)
	return Install{file, values}, objects, err
}

func (p *Project) add(install Install, objects []ref.Manifest) {
	p.Installs, p.Objects = append(p.Installs, install), append(p.Objects, objects...)
	for _, object := range objects {
		if shipped.IsRemote(object) {
			p.Notes = append(p.Notes, object.GetName()+" is not fetched; if the operator needs it, give a copy with --install")
		}
	}
}

// guessInstall takes the likeliest that holds an operator.
func (p *Project) guessInstall(values []string) error {
	var broken []error
	for _, candidate := range p.installCandidates(len(values) > 0) {
		install, objects, err := load(p.abs(candidate), values)
		if err == nil && shipped.AwaitsNamespace(objects) {
			err = fmt.Errorf("%s: a ClusterRoleBinding names no namespace for its account; give an overlay that sets one with --install", install.Path)
		}
		if err == nil && len(shipped.Operators(slices.Concat(p.Objects, objects))) > 0 {
			for _, problem := range broken {
				first, _, _ := strings.Cut(problem.Error(), "\n")
				p.Notes = append(p.Notes, "passed over "+strings.ReplaceAll(first, p.Dir+"/", ""))
			}
			p.add(install, objects)
			p.guessRoles(install)
			return nil
		}
		if err != nil && len(broken) < 2 {
			broken = append(broken, err)
		}
	}
	return errors.Join(append(broken, fmt.Errorf("no manifests in %s have a workload whose service account they give a role; "+
		"name the operator's files, kustomization or Helm chart with --install", p.Dir))...)
}

var (
	workloadKind = regexp.MustCompile(`(?m)^kind: *"?(Deployment|StatefulSet|DaemonSet)\b`)
	bindingKind  = regexp.MustCompile(`(?m)^kind: *"?(Cluster)?RoleBinding\b`)
	roleKind     = regexp.MustCompile(`(?m)^kind: *"?(Cluster)?Role\b`)
	crdKind      = regexp.MustCompile(`(?m)^kind: *"?CustomResourceDefinition\b`)
	// wholeName is that of a file which installs everything, in the usual way.
	wholeName = regexp.MustCompile(`^(install|bundle|all|all-in-one|operator|deploy|release)\.ya?ml$`)
)

// installCandidates lists the paths that may hold an operator, the likeliest first.
func (p *Project) installCandidates(wantsChart bool) []string {
	type candidate struct {
		path string
		rank int
	}
	var found []candidate
	charts := p.charts()
	for _, name := range p.files {
		c, dir, base := candidate{path: path.Dir(name)}, path.Dir(name), path.Base(name)
		switch inChart := slices.ContainsFunc(charts, func(chart string) bool { return strings.HasPrefix(name, chart+"/") }); {
		case base == manifest.ChartFile && wantsChart:
		case base == manifest.ChartFile:
			c.rank = 3
		case inChart || !isYAML(name):
			continue
		case strings.HasPrefix(base, "kustomization.") && path.Base(dir) == "default":
			c.rank = 1
		case strings.HasPrefix(base, "kustomization."):
			c.rank = 5
		default:
			switch text := p.text(name); {
			case !workloadKind.MatchString(text):
				continue
			case !bindingKind.MatchString(text): // its roles may be beside it
				c.rank = 6
			case wholeName.MatchString(base):
				c = candidate{name, 2}
			case strings.Contains(p.text(path.Join(dir, "kustomization.yaml")), base): // it is one part of that
				c = candidate{name, 6}
				found = append(found, candidate{dir, 4 + sidelineRank(name)})
			default:
				c = candidate{name, 4}
			}
		}
		c.rank += sidelineRank(name)
		found = append(found, c)
	}
	// Of several alike, a name that adds a word is a variant, and of several releases the last is the latest.
	slices.SortStableFunc(found, func(a, b candidate) int {
		return cmp.Or(a.rank-b.rank, strings.Count(a.path, "/")-strings.Count(b.path, "/"), len(digits.ReplaceAllString(a.path, ""))-len(digits.ReplaceAllString(b.path, "")),
			slices.Compare(numbersIn(b.path), numbersIn(a.path)))
	})
	var paths []string
	for _, c := range found {
		if !slices.Contains(paths, c.path) {
			paths = append(paths, c.path)
		}
	}
	const most = 40
	return paths[:min(most, len(paths))]
}

func sidelineRank(name string) int {
	if isSideline(name) {
		return 10
	}
	return 0
}

var digits = regexp.MustCompile(`\d+`)

// numbersIn pads them, so that they sort as text.
func numbersIn(name string) (numbers []string) {
	for _, number := range digits.FindAllString(name, -1) {
		numbers = append(numbers, fmt.Sprintf("%09s", number))
	}
	return numbers
}

func (p *Project) charts() (dirs []string) {
	for _, name := range p.files {
		if path.Base(name) == manifest.ChartFile {
			dirs = append(dirs, path.Dir(name))
		}
	}
	return dirs
}

// guessCRDs adds the folder that holds the most, for a project that ships them apart from its workload.
func (p *Project) guessCRDs() {
	counts := map[string]int{}
	var dirs []string
	for _, name := range p.files {
		if isYAML(name) && !isSideline(name) && strings.Contains(strings.ToLower(name), "crd") && crdKind.MatchString(p.text(name)) {
			if counts[path.Dir(name)]++; counts[path.Dir(name)] == 1 {
				dirs = append(dirs, path.Dir(name))
			}
		}
	}
	slices.SortStableFunc(dirs, func(a, b string) int { return counts[b] - counts[a] })
	for _, dir := range dirs {
		install, objects, err := load(p.abs(dir), nil)
		if err == nil && !slices.ContainsFunc(objects, func(o ref.Manifest) bool { return !shipped.IsCRD(o) }) {
			p.Installs, p.Objects = slices.Insert(p.Installs, 0, install), append(p.Objects, objects...)
			return
		}
	}
}

// guessRoles adds the nearest file of roles for each that an install binds and does not hold.
func (p *Project) guessRoles(install Install) {
	missing := len(shipped.MissingRoles(p.Objects))
	if missing == 0 {
		return
	}
	files := slices.DeleteFunc(slices.Clone(p.files), func(name string) bool {
		return !isYAML(name) || isSideline(name) || !roleKind.MatchString(p.text(name))
	})
	slices.SortStableFunc(files, func(a, b string) int {
		return sharedPrefix(p.abs(b), install.Path) - sharedPrefix(p.abs(a), install.Path)
	})
	for _, name := range files {
		roles, objects, err := load(p.abs(name), nil)
		if err != nil || slices.ContainsFunc(objects, func(o ref.Manifest) bool { return !shipped.IsRole(o) }) {
			continue
		}
		with := slices.Concat(p.Objects, objects)
		if left := len(shipped.MissingRoles(with)); left < missing {
			p.Installs, p.Objects, missing = slices.Insert(p.Installs, 0, roles), with, left
		}
	}
}
