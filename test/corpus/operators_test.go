//go:build corpus && linux

package corpus

import (
	"slices"
	"strings"
)

// operator is a pinned module, the flags that it needs, and what explore must make of it.
type operator struct {
	name, module string
	// flags may begin a path with SEALED, which is the folder that ./seal writes.
	flags string
	mains []string
	// learns is a part of the line about its first sample.
	learns string
}

var operators = []operator{
	{"kuberay", "github.com/ray-project/kuberay/ray-operator@v1.5.0", "", []string{"."}, `RayCluster "raycluster-kuberay": state ready`},
	{"prometheus-operator", "github.com/prometheus-operator/prometheus-operator@v0.94.2", "", []string{"./cmd/operator"}, `Prometheus "prometheus": Available=True`},
	{"argo-rollouts", "github.com/argoproj/argo-rollouts@v1.10.0", "", []string{"./cmd/rollouts-controller"}, "Available=True"},
	{"reloader", "github.com/stakater/Reloader@v1.4.22", "--sample testdata/reloader.yaml", []string{"."}, `Deployment "shop": Available=True`},
	{"kro", "github.com/kubernetes-sigs/kro@v0.9.4", "", []string{"./cmd/controller"}, "Ready=True"},
	{"sealed-secrets", "github.com/bitnami/sealed-secrets@v0.40.0", "--install SEALED/key.yaml --sample SEALED/sample.yaml", []string{"./cmd/controller"}, "Synced=True, 1 Secret"},
	{"spark-operator", "github.com/kubeflow/spark-operator/v2@v2.6.1", "", []string{"./cmd/operator"}, "state Ready"},
	{"keda", "github.com/kedacore/keda/v2@v2.20.2", "--sample testdata/keda.yaml", []string{"./cmd/operator", "./cmd/webhooks"}, `ScaledObject "shop": Ready=True`},
	{"kustomize-controller", "github.com/fluxcd/kustomize-controller@v1.9.6",
		"--install github.com/fluxcd/source-controller@v1.9.6/config/crd --steps testdata/source.steps --sample testdata/flux.yaml --sample testdata/flux-green.yaml",
		[]string{"."}, "Ready=True, 1 ConfigMap"},
}

func named(name string) operator {
	return operators[slices.IndexFunc(operators, func(o operator) bool { return o.name == name })]
}

// at returns another version of the operator.
func (o operator) at(version string) operator {
	module, _, _ := strings.Cut(o.module, "@")
	o.module = module + "@" + version
	return o
}

// with returns the operator under more flags.
func (o operator) with(flags string) operator {
	o.flags += " " + flags
	return o
}

// knownBug was reported to its project, which has a fix for it.
type knownBug struct {
	name string
	// cause is how a finding puts it, and symptom a part of its failure.
	cause, symptom string
	has, without   operator
}

var knownBugs = []knownBug{
	{"sealed-secrets-1599", "Secret of SealedSecret ends wrong after a failure, until it is nudged", "Synced=False",
		named("sealed-secrets"), named("sealed-secrets").with("--config testdata/sealed-secrets-mended.yaml")},
	{"reloader-814", "Deployment ends wrong after a change that it did not see", "unset, where a clean run has",
		named("reloader"), named("reloader").with("--config testdata/reloader-mended.yaml")},
	{"kro-1316", "Shop is never gone with no fault (deleted after what it needs)", "is still being deleted",
		named("kro").with("--sample testdata/kro.yaml").at("v0.9.3"), named("kro").with("--sample testdata/kro.yaml")},
	{"kustomize-controller-1664", "ConfigMap is left over after a failure", "exists, and does not after a clean run",
		named("kustomize-controller").at("v1.7.3"), named("kustomize-controller")},
	{"prometheus-operator-8205", "StatefulSet waits on a broken pod after a corrected mistake", "Available",
		named("prometheus-operator").with("--sample testdata/prometheus.yaml"),
		named("prometheus-operator").with("--sample testdata/prometheus.yaml --config testdata/prometheus-operator-mended.yaml")},
}
