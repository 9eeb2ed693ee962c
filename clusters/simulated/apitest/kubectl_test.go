//go:build envtest

package apitest

import (
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/righting-harness/righting/clusters/envtest"
)

func TestKubectl(t *testing.T) {
	program, err := envtest.Kubectl()
	if err != nil {
		t.Fatal(err)
	}
	a, home := newAPI(t), t.TempDir()
	server := httptest.NewServer(&httputil.ReverseProxy{Transport: a.cluster.Transport(), Rewrite: func(*httputil.ProxyRequest) {}})
	defer server.Close()
	config := filepath.Join(home, "config")
	if err := os.WriteFile(config, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	deployment := named("web", "apiVersion: apps/v1, kind: Deployment, spec: "+deploymentSpec)
	for _, step := range []struct{ arguments, input, want string }{
		{"apply -f -", widgetDefinition, "widgets.example.com created"},
		{"wait --for=condition=Established crd/widgets.example.com", "", "condition met"},
		{"apply -f -", widget("a", "{colour: red}"), "widget.example.com/a created"},
		{"apply -f -", widget("a", "{colour: red}"), "unchanged"},
		{"apply -f -", widget("a", "{colour: blue}"), "configured"},
		{"apply -f -", widget("a", "{size: 1}"), `unknown field "spec.size"`},
		{"explain widget.spec.colour", "", "green"},
		{"explain deployment.spec.replicas", "", "Number of desired pods"},
		{"get wd", "", "COLOUR\na      blue"},
		{"patch widget a --subresource=status --type=merge -p {\"status\":{\"phase\":\"Ready\"}}", "", "patched"},
		{"wait --for=jsonpath={.status.phase}=Ready widget/a", "", "condition met"},
		{"wait --for=jsonpath={.status.phase}=Gone widget/a --timeout=1s", "", "timed out"},
		{"apply -f -", deployment, "deployment.apps/web created"},
		{"apply -f -", strings.Replace(deployment, "app:1", "app:2", 1), "configured"},
		{"apply --server-side -f -", deployment, "serverside-applied"},
		{"scale deployment web --replicas=3", "", "scaled"},
		{"get all -o jsonpath={..replicas}", "", "3"},
		{"create configmap notes --from-literal=k=v", "", "configmap/notes created"},
		{"label configmap notes team=a", "", "labeled"},
		{"get cm -l team=a", "", "notes"},
		{"delete configmap notes", "", "deleted"},
		{"get configmap notes", "", `configmaps "notes" not found`},
		{"auth can-i get pods --as=nobody", "", "no"},
	} {
		kubectl := exec.CommandContext(t.Context(), program, append([]string{"--server", server.URL}, strings.Fields(step.arguments)...)...)
		kubectl.Env, kubectl.Stdin = []string{"HOME=" + home, "KUBECONFIG=" + config}, strings.NewReader(string(toJSON(t, step.input)))
		if output, err := kubectl.CombinedOutput(); !strings.Contains(string(output), step.want) || strings.Contains(string(output), "arning") {
			t.Errorf("kubectl %s said %q (%v), want %q", step.arguments, output, err, step.want)
		}
	}
	if len(*a.unmodelled) > 0 {
		t.Errorf("unmodelled: %q", *a.unmodelled)
	}
}
