//go:build envtest

package routes

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/righting-harness/righting/clusters/envtest"
	"github.com/righting-harness/righting/internal/input/config"
)

// This needs envtest only for the kubectl that comes with it.
func TestKubectlWorksThroughTheLoopbackServer(t *testing.T) {
	kubectl, err := envtest.Kubectl()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(kubectl)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	script := shell(`set -e
		echo '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "applied"}, "data": {"a": "1"}}' >map.json
		kubectl apply -f map.json
		kubectl label configmap applied seen=yes
		kubectl patch configmap applied -p '{"data": {"b": "2"}}'
		kubectl create deployment web --image=web:1
		kubectl wait deployment web --for=condition=Available --timeout=1m
		kubectl delete deployment web
		kubectl create configmap done --from-literal="got=$(kubectl get configmaps -l seen=yes -o 'jsonpath={.items[0].data.b}')"
		exec kubectl get configmaps --watch`)
	expect(t, newRunner(t, map[string]config.Controller{"script": script}), `Given the controller "script" is running
		Then within 2m ConfigMap "done" has data.got "2"
		And Deployment "web" is gone`, "")
}
