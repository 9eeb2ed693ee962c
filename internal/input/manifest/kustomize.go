package manifest

import (
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/shipped"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/internal/yamldoc"
)

// kustomizing guards the process-wide schema that kustomize sets for each build.
var kustomizing sync.Mutex

// kustomize builds a kustomization as kubectl does. Plugins and Helm are off.
func (r *reader) kustomize(file string) ([]ref.Manifest, error) {
	view := &kustomizeFS{FileSystem: filesys.MakeFsInMemory(), reader: r, base: "/", verbatim: map[string]bool{}, errs: map[string]error{}}
	if filepath.IsAbs(file) {
		view.base = ""
	} else if r.fsys == nil {
		var err error
		if view.base, err = filepath.Abs("."); err == nil {
			view.base, err = filepath.EvalSymlinks(view.base)
		}
		if err != nil {
			return nil, source.Unreadable(file, err)
		}
	}
	kustomizing.Lock()
	defer kustomizing.Unlock()
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(view, filepath.Join(view.base, filepath.Dir(file)))
	if len(view.errs) > 0 {
		var errs []error
		for _, name := range slices.Sorted(maps.Keys(view.errs)) {
			errs = append(errs, view.errs[name])
		}
		return nil, errors.Join(errs...)
	}
	var text []byte
	if err == nil {
		text, err = built.AsYaml()
	}
	if err != nil {
		problems := source.Problems{File: file}
		problems.Add(0, "kustomize cannot build it (%v); mend it until `kubectl kustomize %s` works, without plugins", err, filepath.Dir(file))
		return nil, problems.Err()
	}
	objects, err := parse(file+" (as built)", 1, text)
	for i := range objects {
		objects[i].File, objects[i].Line = view.originOf(objects[i], file)
	}
	return append(objects, view.remote...), err
}

// kustomizeFS shows kustomize the user's files, decoded and within our limits. A build only calls the methods below;
// any other meets an empty file system in memory.
type kustomizeFS struct {
	filesys.FileSystem
	reader *reader
	// base is what makes the reader's names absolute, as kustomize needs them.
	base string
	// verbatim holds the files that a generator copies, which need not be YAML or even text.
	verbatim map[string]bool
	origins  []origin
	// remote stands for the resources that were passed over.
	remote []ref.Manifest
	errs   map[string]error
}

type origin struct {
	kind, name, file string
	line             int
}

func (k *kustomizeFS) name(path string) string {
	if relative, err := filepath.Rel(k.base, path); err == nil && k.base != "" {
		return relative
	}
	return filepath.Clean(path)
}

func (k *kustomizeFS) Exists(path string) bool {
	_, err := k.reader.stat(k.name(path))
	return err == nil
}

func (k *kustomizeFS) IsDir(path string) bool {
	info, err := k.reader.stat(k.name(path))
	return err == nil && info.IsDir()
}

func (k *kustomizeFS) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	path = filepath.Clean(path)
	if info, err := k.reader.stat(k.name(path)); err != nil {
		return filesys.ConfirmedDir(path), "", err
	} else if !info.IsDir() {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	if k.reader.fsys != nil {
		return filesys.ConfirmedDir(path), "", nil
	}
	// As for kubectl, ".." in a linked folder is beside its target, and a cycle of links is a cycle.
	target, err := filepath.EvalSymlinks(path)
	return filesys.ConfirmedDir(target), "", err
}

func (k *kustomizeFS) ReadFile(path string) ([]byte, error) {
	name := k.name(path)
	data, err := k.reader.read(name)
	if err != nil || k.verbatim[name] && len(data) <= source.MaxFileBytes {
		return data, err
	}
	problems := &source.Problems{File: name}
	for _, document := range yamldoc.Read(data, 1, problems) {
		if root := document.Node; isKustomization(name) || written(root, "apiVersion") == "builtin" {
			if k.reader.isShipped && k.dropRemote(root, name) {
				data, _ = yaml.Marshal(root) // it was read as YAML
			}
			k.inspect(root, "", problems)
		} else if objectName := written(yamldoc.Field(root, "metadata"), "name"); objectName != "" {
			k.origins = append(k.origins, origin{written(root, "kind"), objectName, name, root.Line})
		}
	}
	if err := problems.Err(); err != nil {
		// An empty stand-in lets the build go on to find the errors of the other files.
		k.errs[name] = err
		return nil, nil
	}
	decoded, _ := source.Decode(data, 1, problems)
	return []byte(decoded), nil
}

// written returns a scalar field as it was written, or "".
func written(node *yaml.Node, key string) string {
	if value := yamldoc.Field(node, key); value != nil && value.ShortTag() != "!!null" {
		return value.Value
	}
	return ""
}

// remote matches whatever kustomize would fetch or clone.
var remote = regexp.MustCompile(`(?i)^(git::|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@|github\.com[/:])`)

// dropRemote takes the remote resources out of a kustomization, and reports whether it had any.
func (k *kustomizeFS) dropRemote(root *yaml.Node, file string) bool {
	before := len(k.remote)
	for _, key := range []string{"resources", "bases"} {
		if list := yamldoc.Field(root, key); list != nil && list.Kind == yaml.SequenceNode {
			list.Content = slices.DeleteFunc(list.Content, func(item *yaml.Node) bool {
				if remote.MatchString(item.Value) {
					k.remote = append(k.remote, shipped.Remote(item.Value, file, item.Line))
				}
				return remote.MatchString(item.Value)
			})
		}
	}
	return len(k.remote) > before
}

// inspect goes through the paths that a kustomization or a built-in plugin names. key is the nearest key above node.
func (k *kustomizeFS) inspect(node *yaml.Node, key string, problems *source.Problems) {
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode {
			k.inspect(child, key, problems)
		} else if i%2 == 1 {
			k.inspectField(node.Content[i-1].Value, child, problems)
		}
	}
	if node.Kind != yaml.ScalarNode {
		return
	}
	path := node.Value
	switch key {
	case "files", "envs", "env":
		if _, file, named := strings.Cut(path, "="); named && !remote.MatchString(path) {
			path = file
		}
		k.verbatim[filepath.Join(filepath.Dir(problems.File), path)] = true
	case "generators", "transformers", "validators":
		for _, inline := range yamldoc.Read([]byte(path), node.Line, problems) {
			if inline.Kind == yaml.MappingNode {
				k.inspect(inline.Node, "", problems)
			}
		}
	case "resources", "bases", "components", "crds", "configurations", "patches", "patchesStrategicMerge", "path", "paths", "targetFilePath":
	default:
		return
	}
	if remote.MatchString(path) {
		problems.Add(node.Line, "this names something remote, and a run fetches nothing; copy it into the project, as `kustomize localize` does")
	}
}

// inspectField passes over the user's own labels and annotations, whose keys may be anything.
func (k *kustomizeFS) inspectField(key string, value *yaml.Node, problems *source.Problems) {
	if !slices.Contains([]string{"labels", "annotations", "commonLabels", "commonAnnotations"}, key) {
		k.inspect(value, key, problems)
	}
}

// originOf finds where a built object was written: kustomize may have added a prefix and a suffix to its name.
func (k *kustomizeFS) originOf(object ref.Manifest, kustomization string) (file string, line int) {
	best := origin{file: kustomization, line: 1}
	for _, o := range k.origins {
		if o.kind == object.GetKind() && len(o.name) > len(best.name) && strings.Contains(object.GetName(), o.name) {
			best = o
		}
	}
	return best.file, best.line
}
