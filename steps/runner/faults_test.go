package runner_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting/sim/result"
)

const (
	create    = "db#1 create ConfigMap/orders "
	withVault = "And a service \"vault\" that answers \"ok\"\n"
	unready   = "\nThen for 59s Database \"orders\" has no status\n"
	unresized = "Then for 59s Database \"orders\" has status.replicas 1"
)

func TestInjectedErrorsAreThoseThatClientsTestFor(t *testing.T) {
	all := trials{}
	for code, is := range map[string]func(error) bool{
		"400": apierrors.IsBadRequest, "401": apierrors.IsUnauthorized, "403": apierrors.IsForbidden, "404": apierrors.IsNotFound,
		"409": apierrors.IsConflict, "410": apierrors.IsResourceExpired, "422": apierrors.IsInvalid, "429": apierrors.IsTooManyRequests,
		"500": apierrors.IsInternalError, "503": apierrors.IsServiceUnavailable, "a time-out": apierrors.IsTimeout,
		"a network error": func(err error) bool { return err != nil && apierrors.ReasonForError(err) == "" },
	} {
		all[code] = trial{
			habit: func(r *round) error {
				err := tend(r)
				ctrl.LoggerFrom(r.ctx).Info(fmt.Sprint("recognised: ", is(err)))
				return err
			},
			steps: running + `And the next create of ConfigMap by "db" fails with ` + code + apply + ready,
			shows: []string{"recognised: true", create + "201"},
		}
	}
	all.run(t)
}

func TestFaultsInRequests(t *testing.T) {
	given := func(fault string) string { return running + withVault + "And " + fault + apply }
	impatient := func(r *round) error {
		ctx, cancel := context.WithTimeout(r.ctx, time.Minute)
		defer cancel()
		r.ctx = ctx
		return tend(r)
	}
	labels := thenTend(func(r *round) error {
		return r.Patch(r.ctx, r.db, client.RawPatch("application/merge-patch+json", []byte(`{"metadata":{"labels":{"seen":"yes"}}}`)))
	})
	trials{
		"so many and no more": {
			steps: given(`the next 2 creates of ConfigMap "ord*" by "db" fail with 500`) + ready,
			shows: []string{create + "500", create + "500", create + "201"}, lacks: "Database/orders/status 500",
		},
		"the nth": {
			habit: thenTend(askVault), steps: given(`the 2nd read of service "vault" by "db" fails with 403`) + "And I wait 1s" + ready,
			shows: []string{"vault/token 200", "vault/token 403", "vault/token 200"},
		},
		"the status alone": {
			habit: labels, steps: given(`every write of the status of Database by "db" fails with 403 for 1m`) + unready + ready,
			shows: []string{"patch Database/orders 200", "orders/status 403"}, lacks: "Database/orders 403",
		},
		"the object itself": {
			habit: func(r *round) error { _ = tend(r); return labels(r) },
			steps: given(`every write of Database "orders" itself by "db" fails with 403 for 1m`) + ready + "When I wait 1s",
			shows: []string{"orders/status 200", "patch Database/orders 403"}, lacks: "status 403",
		},
		"and so does every one": {
			steps: running + `And the next create of ConfigMap by "db" fails with 503, and so does every one for 1m` + "\nAnd I wait 5m" + apply + unready + ready,
		},
		"a rejected credential": {steps: given(`the credential of "db" is rejected for 1m`) + unready + ready, shows: []string{create + "401"}},
		"a lost reply": {
			steps: given(`the reply to the next create of ConfigMap by "db" is lost`) + ready,
			shows: []string{create + "0 the reply was lost"}, lacks: create + "201",
		},
		"a delay":          {steps: given(`the next create of ConfigMap by "db" is delayed by 1m`) + unready + ready, shows: []string{" 60s " + create + "201"}},
		"a hang, given up": {habit: impatient, steps: given(`the next create of ConfigMap by "db" hangs`) + unready + ready, shows: []string{create + "0", create + "201"}},
		"a dry run is marked, and is no creation": {
			habit: thenTend(func(r *round) error {
				return client.IgnoreAlreadyExists(r.Create(r.ctx, &corev1.ConfigMap{ObjectMeta: r.named("orders")}, client.DryRunAll))
			}),
			steps: given(`the next ConfigMap created by "db" vanishes at once`) + ready,
			shows: []string{create + "201 dry run", create + "201 \n", "test delete"},
		},
		"a service": {
			habit: thenTend(askVault), steps: given(`the next get of "/token" on service "vault" by "db" fails with 503`) + ready,
			shows: []string{"get vault/token 503", "get vault/token 200"},
		},
		"vanishes at once": {
			steps: given(`the next ConfigMap created by "db" vanishes at once`) + ready + `And within 1s ConfigMap "orders" exists`,
			shows: []string{create + "201", "test delete ConfigMap/orders 200", create + "201"},
		},
		"vanishes later": {
			steps: given(`the next ConfigMap "orders" created by "db" vanishes after 1m`) + "And I wait 2m" + ready,
			shows: []string{" 60s test delete ConfigMap/orders 200", create + "201"},
		},
		"right after": {
			steps: given(`right after the next create of ConfigMap by "db", the link from "db" to "main" is cut for 1m`) + unready + ready,
			shows: []string{create + "201", "orders/status 0"},
		},
	}.run(t)
}

