//go:build linux

package lockstep_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

const secret = "When I apply:\n\"\"\"\n{apiVersion: v1, kind: Secret, metadata: {name: a}}\n\"\"\"\nThen Secret \"a\" exists"

func TestAStartWaitsForInstalledWebhooks(t *testing.T) {
	for name, c := range map[string]struct {
		installed, listensAfter, says string
		from                          time.Duration
	}{
		"that come late":    {"is installed", "30s", "the copier objects", 30 * time.Second},
		"that never come":   {"is installed", "1h", "no running controller serves", 50 * time.Second},
		"that are left out": {"is installed without webhooks", "1h", "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			o := runScenario(t, 1, shipped+settings+`And "testdata/hooked.yaml" `+c.installed+
				"\nAnd the environment variable LISTEN_AFTER is "+ref.Quote(c.listensAfter)+"\n"+running+secret)
			message := cmp.Or(o.Result.Failure, &result.Failure{}).Message
			applied := o.Trace.Events[slices.IndexFunc(o.Trace.Events, func(e trace.Event) bool { return e.Kind == "Secret" && e.Name == "a" })].At
			if !strings.Contains(message, c.says) || c.says == "" && message != "" || applied < c.from || applied > c.from+5*time.Second {
				t.Errorf("the user acts at %v, and the run says %q", applied, message)
			}
		})
	}
}

func TestAWebhookIsCalledWhereItsServiceLeads(t *testing.T) {
	checkUnusualWebhookPort(t, simulated.New())
}

// The Service's port 443 leads to another server, and neither of the webhook's ports is a default.
func checkUnusualWebhookPort(t *testing.T, on backend.Backend) {
	o := runOn(t, on, nil, 1, shipped+settings+`And "testdata/hooked-elsewhere.yaml" is installed
And the environment variable WEBHOOK_PORT is "10250"
And the environment variable METRICS_PORT is "8443"
`+running+secret)
	if message := cmp.Or(o.Result.Failure, &result.Failure{}).Message; !strings.Contains(message, "the copier objects") {
		t.Errorf("the webhook was to refuse the Secret, and the run says %q", message)
	}
}
