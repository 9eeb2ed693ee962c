package project

import (
	"cmp"
	"fmt"
	"go/build"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/righting-harness/righting/sim/shipped"
)

// Controller is a workload, and the main package that it runs.
type Controller struct {
	Name string
	// Main is a folder of the project, such as ./cmd.
	Main     string
	Workload shipped.Operator
}

// program is a main package.
type program struct {
	dir string
	// names are those that the project's build gives its binary.
	names []string
	// source is its Go text, with that of the folders beneath it.
	source string
}

func (p *Project) findControllers(given []string) error {
	programs, err := p.programs(given)
	if err != nil {
		return err
	}
	type match struct {
		Controller
		evidence int
	}
	var matches []match
	for _, o := range shipped.Operators(p.Objects) {
		if o.ServesAggregatedAPI(p.Objects) && len(shipped.Operators(p.Objects)) > 1 {
			p.Notes = append(p.Notes, fmt.Sprintf("%s %q is not started, since it serves an aggregated API", o.GetKind(), o.GetName()))
			continue
		}
		best := slices.MaxFunc(programs, func(a, b program) int {
			return cmp.Or(a.evidence(o)+a.merit()-b.evidence(o)-b.merit(), len(b.dir)-len(a.dir))
		})
		matches = append(matches, match{Controller{o.GetName(), strings.TrimSuffix("./"+best.dir, "/."), o}, best.evidence(o)})
	}
	if len(matches) == 0 {
		return fmt.Errorf("each workload in %s serves an aggregated API, and so is no controller; name other manifests with --install", p.Show(p.Installs[0].Path))
	}
	surest := slices.MaxFunc(matches, func(a, b match) int { return a.evidence - b.evidence })
	for _, m := range matches {
		isRival := m.Main == surest.Main && !runsTheSame(m.Workload.Container(), surest.Workload.Container())
		if m.Name != surest.Name && (isRival || m.evidence < enoughEvidence && m.Main != surest.Main) {
			p.Notes = append(p.Notes, fmt.Sprintf("%s %q is not started, since no main package seems to be its own; name that with --main", m.Workload.GetKind(), m.Name))
			continue
		}
		p.Controllers = append(p.Controllers, m.Controller)
	}
	// One that waits for a Secret may be waiting for another to make it.
	slices.SortStableFunc(p.Controllers, func(a, b Controller) int { return requiredSecrets(a.Workload) - requiredSecrets(b.Workload) })
	if len(p.Controllers) == 1 {
		p.Controllers[0].Name = cmp.Or(strings.TrimSuffix(p.Controllers[0].Name, "-controller-manager"), p.Controllers[0].Name)
	}
	return nil
}

func runsTheSame(a, b corev1.Container) bool {
	first, _ := shipped.Invocation(a)
	second, _ := shipped.Invocation(b)
	return a.Image == b.Image && first == second
}

func requiredSecrets(o shipped.Operator) (count int) {
	for _, v := range o.Template.Spec.Volumes {
		if v.Secret != nil && (v.Secret.Optional == nil || !*v.Secret.Optional) {
			count++
		}
	}
	return count
}

// programs lists the main packages that are given, or else those that the project may ship.
func (p *Project) programs(given []string) (programs []program, err error) {
	if _, err := os.Stat(p.abs("go.mod")); err != nil {
		return nil, fmt.Errorf("there is no go.mod in %s; give the folder of the operator's Go module, or for another language write its command in righting.yaml", p.Dir)
	}
	sources := p.goSources()
	dirs := slices.DeleteFunc(slices.Sorted(maps.Keys(sources)), func(dir string) bool { return !p.isMain(dir, sources[dir]) })
	if shipped := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return isSideline(dir + "/") }); len(shipped) > 0 && len(given) == 0 {
		dirs = shipped
	}
	if len(dirs) == 0 {
		return nil, fmt.Errorf("there is no main package in %s; give the folder of the operator's Go module", p.Dir)
	}
	if len(given) > 0 {
		if dirs, err = p.among(dirs, given); err != nil {
			return nil, err
		}
	}
	names := p.binaryNames()
	for _, dir := range dirs {
		text := sources[dir]
		for _, beneath := range slices.Sorted(maps.Keys(sources)) {
			if strings.HasPrefix(beneath, dir+"/") && !slices.Contains(dirs, beneath) {
				text += sources[beneath]
			}
		}
		programs = append(programs, program{dir, names[dir], text})
	}
	return programs, nil
}

