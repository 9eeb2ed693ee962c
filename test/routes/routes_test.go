package routes

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting/clusters/envtest"
	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

func newRunner(t *testing.T, commands map[string]config.Controller) *runner.Runner {
	backend := simulated.New()
	if os.Getenv("RIGHTING_BACKEND") == "envtest" {
		backend = envtest.New()
	}
	t.Cleanup(func() {
		if err := backend.Close(); err != nil {
			t.Error(err)
		}
	})
	return &runner.Runner{
		Vocabulary: core.Vocabulary(), Backend: backend, T: t,
		Config: config.File{Path: config.Name, Dir: t.TempDir(), Controllers: commands},
	}
}

// routes each give a runner that knows the operator as "echo", and with leader election as "elected".
var routes = map[string]func(*testing.T) *runner.Runner{
	"go": func(t *testing.T) *runner.Runner {
		r := newRunner(t, nil)
		r.Vocabulary.AddController("echo", vocab.Controller{Options: func() manager.Options { return options(false) }, Setup: setup})
		r.Vocabulary.AddController("elected", vocab.Controller{Options: func() manager.Options { return options(true) }, Setup: setup})
		return r
	},
	"command": func(t *testing.T) *runner.Runner {
		self, err := os.Executable()
		if err != nil {
			t.Fatal(err)
		}
		operator := func(elects string) config.Controller {
			return config.Controller{Command: []string{self}, Env: map[string]string{
				"OPERATOR_CERT_DIR": "{{certDir}}", "OPERATOR_WEBHOOK_PORT": "{{webhookPort}}", "OPERATOR_ELECTS": elects,
			}}
		}
		return newRunner(t, map[string]config.Controller{"echo": operator(""), "elected": operator("yes")})
	},
}

// job reads steps as a scenario in testdata that has a cluster.
func job(t *testing.T, text string) runner.Job {
	t.Helper()
	file := filepath.Join(t.TempDir(), "a.feature")
	if err := os.WriteFile(file, []byte("Feature: F\nScenario: S\nGiven a cluster\n"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	scenarios, err := feature.Load([]string{file})
	if err != nil {
		t.Fatal(err)
	}
	scenarios[0].File = filepath.Join("testdata", "a.feature")
	return runner.Job{Scenario: scenarios[0], Seed: 1, Trace: true}
}

// expect runs steps, which must fall foul of a check or with "" pass. The message or a note must hold each of said.
func expect(t *testing.T, r *runner.Runner, text string, check result.Check, said ...string) plan.Outcome {
	t.Helper()
	outcome := r.Run(t.Context(), job(t, text))
	failure := cmp.Or(outcome.Result.Failure, &result.Failure{})
	all := failure.Message + "\n" + strings.Join(outcome.Result.Notes, "\n")
	if failure.Check != check || slices.ContainsFunc(said, func(part string) bool { return !strings.Contains(all, part) }) {
		t.Errorf("got check %q, want %q saying %q:\n%s\nlogs: %q", failure.Check, check, said, all, texts(outcome, trace.Log))
	}
	return outcome
}

func texts(outcome plan.Outcome, sort trace.Type) []string {
	var found []string
	for _, event := range outcome.Trace.Events {
		if event.Type == sort {
			found = append(found, event.Text)
		}
	}
	return found
}

func TestByBothRoutes(t *testing.T) {
	for _, test := range []struct {
		name, steps string
		check       result.Check
		said        []string
	}{{
		name: "a webhook defaults, before and after a kill",
		steps: `Given "shipped" is installed
			And "echo" has only the permissions that it ships with
			And the controller "echo" is running
			And "echo" is killed before its next update of ConfigMap "greeting"
			When I apply "greeting.yaml"
			Then within 1m ConfigMap "greeting" has data.said "hello"
			And Deployment "ops/echo-cache" exists
			And Deployment "ops/echo-manager" is gone`,
		said: []string{`Deployment "echo-manager" (the operator itself)`},
	}, {
		name: "a webhook refuses",
		steps: `Given "shipped" is installed
			And the controller "echo" is running
			When I apply:
			"""
			{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {echo: "true"}}, data: {say: "hey!"}}
			"""`,
		check: result.CheckBadInput, said: []string{"do not shout"},
	}, {
		name: "a missing rule shows",
		steps: `Given "shipped" is installed without webhooks
			And the controller "echo" is running
			When I apply:
			"""
			{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {say: psst, whisper: "yes"}}
			"""
			Then within 2s Secret "a" exists`,
		check: result.CheckStep, said: []string{`system:serviceaccount:ops:echo-manager cannot create resource "secrets"`, `or say: "echo" has every permission`},
	}, {
		name: "an administrator needs no rule",
		steps: `Given "shipped" is installed without webhooks
			And "echo" has every permission
			And the controller "echo" is running
			When I apply "greeting.yaml"
			Then ConfigMap "greeting" has no data
			When I set data of ConfigMap "greeting" to {say: psst, whisper: "yes"}
			Then within 1m Secret "greeting" exists`,
		said: []string{`ValidatingWebhookConfiguration "echo-manners" (as the step asks)`},
	}, {
		name: "a standby takes over, and serves the webhooks",
		steps: `Given "shipped" is installed
			And "elected" has only the permissions that it ships with
			And the controller "elected" is running with 2 replicas
			When I apply "greeting.yaml"
			Then within 1m ConfigMap "greeting" has data.said "hello"
			When the leader of "elected" is killed for 1h
			And I set data.say of ConfigMap "greeting" to "again"
			Then within 1m ConfigMap "greeting" has data.said "again"
			And Lease "ops/echo" satisfies "self.spec.leaseTransitions > 0"`,
	}, {
		name: "a leader that is cut off may exit",
		steps: `Given "shipped" is installed without webhooks
			And "elected" has only the permissions that it ships with
			And the controller "elected" is running
			Then within 1m Lease "ops/echo" exists
			When the link from "elected" to "main" is cut for 3s
			And I apply "greeting.yaml"
			And I set data.say of ConfigMap "greeting" to "back"
			Then within 1m ConfigMap "greeting" has data.said "back"
			And Lease "ops/echo" satisfies "self.spec.leaseTransitions > 0"`,
	}} {
		for _, route := range []string{"go", "command"} {
			t.Run(test.name+"/"+route, func(t *testing.T) {
				if route == "command" {
					t.Parallel() // they wait on the real clock, and start once the virtual runs are over
				}
				expect(t, routes[route](t), test.steps, test.check, test.said...)
			})
		}
	}
}

func TestMistakesInInstalling(t *testing.T) {
	r := routes["go"](t)
	expect(t, r, `Given "shipped" is installed
		When I apply "greeting.yaml"`, result.CheckHarness, "no running controller served the webhook /mutate--v1-configmap")
	expect(t, r, `Given "missing" is installed`, result.CheckBadInput, "missing")
	expect(t, r, `Given "echo" has only the permissions that it ships with
		And the controller "echo" is running`, result.CheckBadInput, "is installed before this one")
	expect(t, r, `Given "shipped" is installed
		And the controller "echo" is running
		And "echo" has only the permissions that it ships with`, result.CheckBadInput, "before the one that starts it")
}
