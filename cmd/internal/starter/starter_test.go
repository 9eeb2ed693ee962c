package starter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
)

const shippedYAML = `
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: dbs.example.com},
  spec: {group: example.com, names: {kind: DB}, versions: [{name: v1, served: true}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a, namespace: ops}, subjects: [{kind: ServiceAccount, name: op}]}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: a}, webhooks: [{clientConfig: {service: {path: /m}}}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: op, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: op
      containers:
      - {name: proxy, env: [{name: OTHER, value: x}]}
      - name: manager
        env:
        - {name: IMAGE, value: "a: \"b\" #c"}
        - {name: NS, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
        - {name: KEY, valueFrom: {secretKeyRef: {name: s, key: k}}}
`

func scaffold(t *testing.T, changes map[string]string) string {
	files := fstest.MapFS{}
	for _, texts := range []map[string]string{{
		"PROJECT":                              "projectName: shop\n",
		"cmd/main.go":                          `flag("metrics-bind-address", "webhook-port", "webhook-cert-path"); ctrl.NewManager()`,
		"config/default/all.yaml":              shippedYAML,
		"config/samples/db.yaml":               "{apiVersion: example.com/v1, kind: DB, metadata: {name: one, namespace: team}}",
		"config/samples/kustomization.yaml":    "resources: [db.yaml]",
		"internal/controller/db_controller.go": "Condition{Type: typeReadyDB,\n Status: metav1.ConditionTrue}",
	}, changes} {
		for name, text := range texts {
			files[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func write(t *testing.T, dir string) (said string, c config.Controller, steps string) {
	t.Helper()
	var out strings.Builder
	if err := Write(dir, &out); err != nil {
		t.Fatal(err)
	}
	file, err := config.Load(filepath.Join(dir, config.Name))
	if err != nil {
		t.Fatal(err)
	}
	scenarios, err := feature.Load([]string{filepath.Join(dir, "features")})
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range scenarios[len(scenarios)-1].Steps {
		steps += step.Text + "\n"
	}
	return out.String(), file.Controllers["shop"], steps
}

func TestWriteFollowsTheProject(t *testing.T) {
	said, got, steps := write(t, scaffold(t, nil))
	want := config.Controller{
		Line: 4, Main: "./cmd", Env: map[string]string{"IMAGE": `a: "b" #c`, "NS": "ops"},
		Args: []string{"--metrics-bind-address=0", "--webhook-port={{webhookPort}}", "--webhook-cert-path={{certDir}}"},
	}
	const wantSteps = `a cluster
"../config/default" is installed
the controller "shop" is running
"shop" is killed before its next write of status of DB "team/one"
I apply:
I apply "../config/samples/db.yaml"
within 2m DB "team/one" has condition Ready=True
I delete DB "team/one"
within 2m DB "team/one" is gone
`
	if diff := cmp.Diff(want, got) + cmp.Diff(wantSteps, steps); diff != "" || !strings.Contains(said, "takes KEY from elsewhere") {
		t.Error(diff, said)
	}
}

func TestWriteSaysWhatItCouldNotWorkOut(t *testing.T) {
	said, got, steps := write(t, scaffold(t, map[string]string{"cmd/main.go": "NewManager()", "internal/controller/db_controller.go": ""}))
	if got.Env["ENABLE_WEBHOOKS"] != "false" || !strings.Contains(steps, "is installed without webhooks") ||
		!strings.Contains(said, "Webhooks are off") || !strings.Contains(said, "check only that the operator writes") {
		t.Error(got, steps, said)
	}
}

func TestWriteOverwritesNothing(t *testing.T) {
	said, got, _ := write(t, scaffold(t, map[string]string{config.Name: "controllers: {shop: {command: [mine]}}"}))
	if got.Command[0] != "mine" || !strings.Contains(said, "kept   righting.yaml") || !strings.Contains(said, "wrote  features/shop.feature") {
		t.Error(got, said)
	}
}

func TestWriteRefusesOtherFolders(t *testing.T) {
	for want, dir := range map[string]string{
		"there is no config/default": t.TempDir(),
		"there is no manager":        scaffold(t, map[string]string{"cmd/main.go": ""}),
		"config/samples holds no":    scaffold(t, map[string]string{"config/samples/db.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: a}}"}),
	} {
		if err := Write(dir, nil); err == nil || !strings.HasPrefix(err.Error(), want) || result.FailureOf(err).Check != result.CheckBadInput {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
