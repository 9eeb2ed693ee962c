package limits

import (
	"context"
	"fmt"
	"testing"

	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/sim/result"
)

func workload(apiVersion, kind, spec string) string {
	return fmt.Sprintf(`Given a cluster
		When I apply:
		"""
		{apiVersion: %s, kind: %s, metadata: {name: a}, spec: {%s}}
		"""
		`, apiVersion, kind, spec)
}

func TestPodsAreLimited(t *testing.T) {
	const (
		pods    = "selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}"
		jobPods = "template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}"
		tooMany = ` "a" asks for 1000000 pods`
		wait    = "\nThen within 1m Pod \"none\" exists"
	)
	r := &runner.Runner{Vocabulary: core.Vocabulary(), Backend: simulated.New(), T: t}
	r.Vocabulary.AddController("scaler", vocab.Controller{Setup: func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(&appsv1.Deployment{}).Complete(reconcile.Func(func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			d, scale := &appsv1.Deployment{}, &autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: 1_000_000}}
			d.Namespace, d.Name = req.Namespace, req.Name
			return ctrl.Result{}, mgr.GetClient().SubResource("scale").Update(ctx, d, client.WithSubResourceBody(scale))
		}))
	}})
	for _, kind := range []string{"Deployment", "ReplicaSet", "StatefulSet"} {
		expect(t, r, workload("apps/v1", kind, "replicas: 1000000, "+pods)+wait, result.CheckBadInput, "a.feature:6: "+kind+tooMany)
		expect(t, r, workload("apps/v1", kind, pods)+`And I set spec.replicas of `+kind+` "a" to 1000000`+wait, result.CheckBadInput, "a.feature:8: "+kind+tooMany)
	}
	expect(t, r, workload("batch/v1", "Job", "parallelism: 1000000, "+jobPods)+wait, result.CheckBadInput, "Job"+tooMany)
	expect(t, r, workload("batch/v1", "Job", "parallelism: 1000000, completions: 2, "+jobPods)+wait, result.CheckStep, "none")
	expect(t, r, workload("apps/v1", "Deployment", pods)+`And the controller "scaler" is running`+wait, result.CheckUnmodelled, `as "scaler" wrote it, Deployment`+tooMany)
}
