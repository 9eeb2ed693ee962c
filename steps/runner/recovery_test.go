package runner_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/sim/result"
)

const (
	refusedOnce = running + "And deadlines start 20m after the last fault stops\nAnd the next create of ConfigMap by \"db\" fails with 500\n"
	stays       = "And it recovers, and stays recovered for 5m\n"
	sameEnd     = "And the end state is that of a run without faults\n"
	noLeftovers = "And nothing is left after a deletion\n"
)

// givesUp stops at its first error, until the spec changes.
func givesUp(r *round) error {
	if r.status("failedAt") == r.db.GetGeneration() {
		return nil
	}
	if tend(r) != nil {
		return r.report(map[string]any{"failedAt": r.db.GetGeneration()})
	}
	return nil
}

// onError tends, and does something more if that meets a 500.
func onError(then habit) habit {
	return func(r *round) error {
		err := tend(r)
		if apierrors.IsInternalError(err) {
			return errors.Join(err, then(r))
		}
		return err
	}
}

func makeSpare(r *round) error {
	return client.IgnoreAlreadyExists(r.Create(r.ctx, &corev1.Secret{ObjectMeta: r.named("spare")}))
}

func countErrors(r *round) error { return r.report(map[string]any{"errors": int64(1)}) }

func TestEachCheckCatchesItsOwnKindOfBug(t *testing.T) {
	const goes = "When I delete Database \"orders\"\nThen within 1m Database \"orders\" is gone\n"
	flaps := func(r *round) error { // for ever, once it has met an error
		if r.result.RequeueAfter = time.Minute; r.status("errors") != nil && time.Now().Minute()%4 == 3 {
			return r.report(map[string]any{"phase": "Broken"})
		}
		return onError(countErrors)(r)
	}
	generates := onError(func(r *round) error {
		return r.Create(r.ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "spare-"}})
	})
	exits := func(s *righting.Suite) {
		s.Controller("quitter", righting.Controller{Setup: func(mgr ctrl.Manager) error {
			return mgr.Add(manager.RunnableFunc(func(context.Context) error { time.Sleep(time.Second); return errors.New("bored") }))
		}})
	}
	mapsBadly := func(s *righting.Suite) {
		s.Controller("mapper", righting.Controller{Setup: func(mgr ctrl.Manager) error {
			boom := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request { panic("boom") })
			return ctrl.NewControllerManagedBy(mgr).Named("mapper").Watches(&corev1.Secret{}, boom).Complete(reconcile.Func(nil))
		}})
	}
	all := trials{
		"converges":       {habit: givesUp, steps: refusedOnce + apply + ready, check: result.CheckConverges},
		"stays-recovered": {habit: flaps, steps: refusedOnce + apply + ready + stays, check: result.CheckStaysRecovered, says: "Broken"},
		"no-panic": {
			habit: func(*round) error { panic("boom") }, steps: running + apply + "And I wait 1s", check: result.CheckPanic, says: "recovery_test.go:",
		},
		"no-panic, in a map function": {
			register: mapsBadly, steps: "Given a cluster\nAnd the controller \"mapper\" is running\nWhen I apply:" + block(`{apiVersion: v1, kind: Secret, metadata: {name: a}}`) + "And I wait 1s",
			check: result.CheckPanic, says: "recovery_test.go:",
		},
		"no-hang": {
			habit: askVault, steps: running + withVault + `And service "vault" goes silent` + apply + "And I wait 11m", check: result.CheckHang, says: "operator_test.go:",
		},
		"no-hang, with a limit": {
			habit: func(*round) error { time.Sleep(time.Minute); return nil },
			steps: running + "And a reconcile may take at most 30s" + apply + "And I wait 31s", check: result.CheckHang, says: "within 30s",
		},
		"no-exit, after a fault": {
			register: exits, check: result.CheckExit, says: "bored",
			steps: running + "When \"db\" is killed\nAnd the controller \"quitter\" is running\nWhen I wait 2s",
		},
		"no-exit": {register: exits, steps: "Given a cluster\nAnd the controller \"quitter\" is running\nWhen I wait 2s", check: result.CheckExit, says: "bored"},
		"same-end-state, a field": {
			habit: onError(countErrors), steps: refusedOnce + apply + ready + sameEnd, check: result.CheckEndState, says: "status.errors 1, where a clean run has none",
		},
		"same-end-state, a missing object": {
			habit: func(r *round) error { _ = makeSpareOnce(r); return tend(r) }, check: result.CheckEndState, says: `Secret "spare" is missing`,
			steps: running + `And every create of Secret by "db" fails with 500 for 1m` + apply + ready + sameEnd,
		},
		"same-end-state, a made-up name": {habit: generates, steps: refusedOnce + apply + ready + sameEnd, check: result.CheckEndState, says: `Secret "spare-`},
		"no-leftovers, a child":          {habit: onError(makeSpare), steps: refusedOnce + apply + ready + goes + noLeftovers, check: result.CheckLeftovers, says: `Secret "spare" is left`},
		"no-leftovers, a finalizer": {
			steps: settled + held + "When I delete ConfigMap \"orders\"\n" + noLeftovers, check: result.CheckLeftovers, says: "still being deleted",
		},
	}
	all.run(t)
	for name, c := range all {
		c.steps, c.check, c.says = fmt.Sprintf("Given the check %s is waived\n%s\nThen the number of Node is 1", c.check, c.steps), "", ""
		if strings.Contains(c.steps, "quitter") {
			c.check, c.says = result.CheckUntested, "made no request"
			c.steps = strings.Replace(strings.Replace(c.steps, " <--", "", 1), `"quitter" is running`, `"quitter" is running <--`, 1)
		}
		t.Run("waived "+name, func(t *testing.T) { c.run(t) })
	}
}

