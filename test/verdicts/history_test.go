package verdicts

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/result"
)

// next draws one change: a creation, a deletion, an edit of the spec, or a status that may or may not own up to it.
func next(random *rand.Rand, s state) state {
	switch draw := random.IntN(8); {
	case !s.exists:
		return state{exists: true, generation: 1}
	case draw == 0:
		return state{}
	case draw <= 2:
		s.generation, s.written = s.generation+1, false
		return s
	}
	before := s
	s.phase = []string{"Ready", "Ready", "Failed"}[random.IntN(3)]
	if s.observed == 0 || random.IntN(3) > 0 {
		s.observed = s.generation
	}
	s.written = s.written || s != before
	return s
}

// write makes one change to the Db.
func write(ctx context.Context, c client.Client, from, to state) error {
	db := newDb()
	db.SetNamespace("default")
	db.SetName("d")
	patch := func(format string, args ...any) client.Patch {
		return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
	}
	switch {
	case !to.exists:
		return c.Delete(ctx, db)
	case !from.exists:
		return c.Create(ctx, db)
	case from.generation != to.generation:
		return c.Patch(ctx, db, patch(`{"spec":{"size":%d}}`, to.generation))
	}
	return c.Status().Patch(ctx, db, patch(`{"status":{"phase":%q,"observedGeneration":%d}}`, to.phase, to.observed))
}

// playing registers the steps that make the past at once, and the future on the clock.
func playing(past, future []state) *righting.Suite {
	s := righting.New()
	s.Step("the past", "the past", func(w *righting.World, _ righting.Args) error {
		c, err := w.Client("", nil)
		for i := 1; i < len(past) && err == nil; i++ {
			err = write(w.Context(), c, past[i-1], past[i])
		}
		return err
	})
	s.Step("the future begins", "the future begins", func(w *righting.World, _ righting.Args) error {
		start := time.Now()
		_, err := w.Run("history", func(ctx context.Context, p *righting.Process) error {
			c, err := client.New(p.Config("main"), client.Options{})
			for i := 1; i < len(future) && err == nil; i++ {
				time.Sleep(time.Until(start.Add(future[i].at)))
				err = write(ctx, c, future[i-1], future[i])
			}
			return err
		})
		return err
	})
	return s
}

const typedCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: dbs.x.test},
  spec: {group: x.test, scope: Namespaced, names: {kind: Db, plural: dbs}, versions: [{name: v1, served: true, storage: true,
    subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {
      spec: {type: object, properties: {size: {type: integer}}},
      status: {type: object, properties: {phase: {type: string}, observedGeneration: {type: integer}}}}}}}]}}`

func run(tb testing.TB, suite *righting.Suite, text string) result.Scenario {
	tb.Helper()
	scenarios, err := feature.Parse("random.feature", []byte("Feature: f\nScenario: s\nGiven a cluster\nAnd I apply:\n\"\"\"\n"+typedCRD+"\n\"\"\"\n"+text))
	if err != nil {
		tb.Fatal(err)
	}
	t, _ := tb.(*testing.T)
	harness := &runner.Runner{Vocabulary: (*vocab.Vocabulary)(suite), Backend: simulated.New(), T: t}
	return harness.Run(tb.Context(), runner.Job{Scenario: scenarios[0], Seed: 1}).Result
}

func TestTimeFramesAgreeWithAPlainModel(t *testing.T) {
	frames, verdicts := slices.Sorted(maps.Keys(models)), map[string]bool{}
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 0))
		past := []state{{}}
		for range random.IntN(5) {
			past = append(past, next(random, past[len(past)-1]))
		}
		future := past[len(past)-1:]
		for i := range random.IntN(6) {
			s := next(random, future[i])
			s.at = future[i].at + time.Duration(2+2*random.IntN(10))*time.Second // never at the limit, which is odd
			future = append(future, s)
		}
		frame, limit := frames[random.IntN(len(frames))], time.Duration(1+2*random.IntN(30))*time.Second
		step := strings.Replace(frame, "LIMIT", limit.String(), 1) + []string{` Db "d"`, " every Db"}[random.IntN(2)] + " has status.phase Ready"
		got := run(t, playing(past, future), "And the past\nWhen the future begins\nThen "+step)
		if want := models[frame](future, limit); got.Verdict != want {
			t.Errorf("seed %d: %q is %s (%v), want %s, over %+v", seed, step, got.Verdict, got.Failure, want, future)
		}
		verdicts[frame+string(got.Verdict)] = true
	}
	if len(verdicts) != 12 {
		t.Errorf("the histories do not reach every verdict of every frame: %v", verdicts)
	}
}

// The time for each object should not grow with their number.
func BenchmarkAnEveryInvariant(b *testing.B) {
	for _, objects := range []int{500, 5000} {
		var text strings.Builder
		text.WriteString("And it always holds that every Db satisfies \"self.spec.size > 0\"\nWhen I apply:\n\"\"\"\n")
		for i := range objects {
			fmt.Fprintf(&text, "---\n{apiVersion: x.test/v1, kind: Db, metadata: {name: d%d}, spec: {size: 1}}\n", i)
		}
		b.Run(fmt.Sprint(objects), func(b *testing.B) {
			for b.Loop() {
				if r := run(b, righting.New(), text.String()+`"""`); r.Verdict != result.Passed {
					b.Fatal(r.Failure)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*objects), "µs/object")
		})
	}
}
