//go:build limits

package limits

import (
	"context"
	"testing"

	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/sim/result"
)

// It has a tag of its own, which the script gives, because the steps take about 20 s.
func TestSchedulerStepsAreLimited(t *testing.T) {
	r := &runner.Runner{Vocabulary: core.Vocabulary(), Backend: simulated.New(), T: t}
	r.Vocabulary.AddController("spinner", vocab.Controller{Setup: func(mgr manager.Manager) error {
		return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			for ctx.Err() == nil {
				_ = mgr.GetCache().Get(ctx, client.ObjectKey{Name: "absent"}, &corev1.Node{}) // each read is a step
			}
			return nil
		}))
	}})
	expect(t, r, "Given a cluster\nAnd the controller \"spinner\" is running\nWhen I wait 1h", result.CheckHotLoop, "2000000 scheduler steps")
}
