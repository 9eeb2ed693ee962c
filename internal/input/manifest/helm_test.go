package manifest

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/righting-harness/righting/sim/shipped"
)

func filesOf(texts ...map[string]string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, some := range texts {
		for name, text := range some {
			files[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	return files
}

var aChart = map[string]string{
	"db/Chart.yaml":           "{apiVersion: v2, name: db, version: 1.0.0, dependencies: [{name: cache, version: 1.0.0, repository: 'https://charts.invalid', condition: cache.enabled}]}",
	"db/values.yaml":          "{size: 1, colour: red, cache: {enabled: false}}",
	"db/templates/NOTES.txt":  "Thank you",
	"db/templates/_name.tpl":  `{{define "name"}}{{.Release.Name}}-{{.Values.size}}-{{.Values.colour}}{{end}}`,
	"db/templates/map.yaml":   `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{include "name" .}}}, data: {a: {{randAlphaNum 9 | quote}}, b: {{(genCA "a" 1).Cert | quote}}} }`,
	"db/templates/test.yaml":  `{apiVersion: v1, kind: Pod, metadata: {name: test, annotations: {helm.sh/hook: test}}}`,
	"db/templates/role.yaml":  `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: role, annotations: {helm.sh/hook: pre-install}}}`,
	"db/crds/db.yaml":         `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: crd}}`,
	"large.yaml":              "{size: 2, colour: blue}",
	"larger.yaml":             "size: 3",
	"cached.yaml":             "cache: {enabled: true}",
	"list.yaml":               "- a",
	"plain/map.yaml":          "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
	"base/kustomization.yaml": "resources:\n- https://me:secret@far.invalid/a.yaml?token=b\n- map.yaml",
	"base/map.yaml":           "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
}

func TestWhatIsShippedIsRenderedAsHelmWouldAndFetchesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		path, values string
		changed      map[string]string
		want         string
	}{
		"its own values":       {path: "db", want: "[/crd db-system/db-1-red db-system/role]"},
		"later values win":     {path: "db", values: "large.yaml larger.yaml", want: "[/crd db-system/db-3-blue db-system/role]"},
		"a subchart is on":     {path: "db", values: "cached.yaml", want: `db/Chart.yaml: it needs the subchart "cache", and a run fetches nothing`},
		"a subchart is there":  {path: "db", values: "cached.yaml", changed: map[string]string{"db/charts/cache/Chart.yaml": "{apiVersion: v2, name: cache, version: 1.0.0}"}, want: "[/crd"},
		"values are no map":    {path: "db", values: "list.yaml", want: "list.yaml:1: values must be a mapping"},
		"values are absent":    {path: "db", values: "absent.yaml", want: "absent.yaml"},
		"a broken template":    {path: "db", changed: map[string]string{"db/templates/map.yaml": "\n{{.Values.a.b}}"}, want: "map.yaml:2"},
		"values with no chart": {path: "plain", values: "large.yaml", want: "is no Helm chart"},
		"a remote resource":    {path: "base", want: "[/a remote:https://far.invalid/a.yaml]"},
	} {
		objects, _, err := LoadShipped(filesOf(aChart, c.changed), c.path, strings.Fields(c.values))
		var names []string
		for _, o := range objects {
			if shipped.IsRemote(o) {
				names = append(names, "remote:"+o.GetName())
			} else {
				names = append(names, o.GetNamespace()+"/"+o.GetName())
			}
		}
		if got := fmt.Sprint(names, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAChartsRandomValuesAreTheSameEachTime(t *testing.T) {
	var data []map[string]any
	for range 2 {
		paths.Clear()
		objects, _, err := LoadShipped(filesOf(aChart), "db", nil)
		if err != nil {
			t.Fatal(err)
		}
		data = append(data, objects[1].Object["data"].(map[string]any))
	}
	if !maps.Equal(data[0], data[1]) || len(data[0]["a"].(string)) != 9 {
		t.Error(data)
	}
}
