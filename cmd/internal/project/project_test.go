package project_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/righting-harness/righting/cmd/internal/project"
)

const (
	crd = `kind: CustomResourceDefinition
apiVersion: apiextensions.k8s.io/v1
metadata: {name: dbs.example.com}
spec: {group: example.com, scope: Namespaced, names: {kind: DB}, versions: [{name: v1, served: true}]}
---
`
	account = `kind: ServiceAccount
apiVersion: v1
metadata: {name: op}
---
kind: ClusterRoleBinding
apiVersion: rbac.authorization.k8s.io/v1
metadata: {name: op}
roleRef: {kind: ClusterRole, name: op}
subjects: [{kind: ServiceAccount, name: op, namespace: ops}]
---
`
	role           = "kind: ClusterRole\napiVersion: rbac.authorization.k8s.io/v1\nmetadata: {name: op}\n"
	aMain, aSample = "package main\nfunc main() {}\n", "kind: DB\napiVersion: example.com/v1\nmetadata: {name: a}\n"
)

func deployment(name, container string) string {
	return "kind: Deployment\napiVersion: apps/v1\nmetadata: {name: " + name + "}\nspec: {template: {spec: {serviceAccountName: op, containers: [" + container + "]}}}\n---\n"
}

var usual = map[string]string{
	"go.mod": "module example.com/op\n", "cmd/main.go": aMain, "config/samples/db.yaml": aSample,
	"config/default/kustomization.yaml": "resources: [all.yaml]",
	"config/default/all.yaml":           crd + account + deployment("db-controller-manager", "{name: manager, command: [/manager]}"),
}

// describe changes some files of the usual project, and removes those that are given no text.
func describe(t *testing.T, changes map[string]string, hints project.Hints) string {
	files, dir := fstest.MapFS{}, t.TempDir()
	for _, texts := range []map[string]string{usual, changes} {
		for name, text := range texts {
			if files[name] = (&fstest.MapFile{Data: []byte(text)}); text == "" {
				delete(files, name)
			}
		}
	}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	p, err := project.Open(t.Context(), dir)
	if err == nil {
		err = p.Inspect(hints, true)
	}
	if err != nil {
		return err.Error()
	}
	var words []string
	for _, install := range p.Installs {
		words = append(words, p.Show(install.Path))
	}
	for _, c := range p.Controllers {
		words = append(words, fmt.Sprintf("%s=%s@%s", c.Name, c.Main, c.Workload.Account.Namespace))
	}
	for _, samples := range p.Samples {
		for _, sample := range samples {
			words = append(words, p.Show(sample.Path))
			for _, need := range sample.Needs {
				words = append(words, "+"+p.Show(need.Path))
			}
		}
	}
	return strings.Join(append(words, p.Notes...), " ")
}

