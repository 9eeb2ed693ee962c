package project

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/ref"
)

// mention is a text in an object, and the two keys above it, in lower case.
type mention struct{ keys, text string }

func mentionsIn(value any, above, key string) (found []mention) {
	switch value := value.(type) {
	case string:
		return []mention{{strings.ToLower(above + key), value}}
	case []any:
		for _, item := range value {
			found = append(found, mentionsIn(item, above, key)...)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			found = append(found, mentionsIn(value[name], key, name)...)
		}
	}
	return found
}

var lastWord = regexp.MustCompile(`(ServiceAccount|ConfigMap|[A-Z][a-z0-9]*)$`)

// names reports whether a mention is of an object, as serviceAccountName or secretRef.name would be.
func (m mention) names(object ref.Manifest) bool {
	return m.text == object.GetName() && regexp.MustCompile(strings.ToLower(lastWord.FindString(object.GetKind()))+`s?(name|ref|key|$)`).MatchString(m.keys)
}

// needsOf finds the files of the project that define what a sample refers to and is not had, each after its own needs.
func (p *Project) needsOf(sample Sample, had []ref.Manifest) (needs []Sample) {
	have := slices.Concat(had, sample.Objects)
	for _, subject := range sample.Subjects() {
		for _, m := range mentionsIn(subject.Object["spec"], "", "") {
			if slices.ContainsFunc(have, m.names) {
				continue
			}
			fitting := slices.DeleteFunc(slices.Clone(p.parts()), func(part Sample) bool {
				return !slices.ContainsFunc(part.Objects, func(o ref.Manifest) bool {
					return m.names(o) && cmp.Or(o.GetNamespace(), ref.DefaultNamespace) == cmp.Or(subject.GetNamespace(), ref.DefaultNamespace)
				}) || slices.ContainsFunc(part.Objects, func(o ref.Manifest) bool { return o.GetKind() == subject.GetKind() })
			})
			if len(fitting) > 0 {
				nearest := slices.MaxFunc(fitting, func(a, b Sample) int {
					return cmp.Or(sharedPrefix(a.Path, sample.Path)-sharedPrefix(b.Path, sample.Path), len(b.Objects)-len(a.Objects))
				})
				for _, need := range append(p.needsOf(nearest, have), nearest) {
					needs, have = append(needs, need), append(have, need.Objects...)
				}
			}
		}
	}
	return needs
}

func sharedPrefix(a, b string) (folders int) {
	first, second := strings.Split(path.Dir(a), "/"), strings.Split(path.Dir(b), "/")
	for folders < min(len(first), len(second)) && first[folders] == second[folders] {
		folders++
	}
	return folders
}

// parts are the small files of objects that run nothing, outside tests.
func (p *Project) parts() []Sample {
	const small = 8 << 10
	if p.smallFiles != nil {
		return p.smallFiles
	}
	p.smallFiles = []Sample{}
	for _, name := range p.files {
		if !isYAML(name) || rankOf(name) >= rankOfTests {
			continue
		}
		if text := p.text(name); len(text) < small && kindLine.MatchString(text) && !workloadKind.MatchString(text) && !crdKind.MatchString(text) && !strings.Contains(text, "kustomize.config") {
			if objects, _, err := manifest.Load(nil, p.abs(name)); err == nil {
				p.smallFiles = append(p.smallFiles, Sample{Path: p.abs(name), Objects: objects})
			}
		}
	}
	return p.smallFiles
}
