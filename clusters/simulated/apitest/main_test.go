package apitest

import (
	"os"
	"os/exec"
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
