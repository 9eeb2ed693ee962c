package apitest

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	_ "github.com/righting-harness/righting/clusters/simulated/upstream"
)

const basicVariable = "RIGHTING_TEST_BASIC_RULES"

func TestMain(m *testing.M) {
	if os.Getenv(basicVariable) != "" {
		rules.Upstream = nil
	}
	m.Run()
}

// The choice of rules holds for a whole process. Tests whose names start with TestUpstream need Kubernetes' own.
func TestUpstreamIsOptional(t *testing.T) {
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.skip=^TestUpstream")
	again.Env = append(os.Environ(), basicVariable+"=1")
	if output, err := again.CombinedOutput(); err != nil {
		t.Errorf("with the basic rules: %v\n%s", err, output)
	}
}

// "go mod tidy" loads the packages that a module imports, and what their tests import.
func TestUpstreamIsNoDependencyOfTheGoAPI(t *testing.T) {
	const module = "github.com/righting-harness/righting"
	list := func(args ...string) []string {
		output, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-deps", "-tags=envtest,kind"}, args...)...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(output))
	}
	isUpstream := func(path string) bool { return strings.HasPrefix(path, "k8s.io/kubernetes/") }
	ours := slices.DeleteFunc(list(module, module+"/cmd", module+"/clusters/kind"), func(path string) bool { return !strings.HasPrefix(path, module) })
	if slices.ContainsFunc(list(append([]string{"-test"}, ours...)...), isUpstream) {
		t.Error(`a package of the Go API, or a test of one, imports k8s.io/kubernetes; "go mod why k8s.io/kubernetes" may show how`)
	}
	if !slices.ContainsFunc(list(module+"/cmd/righting"), isUpstream) {
		t.Error("the command does not link it")
	}
}