func TestAProjectIsMadeOutByWhatProjectsHaveInCommon(t *testing.T) {
	const all, kustomization = "config/default/all.yaml", "config/default/kustomization.yaml"
	whole := usual[all]
	for name, c := range map[string]struct {
		changes map[string]string
		hints   project.Hints
		want    string
	}{
		"kubebuilder": {want: "config/default db=./cmd@ops config/samples/db.yaml"},
		"the whole install, not a variant or a test's": {
			changes: map[string]string{all: "", kustomization: "", "m/install.yaml": whole, "m/ha-install.yaml": whole, "test/install.yaml": whole}, want: "m/install.yaml db=",
		},
		"the latest release": {changes: map[string]string{all: "", kustomization: "", "r/db-1.9.0.yaml": whole, "r/db-1.10.0.yaml": whole}, want: "r/db-1.10.0.yaml db="},
		"a chart, with CRDs apart": {changes: map[string]string{
			all: "", kustomization: "", "helm/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}", "api/crds/db.yaml": crd,
			"helm/templates/all.yaml": strings.ReplaceAll(account, "ops", "'{{.Release.Namespace}}'") + deployment("db", "{name: a}"),
		}, want: "api/crds helm db=./cmd@db-system"},
		"the kustomization that a file is a part of": {changes: map[string]string{
			all: "", kustomization: "", "k8s/op.yaml": whole, "k8s/role.yaml": role, "k8s/kustomization.yaml": "resources: [op.yaml, role.yaml]", "a/kustomization.yaml": "resources: [../k8s]",
		}, want: "^k8s db="},
		"the nearest role that a file lacks": {changes: map[string]string{
			all: "", kustomization: "", "k8s/op.yaml": whole, "a/role.yaml": role, "k8s/role.yaml": role, "k8s/other.yaml": strings.ReplaceAll(role, "op}", "other}"),
		}, want: "^k8s/role.yaml k8s/op.yaml db="},
		"an overlay, where its base lacks a namespace": {changes: map[string]string{
			all: "", kustomization: "", "m/base/all.yaml": strings.ReplaceAll(whole, ", namespace: ops", ""), "m/base/kustomization.yaml": "resources: [all.yaml]",
			"m/overlays/plain/kustomization.yaml": "{namespace: ops, resources: [../../base]}",
		}, want: "^m/overlays/plain db=./cmd@ops config/samples/db.yaml passed over m/base/all.yaml: a ClusterRoleBinding names no namespace"},
		"no role that it has":           {changes: map[string]string{all: whole + role, "config/role.yaml": role}, want: "^config/default db="},
		"a broken guess is passed over": {changes: map[string]string{kustomization: "resources: [absent]", "bundle.yaml": whole}, want: "passed over config/default/kustomization.yaml"},
		"a main by its flags, and not a tool": {changes: map[string]string{
			all: crd + account + deployment("db", "{name: a, args: [--shards=2]}"), "cmd/main.go": "", "cmd/ctl/main.go": aMain, "cmd/serve/main.go": aMain + `// "shards"`, "hack/manager/main.go": aMain,
		}, want: "db=./cmd/serve@"},
		"several mains by the Makefile, and a stranger": {changes: map[string]string{
			all:           crd + account + deployment("a", "{name: a, image: a, command: [/one]}") + deployment("b", "{name: b, image: b, command: [/two]}") + deployment("redis", "{name: r, image: redis}"),
			"cmd/main.go": "", "cmd/x/main.go": aMain, "cmd/y/main.go": aMain, "Makefile": "a:\n\tgo build -o bin/two cmd/x/main.go\n\tgo build -v \\\n -o bin/one ./cmd/y\n",
		}, want: `a=./cmd/y@ops b=./cmd/x@ops config/samples/db.yaml Deployment "redis" is not started`},
		"one main in two roles": {
			changes: map[string]string{all: crd + account + deployment("a", "{name: a, image: i, args: [work]}") + deployment("b", "{name: b, image: i, args: [admit]}")}, want: "a=./cmd@ops b=./cmd@ops",
		},
		"plain samples first, with what is beside them, and no test's": {changes: map[string]string{
			"config/samples/db.yaml": "", "examples/big/db.yaml": aSample, "examples/basic/db.yaml": aSample, "test/db.yaml": aSample,
			"examples/basic/login.yaml": "{kind: Secret, apiVersion: v1, metadata: {name: a}}",
		}, want: "@ops examples/basic examples/basic/db.yaml examples/big/db.yaml$"},
		"what a sample refers to": {changes: map[string]string{
			"config/samples/db.yaml": aSample + "spec: {serviceAccountName: db, login: {secretRef: {name: a}}, title: b}",
			"rbac/db.yaml":           "kind: ServiceAccount\napiVersion: v1\nmetadata: {name: db}", "x/a.yaml": "kind: Secret\napiVersion: v1\nmetadata: {name: a}",
			"x/b.yaml": "kind: Secret\napiVersion: v1\nmetadata: {name: b}", "config/samples/service.yaml": "kind: Service\napiVersion: v1\nmetadata: {name: db}",
		}, want: "config/samples/db.yaml +x/a.yaml +rbac/db.yaml$"},
		"what that refers to in turn, once": {changes: map[string]string{
			"config/samples/db.yaml": aSample + "spec: {poolRef: {name: p}}",
			"x/pool.yaml":            "kind: Pool\napiVersion: example.com/v1\nmetadata: {name: p}\nspec: {planName: q}",
			"x/plan.yaml":            "kind: Plan\napiVersion: example.com/v1\nmetadata: {name: q}\nspec: {poolName: p}",
		}, want: "config/samples/db.yaml +x/plan.yaml +x/pool.yaml$"},
		"no patch": {changes: map[string]string{"config/samples/patch-db.yaml": aSample, "config/samples/dispatch.yaml": aSample}, want: "samples/db.yaml config/samples/dispatch.yaml$"},
		"hints win": {
			changes: map[string]string{"other/main.go": aMain, "x.yaml": whole, "y.yaml": aSample},
			hints:   project.Hints{Mains: []string{"example.com/op/other"}, Installs: []string{"x.yaml"}, Samples: []string{"y.yaml"}}, want: "x.yaml db=./other@ops y.yaml$",
		},
		"no module":       {changes: map[string]string{"go.mod": ""}, want: "there is no go.mod"},
		"no main":         {changes: map[string]string{"cmd/main.go": ""}, want: "there is no main package"},
		"no operator":     {changes: map[string]string{all: crd}, want: "with --install"},
		"no sample":       {changes: map[string]string{"config/samples/db.yaml": ""}, want: "db=./cmd@ops$"},
		"a wrong main":    {hints: project.Hints{Mains: []string{"./cdm"}}, want: "those are: ./cmd"},
		"a wrong path":    {hints: project.Hints{Samples: []string{"absent.yaml"}}, want: "absent.yaml"},
		"values, no Helm": {hints: project.Hints{Values: []string{"config/samples/db.yaml"}}, want: "--values is for a Helm chart"},
	} {
		if got := "^" + describe(t, c.changes, c.hints) + "$"; !strings.Contains(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}
