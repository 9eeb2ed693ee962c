package starter

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
)

const crdYAML = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dbs.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: DB, plural: dbs}
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

// operator watches DBs, and if it works makes each Ready in a single write.
func operator(works bool) func(ctrl.Manager) error {
	newDB := func(name types.NamespacedName) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "example.com/v1", "kind": "DB", "metadata": map[string]any{"namespace": name.Namespace, "name": name.Name},
		}}
	}
	ready := client.RawPatch(types.MergePatchType, []byte(`{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`))
	return func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(newDB(types.NamespacedName{})).Complete(reconcile.Func(func(ctx context.Context, r ctrl.Request) (ctrl.Result, error) {
			if !works {
				return ctrl.Result{}, nil
			}
			return ctrl.Result{}, client.IgnoreNotFound(mgr.GetClient().Status().Patch(ctx, newDB(r.NamespacedName), ready))
		}))
	}
}

func TestWhatIsWrittenPassesOnlyAnOperatorThatWorksInEachLife(t *testing.T) {
	sleeps, exits := func(ctrl.Manager) error { return nil }, func(ctrl.Manager) error { return errors.New("the lock file exists") }
	for project, changes := range map[string]map[string]string{"with a goal": {}, "without a goal": {"internal/controller/db_controller.go": ""}} {
		changes["config/default/all.yaml"] = crdYAML
		dir := scaffold(t, changes)
		write(t, dir)
		scenarios, err := feature.Load([]string{filepath.Join(dir, "features")})
		if err != nil {
			t.Fatal(err)
		}
		for name, c := range map[string]struct {
			first, later func(ctrl.Manager) error
			// passes is about the scenario without a fault, and the one with a crash.
			passes []bool
		}{
			"works":             {operator(true), operator(true), []bool{true, true}},
			"sleeps":            {sleeps, sleeps, []bool{false, false}},
			"only watches":      {operator(false), operator(false), []bool{false, false}},
			"then exits":        {operator(true), exits, []bool{true, false}},
			"then sleeps":       {operator(true), sleeps, []bool{true, false}},
			"then only watches": {operator(true), operator(false), []bool{true, false}},
		} {
			var passes []bool
			var failures []*result.Failure
			for _, scenario := range scenarios {
				r, next := &runner.Runner{Vocabulary: core.Vocabulary(), Backend: simulated.New(), T: t}, c.first
				r.Vocabulary.AddController("shop", vocab.Controller{Setup: func(mgr ctrl.Manager) error {
					setup := next
					next = c.later
					return setup(mgr)
				}})
				got := r.Run(t.Context(), runner.Job{Scenario: scenario, Seed: 1}).Result
				passes, failures = append(passes, got.Verdict == result.Passed), append(failures, got.Failure)
			}
			if !slices.Equal(passes, c.passes) {
				t.Errorf("%s, an operator that %s: passes %v, want %v: %v", project, name, passes, c.passes, failures)
			}
		}
	}
}
