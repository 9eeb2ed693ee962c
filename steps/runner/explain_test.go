package runner_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/sim/plan"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/reports"
)

func diagnosed(t *testing.T, c trial) plan.Outcome {
	t.Helper()
	runner, job, _ := c.prepare(t)
	job.Diagnose = true
	outcome := runner.Run(t.Context(), job)
	if outcome.Result.Failure == nil {
		t.Fatal("it passed")
	}
	return outcome
}

func TestAFailureExplainsItself(t *testing.T) {
	const refused = running + "And the next create of ConfigMap by \"db\" fails with 500" + apply + ready
	idle := func(*round) error { return nil }
	soured := map[ctrl.Manager]bool{}
	wideCheck := func(s *righting.Suite) {
		s.Check("the Database/node is fine", "the Database is fine", func(w *righting.World, _ righting.Args) error {
			w.Get("", "Database", "orders")
			w.List("", "ConfigMap")
			w.List("", "Node")
			return errors.New("it is not, on node-1")
		})
	}
	for name, c := range map[string]struct {
		trial
		shown    []string
		notShown string
	}{
		"a slow controller": {
			trial: trial{steps: running + `And every create of ConfigMap by "db" fails with 500 for 5m` + apply + ready},
			shown: []string{`"db" is backing off`, "waiting longer", "db#1 create ConfigMap/orders (operator_test.go:", "the clean run went on to create ConfigMap/orders (db)"},
		},
		"a lost wake-up": {trial: trial{steps: refused, habit: func(r *round) error { _ = tend(r); return nil }}, shown: []string{`"db" is idle`, "touching the object: yes"}},
		"a terminal error": {
			trial: trial{steps: running + apply + ready, habit: func(*round) error { return reconcile.TerminalError(errors.New("no")) }},
			shown: []string{`"db" is idle: it gave up`},
		},
		"a bad memory": {
			trial: trial{steps: refused, habit: func(r *round) error {
				soured[r.mgr] = soured[r.mgr] || tend(r) != nil
				return nil
			}},
			shown: []string{"a restart: yes"},
		},
		"a bad stored state":                        {trial: trial{steps: refused, habit: givesUp}, shown: []string{`Database "orders", unchanged for`, "failedAt: 1", "cannot leave the stored state"}},
		"no fault, so no blame on the stored state": {trial: trial{steps: running + apply + ready, habit: idle}, notShown: "cured by"},
		"nor while the fault lasts": {
			trial: trial{steps: running + withVault + `And service "vault" goes offline` + apply + ready, habit: thenTend(askVault)}, notShown: "cured by",
		},
		"a blocked reconcile": {
			trial: trial{steps: running + `And the next create of ConfigMap by "db" hangs` + apply + ready}, shown: []string{`"db" is blocked`, "operator_test.go:"},
		},
		"polling": {
			trial: trial{steps: running + apply + ready, habit: func(r *round) error { r.result.RequeueAfter = time.Minute; return nil }},
			shown: []string{`"db" is polling`},
		},
		"a stuck deletion": {
			trial: trial{steps: settled + held + "When I delete Database \"orders\" in the foreground\nThen within 1m Database \"orders\" is gone"},
			shown: []string{`finalizer foregroundDeletion on Database "orders"`, `dependent ConfigMap "orders", with finalizers [test.io/hold]`},
		},
		"the object that a check is about": {
			trial: trial{steps: settled + "Then the Database is fine", register: wideCheck}, shown: []string{`stuck      Database "orders"`}, notShown: `stuck      Node`,
		},
		"the user's own object, where no kind is named": {
			trial: trial{steps: settled + "Then the node is fine", register: wideCheck}, shown: []string{`stuck      Database "orders"`}, notShown: `stuck      Node`,
		},
		"not the objects that a selector leaves out": {
			trial: trial{steps: settled + `Then the number of ConfigMap labelled "absent" is 1`}, notShown: "stuck",
		},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := diagnosed(t, c.trial)
			var screen strings.Builder
			reports.NewConsole(&screen).Scenario(outcome.Result, outcome.Trace.Events)
			for _, want := range c.shown {
				if !strings.Contains(screen.String(), want) {
					t.Errorf("%q is not in:%s", want, &screen)
				}
			}
			if c.notShown != "" && strings.Contains(screen.String(), c.notShown) || outcome.Result.Failure.Replay != "" {
				t.Errorf("%q or a difference between runs is in:%s", c.notShown, &screen)
			}
		})
	}
}

