package fault

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"
)

const (
	pods      = "The fate of pods"
	withImage = `with image {image:string}( in cluster {cluster})`
)

var podKinds = slices.Concat(
	fateForms(backend.Crashes, "crash on start", "crashes/crash on start", "Each start of the container ends with exit code 1."),
	fateForms(backend.OOMKilled, "are OOM-killed", "is/are OOM-killed", "Each start of the container ends with exit code 137."),
	fateForms(backend.NeverReady, "never become ready", "never becomes/become ready", "The container runs, and neither serves nor ends."),
	fateForms(backend.NeverReady, "never finish", "never finishes/finish", "The container of a Job runs, and does not end."),
	fateForms(backend.Vanishes, "vanish", "vanishes/vanish", "The pod is deleted, with no grace period, once it is on a node."),
	[]plan.Kind{{
		Topic: pods, Action: NormalPods{}, Sentence: `pods ` + withImage + ` run normally again`, Example: `pods with image "db:2" run normally again`,
		Doc: "Ends the fates that name this image and cluster. A pod that was held up goes on to its work.",
	}},
)

func fateForms(fate backend.Fate, plural, either, doc string) []plan.Kind {
	return []plan.Kind{{
		Topic: pods, Action: PodFate{Fate: fate}, Sentence: `pods ` + withImage + ` ` + plural + `( for {for:duration})`,
		Example: `pods with image "db:2" ` + plural, Doc: doc + " This covers every cluster, unless the step names one.",
	}, {
		Topic: pods, Action: PodFate{Fate: fate, Next: true}, Sentence: `the next( {count:int}) pod/pods ` + withImage + ` ` + either,
		Example: `the next 2 pods with image "db:2" ` + plural, Doc: doc + " This covers only so many pods, in the first cluster unless the step names another.",
	}}
}

// PodFate decides what becomes of the pods that start from now on with an image.
type PodFate struct {
	Image, Cluster string
	Fate           backend.Fate
	For            time.Duration
	// Next limits it to Count pods, or with nil to one.
	Next  bool
	Count *int
}

// Validate refuses a count of 0.
func (a PodFate) Validate() error {
	if a.Count != nil && *a.Count == 0 {
		return errors.New("no pod would meet this fate; count from 1")
	}
	return nil
}

// Do implements plan.Action.
func (a PodFate) Do(w *world.World) error {
	rule := backend.PodRule{Image: a.Image, Fate: a.Fate}
	if a.Next {
		rule.Count = *cmp.Or(a.Count, new(1))
	}
	return w.PodRules.Add(rule, a.Cluster, a.For)
}

// NormalPods ends that.
type NormalPods struct{ Image, Cluster string }

// Do implements plan.Action.
func (a NormalPods) Do(w *world.World) error { return w.PodRules.Lift(a.Image, a.Cluster) }