func makeSpareOnce(r *round) error {
	if r.status("phase") != nil {
		return nil
	}
	return makeSpare(r)
}

func TestHotLoops(t *testing.T) {
	echoes := func(r *round) error {
		if err := askVault(r); err != nil {
			return errors.Join(err, r.report(map[string]any{"error": rand.String(8)}))
		}
		return tend(r)
	}
	spins := func(r *round) error { r.result.RequeueAfter = time.Millisecond; return nil }
	trials{
		"of writes, during a fault": {
			habit: echoes, steps: running + withVault + `And service "vault" goes offline for 1m` + apply + ready,
			check: result.CheckHotLoop, says: `"db" retried vault/token`,
		},
		"of reconciles": {habit: spins, steps: running + apply + "And I wait 1m", check: result.CheckHotLoop, says: `"db" reconciled database default/orders`},
		"waived":        {habit: spins, steps: running + "And the check no-hot-loop is waived" + apply + "Then for 12s Database \"orders\" exists"},
	}.run(t)
}

// notes changes its status so many times, and may take a step before each. It then tends.
func notes(times int64, note func(n int64) string, before habit) habit {
	return func(r *round) error {
		n, _ := r.status("count").(int64)
		if n == times {
			return tend(r)
		}
		if err := before(r); err != nil {
			return err
		}
		return r.report(map[string]any{"count": n + 1, "notes": note(n)})
	}
}

func TestAnObjectThatOnlyGrowsIsALoopSooner(t *testing.T) {
	longer, same := func(n int64) string { return strings.Repeat("x", int(n)) }, func(int64) string { return "x" }
	nothing := func(*round) error { return nil }
	makeOne := func(r *round) error {
		made := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "item-"}}
		return errors.Join(controllerutil.SetControllerReference(r.db, made, r.Scheme()), r.Create(r.ctx, made))
	}
	post := func(r *round) error {
		request, _ := http.NewRequestWithContext(r.ctx, http.MethodPost, "http://vault/token", nil)
		response, err := righting.ProcessOf(r.mgr).HTTPClient().Do(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	const steps = running + withVault + apply + ready
	trials{
		"it grows and grows":     {habit: notes(500, longer, nothing), steps: steps, check: result.CheckHotLoop, says: `"db" wrote Database/orders 400 times`},
		"it stops in time":       {habit: notes(350, longer, nothing), steps: steps},
		"it keeps its size":      {habit: notes(500, same, nothing), steps: steps},
		"it lists what it makes": {habit: notes(500, longer, makeOne), steps: steps},
		"it lists what it sends": {habit: notes(500, longer, post), steps: steps},
	}.run(t)
}

func TestTheChecksSpareHealthyHabits(t *testing.T) {
	all := trials{}
	for name, h := range map[string]habit{
		"nothing unusual": tend,
		"a heartbeat": thenTend(func(r *round) error {
			r.result.RequeueAfter = 20 * time.Second
			return r.report(map[string]any{"seenAt": time.Now().Truncate(20 * time.Second).UTC().Format(time.RFC3339)})
		}),
		"no-op updates": thenTend(func(r *round) error {
			r.result.RequeueAfter = 20 * time.Second
			return r.Update(r.ctx, r.db)
		}),
		"a generated name and a random password": thenTend(func(r *round) error {
			var secrets corev1.SecretList
			if err := r.mgr.GetAPIReader().List(r.ctx, &secrets); err != nil || len(secrets.Items) > 0 {
				return err
			}
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "login-"}, StringData: map[string]string{"key": rand.String(12)}}
			if err := errors.Join(controllerutil.SetControllerReference(r.db, secret, r.Scheme()), r.Create(r.ctx, secret)); err != nil {
				return err
			}
			return r.report(map[string]any{"login": secret.Name, "token": rand.String(12)})
		}),
		"a condition that only trouble adds": onError(func(r *round) error {
			return r.report(map[string]any{"conditions": []any{map[string]any{"type": "Degraded", "status": "False", "reason": "Recovered"}}})
		}),
		"Events about errors": onError(func(r *round) error {
			r.mgr.GetEventRecorder("db").Eventf(r.db, nil, corev1.EventTypeWarning, "Failed", "Tend", "failed")
			return nil
		}),
		"the words of controller-runtime in its log": thenTend(func(r *round) error {
			ctrl.LoggerFrom(r.ctx).V(5).Info("Reconciling")
			return nil
		}),
	} {
		all[name+", deleted"] = trial{habit: h, steps: refusedOnce + apply + ready + "When I delete Database \"orders\"\n" + noLeftovers}
		all[name] = trial{habit: h, steps: refusedOnce + apply + ready + "And I wait 6m\n" + stays + sameEnd}
	}
	all.run(t)
}

