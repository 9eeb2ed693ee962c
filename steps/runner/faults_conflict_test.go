package runner_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting/sim/result"
)

// dropsConflicts counts on the other writer's event to wake it.
func dropsConflicts(r *round) error {
	if err := tend(r); !apierrors.IsConflict(err) {
		return err
	}
	return nil
}

func TestAConflictIsARealOne(t *testing.T) {
	const (
		theirs   = "someone else patch Database/orders 200"
		conflict = `update Database/orders/status 409 Operation cannot be fulfilled on databases.db.test "orders": the object has been modified`
	)
	given := func(fault string) string { return running + "And " + fault + apply + ready }
	patches := func(patch func(*round) client.Patch) habit {
		return thenTend(func(r *round) error {
			if r.db.GetLabels()["seen"] != "" {
				return nil
			}
			return r.Patch(r.ctx, r.db, patch(r))
		})
	}
	blindly := patches(func(*round) client.Patch {
		return client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"seen":"yes"}}}`))
	})
	withLock := patches(func(r *round) client.Patch {
		return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"labels":{"seen":"yes"}}}`, r.db.GetResourceVersion()))
	})
	trials{
		"a concurrent write": {
			habit: dropsConflicts, steps: given(`someone else changes Database "orders" before its next update by "db"`) + sameEnd, shows: []string{theirs, conflict},
		},
		"of the status": {steps: given(`someone else changes Database before its 1st update of the status by "db"`), shows: []string{theirs, conflict}},
		"of itself":     {steps: given(`someone else changes Database before its next update of itself by "db" <--`), check: result.CheckUnfired},
		"a built-in kind": {
			steps: settled + `And someone else changes ConfigMap "orders" before its next update by "db"` + resize + resized,
			shows: []string{"someone else patch ConfigMap/orders 200", "update ConfigMap/orders 409"},
		},
		"a patch with no condition": {
			habit: blindly, steps: given(`someone else changes Database before its next patch by "db"`), shows: []string{theirs, "db#1 patch Database/orders 200"},
		},
		"409":                   {habit: dropsConflicts, steps: given(`the next update of Database by "db" fails with 409`), shows: []string{theirs, conflict}},
		"409 of a locked patch": {habit: withLock, steps: given(`the next patch of Database by "db" fails with 409`), shows: []string{theirs, "db#1 patch Database/orders 409"}},
		"409 of a blind patch":  {habit: blindly, steps: given(`the next patch of Database by "db" fails with 409`), shows: []string{"patch Database/orders 409"}, lacks: theirs},
		"409 of a built-in kind": {
			steps: settled + `And the next update of ConfigMap by "db" fails with 409` + resize + resized,
			shows: []string{"someone else patch ConfigMap/orders 200", "update ConfigMap/orders 409"},
		},
		"409 that lasts":  {habit: dropsConflicts, steps: given(`every update of Database by "db" fails with 409 for 30s`), shows: []string{conflict, theirs}},
		"before a create": {steps: running + `And someone else changes Pod before its next create by "db"`, check: result.CheckBadInput, says: "an update, a patch or a delete"},
		"of the spec":     {steps: running + `And someone else changes Pod before its next update of the spec by "db"`, check: result.CheckBadInput, says: "of the status"},
	}.run(t)
}

func TestInjectedErrorsAreInTheServersWords(t *testing.T) {
	logs := func(r *round) error {
		err := tend(r)
		if status, refused := err.(apierrors.APIStatus); refused && status.Status().Details != nil {
			ctrl.LoggerFrom(r.ctx).Info(fmt.Sprintf("of %s/%s: %v", status.Status().Details.Kind, status.Status().Details.Name, err))
		}
		return err
	}
	fails := func(how string) string {
		return running + `And the next create of ConfigMap by "db" fails with ` + how + apply + ready
	}
	trials{
		"403": {
			habit: logs, steps: fails("403"),
			shows: []string{`of configmaps/orders: configmaps "orders" is forbidden: User "db" cannot create resource "configmaps" in API group "" in the namespace "default"`},
		},
		"404":       {habit: logs, steps: fails("404"), shows: []string{`of configmaps/orders: configmaps "orders" not found`}},
		"a message": {habit: logs, steps: fails(`403 and the message "exceeded quota"`), shows: []string{`of configmaps/orders: configmaps "orders" is forbidden: exceeded quota`}},
		"a message that lasts": {
			steps: running + `And every create of ConfigMap by "db" fails with 500 and the message "disk full" for 2s` + apply + ready,
			shows: []string{"Internal error occurred: disk full"},
		},
		"a message with no answer": {steps: running + `And the next get of Pod by "db" fails with a network error and the message "x"`, check: result.CheckBadInput, says: "no message"},
	}.run(t)
}

func TestAStreamingListIsAListAndARead(t *testing.T) {
	readsSecrets := thenTend(func(r *round) error { return r.List(r.ctx, &corev1.SecretList{}) })
	for _, verb := range []string{"read", "list"} {
		trial{
			habit: readsSecrets, shows: []string{"watch Secret 403", "list Secret 403"},
			steps: running + "And every " + verb + ` of Secret by "db" fails with 403 for 20s` + apply + "Then for 15s the number of ConfigMap is 0" + ready,
		}.run(t)
	}
}
