package fault

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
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
	fateForms(backend.CannotPull, "cannot pull it", "cannot pull it", "The container waits, with the reason ErrImagePull and then ImagePullBackOff."),
	fateForms(backend.StaysPending, "stay Pending", "stays/stay Pending", "The pod is unschedulable, as in a cluster that is full."),
	fateForms(backend.SlowToEnd, "are slow to end", "", "A pod that is deleted ignores SIGTERM, and is killed when its grace period ends."),
	[]plan.Kind{{
		Topic: pods, Places: placeFates, Action: NormalPods{}, Sentence: `pods ` + withImage + ` run normally again`, Example: `pods with image "db:2" run normally again`,
		Doc: "Ends the fates that name this image and cluster. A pod that was held up goes on to its work.",
	}},
)

// fateForms gives the sentence for all pods and, if there are words for either number, that for the next few.
func fateForms(fate backend.Fate, plural, either, doc string) []plan.Kind {
	forms := []plan.Kind{{
		Topic: pods, Action: PodFate{Fate: fate}, Sentence: `pods ` + withImage + ` ` + plural + `( for {for:duration})`,
		Example: `pods with image "db:2" ` + plural, Doc: doc + " This covers every cluster, unless the step names one.",
	}, {
		Topic: pods, Action: PodFate{Fate: fate, Next: true}, Sentence: `the next( {count:int}) pod/pods ` + withImage + ` ` + either,
		Example: `the next 2 pods with image "db:2" ` + plural, Doc: doc + " This covers only so many pods, in the first cluster unless the step names another.",
	}}
	if either == "" {
		return forms[:1]
	}
	return forms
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
	return unsupported(w, w.PodRules.Add(rule, a.Cluster, a.For))
}

// placeFates gives each image that a controller runs a fate for a time, unless the scenario gives it one. What keeps a
// pod from starting lasts long enough for deadlines to pass.
func placeFates(s *plan.Survey) {
	var fated []string
	for _, step := range s.Steps {
		for _, own := range plan.Find[PodFate](step.Action) {
			fated = append(fated, own.Image)
		}
	}
	for _, p := range podsIn(s) {
		image := p.Spec.Containers[0].Image
		add := func(before int, fate backend.Fate, d time.Duration, label string, randomOnly bool) {
			if before >= 0 && !slices.Contains(fated, image) {
				troubleWorkload(s, plan.Placed{
					Action: PodFate{Image: image, Fate: fate, For: d}, Before: before,
					Place: "pods with image " + ref.Quote(image), Label: label, RandomOnly: randomOnly,
				})
			}
		}
		add(p.start, backend.CannotPull, plan.Long, "cannot pull", false)
		add(p.start, backend.Crashes, plan.Lasting, "crash on start", false)
		if p.Spec.NodeName == "" {
			add(p.start, backend.StaysPending, plan.Lasting, "Pending", false)
		}
		add(p.start, backend.NeverReady, plan.Lasting, "not ready", true)
		if p.deleted {
			add(p.deletedAfter, backend.SlowToEnd, plan.Lasting, "slow to end", false)
		}
	}
}

// BadRelease returns the fault that the image which a change asks for cannot be pulled, or nil if it asks for none.
func BadRelease(s *plan.Survey, change plan.Placed) *plan.Placed {
	var asked string
	if detour, _ := change.Action.(Detour); json.Unmarshal([]byte(detour.Value), &asked) != nil || asked == "" {
		return nil
	}
	var known []string
	for _, p := range podsIn(s) {
		for _, c := range p.Spec.Containers {
			if p.start < change.Before {
				known = append(known, c.Image)
			} else if !slices.Contains(known, c.Image) && strings.Contains(c.Image, asked) {
				return &plan.Placed{
					Action: PodFate{Image: c.Image, Fate: backend.CannotPull}, Before: change.Before,
					Place: "pods with image " + ref.Quote(c.Image), Label: "bad release", Family: plan.Workload,
				}
			}
		}
	}
	return nil
}

// NormalPods ends that.
type NormalPods struct{ Image, Cluster string }

// Do implements plan.Action.
func (a NormalPods) Do(w *world.World) error { return w.PodRules.Lift(a.Image, a.Cluster) }
