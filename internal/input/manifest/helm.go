package manifest

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/internal/yamldoc"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/shipped"
)

// ChartFile marks the folder of a Helm chart.
const ChartFile = "Chart.yaml"

// helm renders a chart as "helm install NAME --namespace NAME-system --create-namespace" would, where NAME is its own.
func (r *reader) helm(dir string) ([]ref.Manifest, error) {
	problems := &source.Problems{File: filepath.Join(dir, ChartFile)}
	values, valuesErr := r.values()
	files, err := r.chartFiles(dir)
	if err = errors.Join(valuesErr, err); err != nil {
		return nil, err
	}
	c, err := loader.LoadFiles(files)
	if err == nil {
		err = chartutil.ProcessDependencies(c, values)
	}
	var rendered map[string]string
	if err == nil && hasSubcharts(c, problems) {
		rendered, err = render(c, values)
	}
	if err != nil {
		problems.Add(0, "Helm cannot render it (%v); mend it or its values until `helm template %s` works", err, dir)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	for _, crd := range c.CRDObjects() {
		rendered[crd.Filename] = string(crd.File.Data)
	}
	var all []ref.Manifest
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if path.Ext(name) != ".txt" {
			_, within, _ := strings.Cut(name, "/")
			objects, err := parse(filepath.Join(dir, within)+" (as rendered)", 1, []byte(rendered[name]+"\n"))
			all, errs = append(all, slices.DeleteFunc(objects, isPassingHook)...), append(errs, err)
		}
	}
	shipped.PlaceIn(namespaceFor(c), all)
	return all, errors.Join(errs...)
}

func namespaceFor(c *chart.Chart) string { return c.Name() + "-system" }

func render(c *chart.Chart, values map[string]any) (map[string]string, error) {
	release := common.ReleaseOptions{Name: c.Name(), Namespace: namespaceFor(c), Revision: 1, IsInstall: true}
	// A schema may refer to others by URL, and a run fetches nothing.
	all, err := commonutil.ToRenderValuesWithSchemaValidation(c, values, release, common.DefaultCapabilities, true)
	if err != nil {
		return nil, err
	}
	return engine.Engine{CustomTemplateFuncs: repeatableFuncs()}.Render(c, all)
}

// hasSubcharts reports each that is switched on, and is not in the chart's own folder.
func hasSubcharts(c *chart.Chart, problems *source.Problems) bool {
	for _, wanted := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Dependencies(), func(present *chart.Chart) bool { return present.Name() == wanted.Name }) {
			problems.Add(0, "it needs the subchart %s, and a run fetches nothing; run `helm dependency build`, or give values that switch off %s",
				source.Quote(wanted.Name), cmp.Or(wanted.Condition, "it"))
		}
	}
	return problems.Err() == nil
}

// isPassingHook picks what Helm would not leave in a cluster after an install: tests, and one-off work.
func isPassingHook(object ref.Manifest) bool {
	hook, isHook := object.GetAnnotations()["helm.sh/hook"]
	return isHook && (!strings.Contains(hook, "-install") || object.GetKind() == "Job" || object.GetKind() == "Pod")
}

// values merges the files of values, of which the later win.
func (r *reader) values() (map[string]any, error) {
	merged := map[string]any{}
	for _, name := range r.valueFiles {
		data, err := r.read(name)
		if err != nil {
			return nil, source.Unreadable(name, err)
		}
		problems := &source.Problems{File: name}
		for _, document := range yamldoc.Read(data, 1, problems) {
			value, readable := document.Value(problems)
			if fields, isMapping := value.(map[string]any); isMapping {
				merged = loader.MergeMaps(merged, fields)
			} else if readable {
				problems.Add(document.Line, "values must be a mapping; write each as NAME: value")
			}
		}
		if err := problems.Err(); err != nil {
			return nil, err
		}
	}
	return merged, nil
}

func (r *reader) chartFiles(dir string) (files []*archive.BufferedFile, err error) {
	within := os.DirFS(dir)
	if r.fsys != nil {
		if within, err = fs.Sub(r.fsys, dir); err != nil {
			return nil, source.Unreadable(dir, err)
		}
	}
	err = fs.WalkDir(within, ".", func(name string, entry fs.DirEntry, err error) error {
		whole := filepath.Join(dir, name)
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return source.Unreadable(whole, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden:
			return nil
		case entry.IsDir():
			r.folders[whole], err = listFiles(r.fsys, whole)
			return err
		}
		if info, err := r.stat(whole); err == nil && info.IsDir() { // a link
			linked, err := r.chartFiles(whole)
			for _, file := range linked {
				files = append(files, &archive.BufferedFile{Name: path.Join(name, file.Name), Data: file.Data})
			}
			return err
		}
		data, err := r.read(whole)
		if err != nil {
			return source.Unreadable(whole, err)
		}
		files = append(files, &archive.BufferedFile{Name: name, Data: data})
		return nil
	})
	return files, err
}
