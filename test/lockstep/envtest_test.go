//go:build envtest && linux

package lockstep_test

import (
	"testing"

	"github.com/righting-harness/righting/clusters/envtest"
)

func TestOnEnvtestAWebhookIsCalledWhereItsServiceLeads(t *testing.T) {
	on := envtest.New()
	defer func() { _ = on.Close() }()
	checkUnusualWebhookPort(t, on)
}
