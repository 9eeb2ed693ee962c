package project

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/view"
)

// Sample is a file or a folder that a user of the operator might apply.
type Sample struct {
	Path    string
	Objects []ref.Manifest
	// Needs are the other files that define what it refers to.
	Needs []Sample
}

// Subjects are its objects of kinds that Kubernetes does not have or, if there are none, all of them.
func (s Sample) Subjects() []ref.Manifest {
	custom := slices.DeleteFunc(slices.Clone(s.Objects), IsBuiltin)
	if len(custom) == 0 {
		return s.Objects
	}
	return custom
}

// IsBuiltin says whether an object is of one of Kubernetes' own kinds.
func IsBuiltin(object ref.Manifest) bool {
	_, builtin := view.BuiltinKinds().Find(object.GroupVersionKind())
	return builtin
}

const (
	// samplesOfAKind is how many are worth trying, and smallFolder the most files that may be parts of one sample.
	samplesOfAKind, smallFolder = 5, 6
	largeSample                 = 64 << 10
)

func (p *Project) findSamples(given []string) error {
	for _, file := range given {
		objects, _, err := manifest.Load(nil, file)
		if err != nil {
			return err
		}
		p.Samples = append(p.Samples, []Sample{p.sample(file, objects)})
	}
	if len(given) == 0 {
		p.guessSamples(view.DefinedKinds(p.Objects))
	}
	return nil
}

func (p *Project) sample(file string, objects []ref.Manifest) Sample {
	s := Sample{Path: file, Objects: objects}
	s.Needs = p.needsOf(s, p.Objects)
	return s
}

type sampleFile struct {
	name, kind string
	rank, size int
}

func (p *Project) guessSamples(kinds backend.Kinds) {
	files := p.sampleFiles(kinds)
	slices.SortStableFunc(files, func(a, b sampleFile) int { return cmp.Or(a.rank-b.rank, a.size-b.size) })
	byKind, counts := map[string][]Sample{}, map[string]int{}
	for _, f := range files {
		// Tests have samples that are meant to fail, so those are for a project that has no other.
		if counts[f.kind]++; len(byKind[f.kind]) >= samplesOfAKind || f.rank >= rankOfTests && files[0].rank < rankOfTests {
			continue
		}
		for _, name := range p.withCompanions(f.name, files) {
			objects, _, err := manifest.Load(nil, p.abs(name))
			if err == nil && slices.ContainsFunc(objects, func(o ref.Manifest) bool {
				_, defined := kinds.Find(o.GroupVersionKind())
				return defined && o.GetName() != ""
			}) {
				byKind[f.kind] = append(byKind[f.kind], p.sample(p.abs(name), objects))
			}
		}
	}
	// The kind with the most samples is the one that the project is about.
	for _, kind := range slices.SortedFunc(maps.Keys(byKind), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		p.Samples = append(p.Samples, byKind[kind])
	}
}

var (
	kindLine  = regexp.MustCompile(`(?m)^kind: *["']?(\w+)`)
	patchName = regexp.MustCompile(`(?i)(^|[._-])patch[._-]`)
	plainName = regexp.MustCompile(`(?i)basic|simple|minimal|quick|hello|getting|[._-]sample\.|[._-]example\.`)
)

const rankOfTests = 8

func (p *Project) sampleFiles(kinds backend.Kinds) (files []sampleFile) {
	charts := p.charts()
	for _, name := range p.files {
		if !isYAML(name) || slices.ContainsFunc(charts, func(chart string) bool { return strings.HasPrefix(name, chart+"/") }) {
			continue
		}
		text := p.text(name)
		if len(text) > largeSample || crdKind.MatchString(text) || bindingKind.MatchString(text) && workloadKind.MatchString(text) {
			continue
		}
		var found []string
		for _, match := range kindLine.FindAllStringSubmatch(text, -1) {
			if slices.ContainsFunc(kinds, func(k backend.Kind) bool { return k.Kind == match[1] }) {
				found = append(found, match[1])
			}
		}
		if len(found) > 0 {
			files = append(files, sampleFile{name, found[len(found)-1], rankOf(name), strings.Count(text, ":")})
		}
	}
	return files
}

func rankOf(name string) (rank int) {
	folders := strings.Split(path.Dir(name), "/")
	within := func(names ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(names, folder) })
	}
	switch {
	case within("test", "tests", "testdata", "testing", "e2e", "hack", "patches"), patchName.MatchString(path.Base(name)):
		rank = rankOfTests
	case within("samples", "sample"):
	case within("examples", "example"):
		rank = 2
	default:
		rank = 4
	}
	if !plainName.MatchString(name) {
		rank++
	}
	return rank
}

// withCompanions puts first the folder of a sample that is the only one among a few files, which it may need.
func (p *Project) withCompanions(name string, samples []sampleFile) []string {
	dir := path.Dir(name)
	beside := slices.DeleteFunc(slices.Clone(p.files), func(other string) bool { return path.Dir(other) != dir || !isYAML(other) })
	others := slices.ContainsFunc(samples, func(f sampleFile) bool { return f.name != name && path.Dir(f.name) == dir })
	if len(beside) == 1 || len(beside) > smallFolder || others || filepath.Base(dir) == "samples" || dir == "." {
		return []string{name}
	}
	return []string{dir, name}
}
