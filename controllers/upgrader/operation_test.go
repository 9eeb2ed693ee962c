package upgrader

import (
	"testing"

	"github.com/righting-harness/righting/controllers/upgrader/api"
)

func TestAnInvalidGroupStopsAnOperationUntilARetry(t *testing.T) {
	r, op := &OperationReconciler{}, &api.Operation{}
	op.Status.Steps = []api.Step{{Name: "planned"}}
	pass := func(groups ...api.RuntimeTaskGroup) (goesOn bool) {
		acceptEdit(op)
		next, err := r.advance(t.Context(), op, groups)
		if err != nil {
			t.Fatal(err)
		}
		return next != nil
	}
	if pass(api.RuntimeTaskGroup{Spec: api.GroupSpec{Step: "stray"}}) || pass() {
		t.Errorf("it went on unasked, as %+v", op.Status.Outcome)
	}
	if op.Generation++; !pass() {
		t.Errorf("a retry left it %+v", op.Status.Outcome)
	}
}
