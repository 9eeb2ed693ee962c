package gobuild

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"

	"github.com/righting-harness/righting/sim/backend"
)

// raised are the libraries that Righting has in a later version than Kubernetes asks for. With its own, Kubernetes would
// compile all that stands on them again, which is most of what a build of Righting has left in Go's cache.
var raised = []string{
	"github.com/felixge/httpsnoop v1.1.0",
	"github.com/go-errors/errors v1.5.1",
	"github.com/google/gnostic-models v0.7.1",
	"go.yaml.in/yaml/v3 v3.0.5",
	"golang.org/x/crypto v0.59.0",
	"golang.org/x/net v0.62.0",
	"golang.org/x/sync v0.25.0",
	"golang.org/x/sys v0.50.0",
	"golang.org/x/term v0.48.0",
	"golang.org/x/text v0.44.0",
	"google.golang.org/protobuf v1.36.12",
	"sigs.k8s.io/kustomize/api v0.21.2",
	"sigs.k8s.io/kustomize/kyaml v0.21.2",
}

// Kubernetes holds Kubernetes' programs, and etcd at the version that they require.
func Kubernetes() Module {
	programs := map[string]string{"etcd": "go.etcd.io/etcd/server/v3"}
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kubelet", "kubeadm", "kubectl"} {
		programs[name] = "k8s.io/kubernetes/cmd/" + name
	}
	const set = "-X k8s.io/component-base/version."
	return Module{
		Name:         "kubernetes",
		Require:      append([]string{"k8s.io/kubernetes " + backend.KubernetesVersion}, raised...),
		Programs:     programs,
		LinkFlags:    set + "gitVersion=" + backend.KubernetesVersion + " " + set + "gitMajor=1 " + set + "gitMinor=" + backend.KubernetesMinor,
		replacements: publishedStaging,
	}
}

// publishedStaging points the modules that Kubernetes keeps in its own tree, and so requires at v0.0.0, to their releases.
func publishedStaging(ctx context.Context, dir string) (string, error) {
	var download struct{ GoMod string }
	if err := askGo(ctx, dir, &download, "mod", "download", "-json", "k8s.io/kubernetes@"+backend.KubernetesVersion); err != nil {
		return "", err
	}
	var goMod struct {
		Require []struct{ Path, Version string }
	}
	if err := askGo(ctx, dir, &goMod, "mod", "edit", "-json", download.GoMod); err != nil {
		return "", err
	}
	var lines strings.Builder
	for _, module := range goMod.Require {
		if strings.HasPrefix(module.Path, "k8s.io/") && module.Version == "v0.0.0" {
			fmt.Fprintf(&lines, "replace %[1]s => %[1]s v0%s\n", module.Path, strings.TrimPrefix(backend.KubernetesVersion, "v1"))
		}
	}
	return lines.String(), nil
}

func askGo[T any](ctx context.Context, dir string, answer *T, args ...string) error {
	output, err := runGo(ctx, dir, runtime.GOOS, args...)
	if err != nil {
		return err
	}
	return json.Unmarshal(output, answer)
}