func TestWhatRecoveringMeans(t *testing.T) {
	const longRefusal = "And every create of ConfigMap by \"db\" fails with 500 for 10m"
	retry := "And when it stops and waits, its user does this:" + block(`When I set spec.retry of Database "orders" to true`)
	trials{
		"back-off misses a bare deadline": {steps: running + longRefusal + apply + ready, check: result.CheckStep},
		"grace allows for it":             {steps: running + "And deadlines start 20m after the last fault stops\n" + longRefusal + apply + ready + stays},
		"too little grace":                {steps: running + "And deadlines start 1s after the last fault stops\nAnd every create of ConfigMap by \"db\" fails with 500 for 11m" + apply + ready, check: result.CheckConverges},
		"no grace without a fault": {
			habit: thenTend(func(*round) error { time.Sleep(2 * time.Minute); return nil }),
			steps: running + "And deadlines start 20m after the last fault stops" + apply + ready, check: result.CheckStep,
		},
		"the user's retry":              {habit: givesUp, steps: refusedOnce + retry + apply + ready + stays, shows: []string{"step When I set spec.retry"}},
		"no retry without a fault":      {habit: func(*round) error { return nil }, steps: running + retry + apply + ready, check: result.CheckStep, lacks: "step When I set spec.retry"},
		"one retry for a fault":         {steps: refusedOnce + retry + apply + "Then within 1m Database \"orders\" has status.replicas 9", check: result.CheckConverges},
		"a field that may differ":       {habit: onError(countErrors), steps: refusedOnce + "And status.errors of Database may differ between runs" + apply + ready + sameEnd},
		"another field that may differ": {habit: onError(countErrors), steps: refusedOnce + "And status.error of Database may differ between runs" + apply + ready + sameEnd, check: result.CheckEndState},
		"a kind that may differ":        {habit: onError(makeSpare), steps: refusedOnce + "And Secret may differ between runs" + apply + ready + sameEnd},
		"a clean run that fails": {
			habit: func(*round) error { return nil }, steps: refusedOnce + apply + "Then within 1m Database \"orders\" has status.phase \"Ready\" <--\n" + sameEnd,
			check: result.CheckStep, says: "does not pass even without faults",
		},
	}.run(t)
}

func TestChaosIsToldOfTheFieldsWhereAMistakeCanBeUndone(t *testing.T) {
	runner, job, _ := trial{steps: running + "And a mistake in spec.ports cannot be undone" + apply}.prepare(t)
	job.Survey = true
	inventory := runner.Run(t.Context(), job).Inventory
	if got := fmt.Sprint(inventory.Targets, inventory.Controllers, inventory.Fields); got != `[{cluster main 1}] [db] [{4 Database "orders" spec.replicas 1}]` {
		t.Errorf("got %s", got)
	}
}

func TestAManagerThatStartsDuringAnOutageMayExit(t *testing.T) {
	trial{
		steps: running + "When \"db\" is stopped\nAnd cluster \"main\" goes offline for 10m\nAnd \"db\" is started\nAnd I wait 20m" + apply + ready,
		shows: []string{"db#2 exited"},
	}.run(t)
}