// among finds each package that is given, by its folder or its import path.
func (p *Project) among(dirs, given []string) (chosen []string, err error) {
	for _, pkg := range given {
		name, _, _ := strings.Cut(pkg, "@")
		name = path.Clean(strings.TrimSuffix(name, "main.go"))
		if module := moduleLine.FindStringSubmatch(p.text("go.mod")); module != nil && strings.HasPrefix(name+"/", module[1]+"/") {
			name = path.Clean("." + strings.TrimPrefix(name, module[1]))
		}
		if !slices.Contains(dirs, name) {
			return nil, fmt.Errorf("--main %s is no main package of %s; those are: ./%s", pkg, p.Dir, strings.Join(dirs, ", ./"))
		}
		chosen = append(chosen, name)
	}
	return chosen, nil
}

var (
	moduleLine  = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
	packageMain = regexp.MustCompile(`(?m)^package main\b`)
)

// goSources joins the Go files of each folder of the module, tests aside.
func (p *Project) goSources() map[string]string {
	var nested []string
	for _, name := range p.files {
		if path.Base(name) == "go.mod" && name != "go.mod" {
			nested = append(nested, path.Dir(name)+"/")
		}
	}
	parts := map[string][]string{}
	for _, name := range p.files {
		if path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") && !slices.ContainsFunc(nested, func(dir string) bool { return strings.HasPrefix(name, dir) }) {
			parts[path.Dir(name)] = append(parts[path.Dir(name)], p.text(name))
		}
	}
	sources := map[string]string{}
	for dir, texts := range parts {
		sources[dir] = strings.Join(texts, "\n")
	}
	return sources
}

func (p *Project) isMain(dir, source string) bool {
	if !packageMain.MatchString(source) {
		return false
	}
	pkg, err := build.ImportDir(p.abs(dir), 0) // a file may be behind a build tag
	return err == nil && pkg.IsCommand()
}

// goBuild is a line of a Makefile or a Dockerfile that builds a binary.
var goBuild = regexp.MustCompile(`(?m)\bbuild\b.*\s-o[ =](\S+)\s+(?:.*\s)?(\S+)\s*$`)

// binaryNames finds what the project's build calls the binary of each folder.
func (p *Project) binaryNames() map[string][]string {
	names := map[string][]string{}
	for _, name := range p.files {
		if base := path.Base(name); base != "Makefile" && !strings.Contains(base, "Dockerfile") || isSideline(name) {
			continue
		}
		for _, match := range goBuild.FindAllStringSubmatch(strings.ReplaceAll(p.text(name), "\\\n", " "), -1) {
			dir := path.Clean(match[2])
			if path.Ext(dir) == ".go" {
				dir = path.Dir(dir)
			}
			names[dir] = append(names[dir], path.Base(match[1]))
		}
	}
	return names
}

// enoughEvidence is more than a word in common.
const enoughEvidence = 4

// evidence weighs what says that a workload runs this program.
func (m program) evidence(o shipped.Operator) (weight int) {
	c := o.Container()
	command, args := shipped.Invocation(c)
	image, _, _ := strings.Cut(path.Base(c.Image), ":")
	own := append(slices.Clone(m.names), path.Base(m.dir))
	if slices.Contains(own, command) {
		weight += 10
	}
	if slices.Contains(own, image) {
		weight += 4
	}
	theirs := words(command + "-" + image + "-" + c.Name + "-" + o.GetName())
	if mine := words(path.Base(m.dir)); len(mine) > 0 && !slices.ContainsFunc(mine, func(word string) bool { return !slices.Contains(theirs, word) }) {
		weight += 3
	}
	flags := slices.DeleteFunc(slices.Clone(args), func(word string) bool { return !strings.HasPrefix(word, "-") })
	defined := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		return !strings.Contains(m.source, `"`+name+`"`)
	})
	return weight + 5*len(defined)/max(1, len(flags))
}

var word = regexp.MustCompile(`[a-z0-9]*[a-rt-z0-9]`)

// words splits a name, and drops a plural's s.
func words(name string) []string { return word.FindAllString(strings.ToLower(name), -1) }

var (
	controllerFolder = regexp.MustCompile(`^(\.|cmd)$|(operator|controller|manager)$`)
	controllerCode   = regexp.MustCompile(`NewManager\(|leaderelection|[iI]nformer`)
)

// merit weighs what says that a program is a controller at all.
func (m program) merit() (weight int) {
	if controllerFolder.MatchString(m.dir) {
		weight += 3
	}
	if controllerCode.MatchString(m.source) {
		weight += 3
	}
	return weight
}

// SpellMain spells a main package for a righting.yaml in a folder.
func (p *Project) SpellMain(main, from string) string {
	if p.Module != nil {
		return path.Join(p.Module.Path, main) + "@" + p.Module.Version
	}
	folder := p.Spell(p.abs(main), from)
	if folder == "." || strings.HasPrefix(folder+"/", "../") || path.IsAbs(folder) {
		return folder
	}
	return "./" + folder
}