func TestFaultsInProcesses(t *testing.T) {
	const isGone = "Then for 500ms ConfigMap \"orders\" is gone"
	elected := func() ctrl.Options { return ctrl.Options{LeaderElection: true, LeaderElectionID: "db"} }
	trials{
		"killed":        {steps: settled + `When "db" is killed` + resize + resized, shows: []string{" 1s db#1 killed", " 2s db#2 started"}, lacks: "db#1 update ConfigMap"},
		"killed for":    {steps: settled + `When "db" is killed for 1m` + resize + unresized + resized},
		"killed before": {steps: running + `And "db" is killed before its next create of ConfigMap` + apply + isGone + ready, shows: []string{"db#1 killed", "db#2 create"}},
		"killed after": {
			steps: running + `And "db" is killed after its next create of ConfigMap` + apply + ready,
			shows: []string{create + "0", "db#1 killed", "db#2 update Database/orders/status 200"}, lacks: "db#2 create",
		},
		"the dead write nothing": {
			habit: thenTend(func(r *round) error { r.ctx = context.WithoutCancel(r.ctx); time.Sleep(10 * time.Second); return nil }),
			steps: running + apply + "And I wait 1s\nAnd \"db\" is killed for 1h\nThen for 1m ConfigMap \"orders\" is gone",
		},
		"stopped and started": {
			steps: settled + `When "db" is stopped` + resize + unresized + "\nWhen \"db\" is started" + resized,
			shows: []string{"db#1 asked to stop", "db#1 exited", "db#2 started"},
		},
		"restarted": {steps: settled + `When "db" is restarted` + resize + resized, shows: []string{"db#1 exited", "db#2 update ConfigMap"}},
		"deaf to a stop": {
			options: func() ctrl.Options { return ctrl.Options{GracefulShutdownTimeout: new(time.Duration(-1))} },
			habit:   func(*round) error { time.Sleep(time.Minute); return nil },
			steps:   running + apply + "And I wait 1s\nAnd \"db\" is stopped", check: result.CheckHang, says: "must exit within 30s",
		},
		"the leader": {
			options: elected,
			steps: installed + `And the controller "db" is running with 2 replicas` + apply + ready + `When the leader of "db" is killed for 1h` + resize +
				`Then for 10s Database "orders" has status.replicas 1` + resized,
		},
		"a lost lease is a reason to exit": {
			options: elected, steps: settled + `When the link from "db" to "main" is cut for 1m` + resize + unresized + "\nThen within 5m Database \"orders\" has status.replicas 2",
			shows: []string{"db#1 exited: leader election lost"},
		},
	}.run(t)
}

