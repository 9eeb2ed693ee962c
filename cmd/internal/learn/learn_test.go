package learn_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/cmd/internal/learn"
	"github.com/righting-harness/righting/cmd/internal/project"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"
)

const crd = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dbs.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: DB, plural: dbs}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}, status: {type: object, x-kubernetes-preserve-unknown-fields: true}}}}
`

type setup func(ctrl.Manager) error

// writes is an operator that gives each DB a status, again after each pause if there is one. With no status it only watches.
func writes(status func() string, pause time.Duration) setup {
	newDB := func(name types.NamespacedName) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "example.com/v1", "kind": "DB", "metadata": map[string]any{"namespace": name.Namespace, "name": name.Name},
		}}
	}
	return func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(newDB(types.NamespacedName{}), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
			Complete(reconcile.Func(func(ctx context.Context, r ctrl.Request) (ctrl.Result, error) {
				if status == nil {
					return ctrl.Result{}, nil
				}
				patch := client.RawPatch(types.MergePatchType, []byte(`{"status": `+status()+`}`))
				return ctrl.Result{RequeueAfter: pause}, client.IgnoreNotFound(mgr.GetClient().Status().Patch(ctx, newDB(r.NamespacedName), patch))
			}))
	}
}

func always(status string) setup { return writes(func() string { return status }, 0) }

const ready = `{"conditions": [{"type": "Paused", "status": "False"}, {"type": "Ready", "status": "True"}]}`

func scriptFor(t *testing.T, spec string) learn.Script {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"crd.yaml": {Data: []byte(crd)}, "db.yaml": {Data: []byte("{apiVersion: example.com/v1, kind: DB, metadata: {name: one, namespace: team}, spec: " + spec + "}")},
	}); err != nil {
		t.Fatal(err)
	}
	sample := project.Sample{Path: filepath.Join(dir, "db.yaml")}
	sample.Objects, _, _ = manifest.Load(nil, sample.Path)
	p := &project.Project{Dir: dir, Installs: []project.Install{{Path: filepath.Join(dir, "crd.yaml")}}, Samples: [][]project.Sample{{sample}}}
	return learn.Script{Project: p, Dir: dir, Controllers: []string{"op"}, VirtualTime: true}
}

// run runs each scenario of a feature with an operator that is one thing in its first life, and another later.
func run(t *testing.T, s learn.Script, text string, seed uint64, first, later setup) (outcomes []plan.Outcome) {
	scenarios, err := feature.Parse(filepath.Join(s.Dir, "op.feature"), []byte(text))
	if err != nil {
		t.Error(err)
	}
	for _, scenario := range scenarios {
		r, next := &runner.Runner{Vocabulary: core.Vocabulary(), Backend: simulated.New(), T: t}, first
		r.Vocabulary.AddController("op", vocab.Controller{Setup: func(mgr ctrl.Manager) error {
			defer func() { next = later }()
			return next(mgr)
		}})
		outcomes = append(outcomes, r.Run(t.Context(), runner.Job{Scenario: scenario, Seed: seed, Learn: true}))
	}
	return outcomes
}

func lessonsOf(t *testing.T, s learn.Script, operator setup) []learn.Lesson {
	return learn.Teacher{Script: s, Run: func(text string, seed uint64) plan.Outcome { return run(t, s, text, seed, operator, operator)[0] }}.Learn()
}

func TestAGoalIsWhatCleanRunsAgreeOnAndASampleThatHasNoneIsLeftOut(t *testing.T) {
	count := 0
	another := func() string {
		count++
		return `{"phase": "` + strings.Repeat("a", count) + `"}`
	}
	late := func() string {
		if time.Now().Minute() < 2 {
			return `{"phase": "Pending"}`
		}
		return strings.Replace(ready, "{", `{"phase": "Up", `, 1)
	}
	for name, c := range map[string]struct {
		operator   setup
		spec, want string
	}{
		"a condition":       {always(ready), "{}", `DB "team/one" has condition Ready=True`},
		"a phase":           {always(`{"phase": "Up"}`), "{}", `DB "team/one" has status.phase "Up"`},
		"a varying phase":   {writes(another, 0), "{}", `"op" has written since DB "team/one" was created`},
		"is ready late":     {writes(late, 150*time.Second), "{}", `DB "team/one" has condition Ready=True`},
		"is not ready":      {always(`{"conditions": [{"type": "Ready", "status": "False", "message": "no disk"}]}`), "{}", `leaves DB "team/one" with Ready=False: no disk`},
		"has failed":        {always(`{"phase": "Failed"}`), "{}", `leaves DB "team/one" with the phase "Failed"`},
		"has failed within": {always(`{"appState": {"state": "FAILED"}}`), "{}", `leaves DB "team/one" with the appState.state "FAILED"`},
		"never rests":       {writes(another, 20*time.Second), "{}", "never comes to rest"},
		"is ignored":        {writes(nil, 0), "{}", "is not acted on"},
		"is refused":        {always(ready), "[]", "is refused: "},
		"breaks by itself":  {writes(func() string { panic("oops") }, 0), "{}", "fails no-panic with no fault"},
	} {
		l := lessonsOf(t, scriptFor(t, c.spec), c.operator)[0]
		if got := l.LeftOut + strings.Join(l.Statements, "; "); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatInitWritesPassesOnlyAnOperatorThatWorksInEachLife(t *testing.T) {
	sleeps, exits, watches := func(ctrl.Manager) error { return nil }, func(ctrl.Manager) error { return errors.New("the lock file exists") }, writes(nil, 0)
	for _, works := range []setup{always(ready), always(`{"size": 1}`)} {
		s := scriptFor(t, "{}")
		text := s.ToKeep(lessonsOf(t, s, works))
		for name, c := range map[string]struct {
			first, later setup
			// passes is about the scenario without a fault, and the one with a crash.
			passes []bool
		}{
			"works":             {works, works, []bool{true, true}},
			"sleeps":            {sleeps, sleeps, []bool{false, false}},
			"only watches":      {watches, watches, []bool{false, false}},
			"then exits":        {works, exits, []bool{true, false}},
			"then sleeps":       {works, sleeps, []bool{true, false}},
			"then only watches": {works, watches, []bool{true, false}},
		} {
			var passes []bool
			for _, outcome := range run(t, s, text, 1, c.first, c.later) {
				passes = append(passes, outcome.Result.Verdict == result.Passed)
			}
			if !slices.Equal(passes, c.passes) {
				t.Errorf("an operator that %s: passes %v, want %v, in:\n%s", name, passes, c.passes, text)
			}
		}
	}
}

func TestAnOperatorThatDoesNotStartGetsItsLikelyCure(t *testing.T) {
	s := scriptFor(t, "{}")
	for said, want := range map[string]string{"flag provided but not defined: -x": "--main", `no matches for kind "A"`: "--install", "IMAGE must be set": "lacks a setting"} {
		exits := func(ctrl.Manager) error { return errors.New(said) }
		if err := learn.WhyNotStarted(run(t, s, s.Start(), 1, exits, exits)[0]); err == nil || !strings.Contains(err.Error(), said) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q and %q", err, said, want)
		}
	}
	if err := learn.WhyNotStarted(run(t, s, s.Start(), 1, always(ready), nil)[0]); err != nil {
		t.Error(err)
	}
}

func TestAConditionThatIsUnknownForAMomentIsNoRelapse(t *testing.T) {
	s := scriptFor(t, "{}")
	text := s.ToSearch(lessonsOf(t, s, always(ready))) + "    And it recovers, and stays recovered for 5m\n"
	for name, c := range map[string]struct {
		status string
		lasts  time.Duration
		want   result.Verdict
	}{"a resync": {"Unknown", time.Second, result.Passed}, "a long doubt": {"Unknown", time.Minute, result.Failed}, "a relapse": {"False", time.Second, result.Failed}} {
		lapses := func(mgr ctrl.Manager) error {
			db := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "DB", "metadata": map[string]any{"namespace": "team", "name": "one"}}}
			say := func(ctx context.Context, status string, after time.Duration) {
				select {
				case <-ctx.Done():
				case <-time.After(after):
					_ = mgr.GetClient().Status().Patch(ctx, db, client.RawPatch(types.MergePatchType, []byte(`{"status": `+strings.Replace(ready, "True", status, 1)+`}`)))
				}
			}
			return errors.Join(always(ready)(mgr), mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
				for ctx.Err() == nil {
					say(ctx, c.status, 3*time.Minute)
					say(ctx, "True", c.lasts)
				}
				return nil
			})))
		}
		if got := run(t, s, text, 1, lapses, nil)[0].Result; got.Verdict != c.want {
			t.Errorf("%s: %s, %v", name, got.Verdict, got.Failure)
		}
	}
}