func TestASeedThatDoesNotReplayShowsTheFirstDifference(t *testing.T) {
	runs := 0
	for want, h := range map[string]habit{
		`"db update Database/orders/status" wrote …`: func(r *round) error {
			if r.status("token") != nil {
				return nil
			}
			return r.report(map[string]any{"token": rand.Text()})
		},
		`had "db create ConfigMap/run-1 in main: 201", and the second "db create ConfigMap/run-2`: func(r *round) error {
			runs++
			return r.Create(r.ctx, &corev1.ConfigMap{ObjectMeta: r.named(fmt.Sprint("run-", runs))})
		},
	} {
		outcome := diagnosed(t, trial{habit: h, steps: running + apply + "And I wait 1s\nThen Database \"orders\" is gone"})
		if got := outcome.Result.Failure.Replay; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestSecretsAreInNoOutput(t *testing.T) {
	careless := func(r *round) error {
		var login corev1.Secret
		if err := r.Get(r.ctx, client.ObjectKey{Namespace: "default", Name: "login"}, &login); err != nil {
			return err
		}
		key := string(login.Data["key"])
		ctrl.LoggerFrom(r.ctx).Info("logging in with "+key, "data", login.Data, "secret", &login, "url", "postgres://me:in-a-url@db")
		return errors.Join(r.report(map[string]any{"note": "tried " + key, "adminPassword": "in-a-field"}), errors.New("refused: "+key))
	}
	forgetful := func(r *round) error {
		if err := tend(r); err != nil || r.status("errors") != nil {
			return errors.Join(err, countErrors(r), r.Create(r.ctx, &corev1.Secret{ObjectMeta: r.named("made")}))
		}
		return client.IgnoreAlreadyExists(r.Create(r.ctx, &corev1.Secret{ObjectMeta: r.named("made"), StringData: map[string]string{"key": "of-a-clean-run"}}))
	}
	login := "When I apply:" + block(`{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {key: "hunter2 & <co>"}}`)
	for name, c := range map[string]trial{
		"in logs, errors and a status": {habit: careless, steps: running + login + apply + "Then within 1s Database \"orders\" has status.note \"\"\n" +
			`When I set stringData.key of Secret "login" to "in-a-skipped-step"`},
		"in a password field": {habit: careless, steps: running + login + apply + `Then within 1s Database "orders" has status.adminPassword ""`},
		"in what was found":   {steps: installed + login + `Then Secret "login" has data.key "in-a-goal"`},
		"in a bad step":       {steps: installed + `When I set stringData.key of Secret "login" in cluster "typo" to "in-a-goal"`},
		"in a panic":          {habit: func(r *round) error { panic(careless(r)) }, steps: running + login + apply + ready},
		"in a clean run":      {habit: forgetful, steps: refusedOnce + "And status of Database may differ between runs" + apply + ready + sameEnd},
	} {
		t.Run(name, func(t *testing.T) {
			output := allOutput(t, diagnosed(t, c))
			for _, secret := range []string{"hunter2", "in-a-url", "in-a-field", "in-a-skipped-step", "in-a-goal", "of-a-clean-run"} {
				asBytes := strings.Trim(fmt.Sprintf("%d", []byte(secret)), "[]")
				for _, spelling := range []string{secret, asBytes, base64.StdEncoding.EncodeToString([]byte(secret))[:8]} {
					if at := strings.Index(output, spelling); at >= 0 {
						t.Errorf("a secret shows in %q", output[max(0, at-100):min(len(output), at+100)])
					}
				}
			}
		})
	}
}

// allOutput is an outcome on the console, and as it leaves a worker: all that any report is made from.
func allOutput(t *testing.T, outcome plan.Outcome) string {
	t.Helper()
	var output strings.Builder
	reports.NewConsole(&output).Scenario(outcome.Result, outcome.Trace.Events)
	if err := json.NewEncoder(&output).Encode(outcome); err != nil {
		t.Fatal(err)
	}
	return output.String()
}