func TestFaultsInWatches(t *testing.T) {
	const twice = "\nWhen I set spec.replicas of Database \"orders\" to 5\nAnd I wait 1s" + resize
	seen := thenTend(func(r *round) error {
		ctrl.LoggerFrom(r.ctx).Info(fmt.Sprint("sees ", r.replicas()))
		return nil
	})
	trials{
		"held":   {steps: settled + `And "db" sees no changes to Database for 1m` + resize + unresized + resized, lacks: " 61s db#1 watch"},
		"as one": {habit: seen, steps: settled + `And "db" sees the changes to Database in the next 61s as one` + twice + unresized + resized, lacks: "sees 5"},
		"cut":    {steps: settled + `When the watch of "db" on Database is cut` + resize + resized, shows: []string{"is cut", "db#1 watch Database 200"}},
		"expires": {
			steps: settled + `When the watch of "db" on Database expires` + resize + resized, shows: []string{"expires", "db#1 watch Database 200"},
		},
		"a stale view": {
			habit: seen, shows: []string{"db#2 database default/orders: sees 1", "db#2 database default/orders: sees 2"},
			steps: settled + resize + resized + `When "db" is restarted onto a view of Database from 2 changes ago for 1m
				Then within 10s ConfigMap "orders" has data.replicas "1"
				And within 2m ConfigMap "orders" has data.replicas "2"`,
		},
	}.run(t)
}

func TestOutages(t *testing.T) {
	all := trials{}
	for begins, ends := range map[string]string{
		`service "vault" goes offline`:            `service "vault" comes back`,
		`service "vault" goes silent`:             `service "vault" comes back`,
		`the link from "db" to "vault" is cut`:    `the link from "db" to "vault" is restored`,
		`the link from "db" to "main" is cut`:     `the link from "db" to "main" is restored`,
		`the link from "db" to "main" is silent`:  `the link from "db" to "main" is restored`,
		`the link from "db" to "vault" is silent`: `the link from "db" to "vault" is restored`,
		`cluster "main" goes offline`:             `cluster "main" comes back`,
		`cluster "main" is powered off`:           `cluster "main" comes back`,
		`cluster "main" is partitioned`:           `cluster "main" comes back`,
	} {
		const recovers = "\nThen within 2m Database \"orders\" has status.phase \"Ready\""
		start, asks := running+withVault+apply+"And "+begins, thenTend(askVault)
		all[begins+" until it ends"] = trial{habit: asks, steps: start + unready + unready + "When " + ends + "\nAnd I wait 1m" + recovers}
		all[begins+" for a time"] = trial{habit: asks, steps: start + " for 1m" + unready + recovers}
	}
	for _, how := range []string{"goes offline", "is powered off", "is partitioned"} {
		all["a node "+how] = trial{steps: `Given a cluster with 2 nodes
			When node "node-2" ` + how + `
			Then within 2m Node "node-2" has condition Ready=Unknown
			And Node "node-1" has condition Ready=True
			When node "node-2" comes back
			Then within 1m Node "node-2" has condition Ready=True`}
	}
	all["the user waits for a cluster"] = trial{steps: settled + `When cluster "main" goes offline for 1m` + resize, shows: []string{" 61s test patch"}}
	all.run(t)
}

func TestAFaultThatNeverFiredIsNoPass(t *testing.T) {
	all := trials{}
	for _, fault := range []string{
		`the next delete of ConfigMap by "db" fails with 500`,
		`the next write of ConfigMap "other" by "db" fails with 500`,
		`the next write of ConfigMap "other/orders" by "db" hangs`,
		`the next write of ConfigMap in cluster "edge" by "db" is delayed by 1s`,
		`the reply to the 9th write of ConfigMap by "db" is lost`,
		`every write of Pod by "db" fails with 403 for 1m`,
		`the next get of service "vault" by "db" hangs`,
		`the next Pod created by "db" vanishes at once`,
		`right after the next create of Pod by "db", "db" is killed`,
		`"db" is killed before its next delete of ConfigMap`,
		`"db" is killed after its next create of Pod`,
		`the leader of "db" is killed`,
		`"db" sees no changes to Pod for 30m`,
		`the watch of "db" on Secret is cut`,
		`"db" is restarted onto a view of Database from 99 changes ago for 1m`,
		`service "vault" goes offline`,
		`cluster "edge" goes offline`,
		`the link from "db" to "edge" is silent`,
	} {
		all[fault] = trial{
			steps: settled + withVault + "And a cluster \"edge\"\nAnd " + fault + " <--" + resize + resized + "When I wait 20m",
			check: result.CheckUnfired, says: fault,
		}
	}
	all.run(t)
}
