// Package starter looks at a kubebuilder project, and writes the first files for testing its operator.
//
// It is internal to Righting: its exports are no promise.
package starter

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/ref"

	corev1 "k8s.io/api/core/v1"

	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/shipped"
)

const (
	installDir = "config/default"
	samplesDir = "config/samples"
)

// project is what the templates need to know.
type project struct {
	Name string
	// Main is the manager's package.
	Main string
	Args []string
	Env  map[string]string
	// Install is the step's ending: webhooks are left out if the manager cannot be told where to serve them.
	Install string
	Samples []sample
	notes   []string
}

type sample struct {
	// File is relative to the project. Kind and Name are as a step spells them.
	File, Kind, Name string
	// Namespace is set if the scenario must make it first.
	Namespace string
	// Goal is the predicate that says the operator has done its work, or "" if the code does not tell.
	Goal string
}

func inspect(fsys fs.FS) (project, error) {
	if _, err := fs.Stat(fsys, installDir); err != nil {
		return project{}, result.Errorf(result.CheckBadInput, "there is no %s here; run this in the root of a kubebuilder project, "+
			"or write righting.yaml by hand as docs/your-controller.md shows", installDir)
	}
	objects, _, err := manifest.Load(fsys, installDir)
	if err != nil {
		return project{}, err
	}
	p := project{Name: nameOf(fsys), Env: map[string]string{}, Install: "is installed"}
	if p.Main = findMain(fsys); p.Main == "" {
		return project{}, result.Errorf(result.CheckBadInput, "there is no manager in cmd/main.go, cmd/*/main.go or main.go; "+
			"write righting.yaml by hand as docs/your-controller.md shows")
	}
	p.chooseFlags(goSource(fsys, p.Main), slices.ContainsFunc(objects, shipped.HasWebhooks))
	if operators := shipped.Operators(objects); len(operators) == 1 {
		p.copyEnv(operators[0])
	}
	if err := p.findSamples(fsys, objects); err != nil {
		return project{}, err
	}
	return p, nil
}

var projectName = regexp.MustCompile(`(?m)^projectName: *"?([a-z0-9][a-z0-9.-]*)`)

func nameOf(fsys fs.FS) string {
	data, _ := fs.ReadFile(fsys, "PROJECT")
	if match := projectName.FindSubmatch(data); match != nil {
		return string(match[1])
	}
	return "operator"
}

func findMain(fsys fs.FS) string {
	nested, _ := fs.Glob(fsys, "cmd/*/main.go")
	for _, file := range append([]string{"cmd/main.go", "main.go"}, nested...) {
		if data, err := fs.ReadFile(fsys, file); err == nil && strings.Contains(string(data), "NewManager(") {
			return strings.TrimSuffix("./"+path.Dir(file), "/.")
		}
	}
	return ""
}

// goSource joins the Go files of a folder, tests aside.
func goSource(fsys fs.FS, folder string) string {
	var source strings.Builder
	files, _ := fs.Glob(fsys, path.Join(folder, "*.go"))
	for _, file := range files {
		if data, err := fs.ReadFile(fsys, file); err == nil && !strings.HasSuffix(file, "_test.go") {
			source.Write(data)
		}
	}
	return source.String()
}

// chooseFlags moves the manager's servers to ports of their own, by the flags that its main defines.
func (p *project) chooseFlags(main string, hasWebhooks bool) {
	defines := func(flag string) bool { return strings.Contains(main, `"`+flag+`"`) }
	if defines("health-probe-bind-address") {
		p.Args = append(p.Args, "--health-probe-bind-address=127.0.0.1:{{port}}")
	}
	if defines("metrics-bind-address") {
		p.Args = append(p.Args, "--metrics-bind-address=0")
	}
	switch {
	case !hasWebhooks:
	case defines("webhook-port") && defines("webhook-cert-path"):
		p.Args = append(p.Args, "--webhook-port={{webhookPort}}", "--webhook-cert-path={{certDir}}")
	default:
		p.Env["ENABLE_WEBHOOKS"], p.Install = "false", "is installed without webhooks"
		p.notes = append(p.notes, "Webhooks are off: the manager needs flags for their port and certificates, to be given {{webhookPort}} and {{certDir}}.")
	}
}

// copyEnv gives the command the environment that its Deployment would.
func (p *project) copyEnv(operator shipped.Operator) {
	containers := operator.Pod.Containers
	if len(containers) == 0 {
		return
	}
	at := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == "manager" })
	for _, variable := range containers[max(at, 0)].Env {
		if _, chosen := p.Env[variable.Name]; chosen {
			continue
		}
		switch from := variable.ValueFrom; {
		case from == nil:
			p.Env[variable.Name] = variable.Value
		case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
			p.Env[variable.Name] = operator.Account.Namespace
		case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.name":
			p.Env[variable.Name] = operator.GetName()
		default:
			p.notes = append(p.notes, "The Deployment takes "+variable.Name+" from elsewhere; if the manager needs it, add it to env in righting.yaml.")
		}
	}
}

// findSamples takes the first object of each sample file that is of a kind which the project defines.
func (p *project) findSamples(fsys fs.FS, installed []ref.Manifest) error {
	defined := map[string]bool{}
	for _, crd := range installed {
		if shipped.IsCRD(crd) {
			for _, kind := range backend.KindsOf(crd.Unstructured) {
				defined[kind.GroupKind().String()] = true
			}
		}
	}
	files, _ := fs.Glob(fsys, samplesDir+"/*.y*ml")
	for _, file := range files {
		if strings.HasPrefix(path.Base(file), "kustomization.") {
			continue
		}
		objects, _, err := manifest.Load(fsys, file)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(objects, func(o ref.Manifest) bool {
			return defined[o.GroupVersionKind().GroupKind().String()] && o.GetName() != ""
		})
		if at >= 0 {
			p.Samples = append(p.Samples, newSample(fsys, file, objects[at]))
		}
	}
	if len(p.Samples) == 0 {
		return result.Errorf(result.CheckBadInput, "%s holds no object of a kind that %s defines; run `kubebuilder create api` and `make manifests` first", samplesDir, installDir)
	}
	return nil
}

// conditionSet takes a literal type whole, and guesses that of a constant from its name.
var conditionSet = regexp.MustCompile(`Type:\s*(?:"(\w*(?:Ready|Available)\w*)"|\w*?(Ready|Available)\w*),\s*Status:\s*\w+\.ConditionTrue`)

func newSample(fsys fs.FS, file string, object ref.Manifest) sample {
	s := sample{File: file, Kind: object.GetKind(), Name: object.GetName()}
	if namespace := cmp.Or(object.GetNamespace(), "default"); namespace != "default" {
		s.Namespace, s.Name = namespace, namespace+"/"+s.Name
	}
	for _, folder := range []string{"internal/controller", "internal/controller/*", "controllers"} {
		files, _ := fs.Glob(fsys, folder+"/"+strings.ToLower(s.Kind)+"_controller.go")
		for _, file := range files {
			code, _ := fs.ReadFile(fsys, file)
			if match := conditionSet.FindSubmatch(code); match != nil {
				s.Goal = "has condition " + string(match[1]) + string(match[2]) + "=True"
			}
		}
	}
	return s
}
