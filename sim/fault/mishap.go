package fault

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
)

// preemption is the one mishap that needs no kubelet.
const preemption backend.Mishap = "preemption"

var mishapKinds = slices.Concat(
	mishapForms(backend.ContainerCrash, "the container of %s crashes", placeMishaps,
		"Its first running container is killed, and ends with exit code 137. The pod's restart policy says what follows."),
	mishapForms(backend.KubeletEviction, "%s is evicted by its kubelet", nil,
		"Its node is short of memory. The pod ends, and is left Failed with the reason Evicted."),
	mishapForms(preemption, "%s is preempted", nil,
		"It gets the condition DisruptionTarget, and is deleted with its grace period, whatever its disruption budget says."),
)

func mishapForms(how backend.Mishap, sentence string, places func(*plan.Survey), doc string) []plan.Kind {
	return []plan.Kind{{
		Topic: pods, Action: PodMishap{How: how}, Sentence: fmt.Sprintf(sentence, "{object}"), Example: fmt.Sprintf(sentence, `Pod "db-0"`),
		Doc: doc + " If the pod is not running, this happens once it is.", Places: places,
	}, {
		Topic: pods, Action: PodMishap{How: how}, Sentence: fmt.Sprintf(sentence, "a {selection}"), Example: fmt.Sprintf(sentence, `a Pod labelled "app=db"`),
		Doc: "The same, for the first by name of those that are running.",
	}}
}

// PodMishap befalls one running pod, once: the one that Object names, or else one of Selection.
type PodMishap struct {
	Object    ref.Object
	Selection ref.Selection
	How       backend.Mishap
}

// Do implements plan.Action.
func (a PodMishap) Do(w *world.World) error {
	c, err := w.View.Cluster(cmp.Or(a.Object.Cluster, a.Selection.Cluster))
	if err != nil {
		return err
	}
	kind, err := c.Resolve(cmp.Or(a.Object.Kind, a.Selection.Kind))
	if err != nil {
		return err
	}
	if kind.Kind != "Pod" || kind.Group != "" {
		return result.BadInput("this can happen only to a Pod, and not to a %s; name one of its pods", kind.Kind)
	}
	var struck atomic.Bool
	fault := w.DeclareFault()
	strike := func() error {
		if struck.Load() {
			return nil
		}
		candidates := runningPods(w, c, a.selects)
		if len(candidates) == 0 || w.Wire.AwayFor(c.Name) > 0 {
			return nil
		}
		struck.Store(true)
		pod := candidates[0]
		fault.Fire(fmt.Sprintf("Pod %s/%s in cluster %q", pod.Namespace, pod.Name, c.Name))
		if a.How == preemption {
			return preempt(w, c, pod)
		}
		return c.Strike(w.Ctx, pod, a.How)
	}
	if err := strike(); err != nil || struck.Load() {
		return err
	}
	return c.Subscribe(w.Ctx, kind, func(change backend.Change) {
		if !struck.Load() && a.selects(change.Object) {
			w.Later(strike)
		}
	})
}

func (a PodMishap) selects(pod *unstructured.Unstructured) bool {
	if a.Object.Name != "" {
		return pod.GetName() == a.Object.Name && pod.GetNamespace() == cmp.Or(a.Object.Namespace, ref.DefaultNamespace)
	}
	selector, _ := labels.Parse(a.Selection.Labels) // the step would not have been read
	return cmp.Or(a.Selection.Namespace, pod.GetNamespace()) == pod.GetNamespace() && selector.Matches(labels.Set(pod.GetLabels()))
}

// podsOf returns a cluster's pods as they are now, in order.
func podsOf(w *world.World, c *view.Cluster, wanted func(*unstructured.Unstructured) bool) (found []*corev1.Pod) {
	w.View.List(c.Name, "Pod") // follows them, so that the refresh covers them
	w.View.Refresh()
	for _, object := range w.View.List(c.Name, "Pod") {
		if pod := (&corev1.Pod{}); wanted(object) && runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, pod) == nil {
			found = append(found, pod)
		}
	}
	return found
}

func runningPods(w *world.World, c *view.Cluster, wanted func(*unstructured.Unstructured) bool) []*corev1.Pod {
	return slices.DeleteFunc(podsOf(w, c, wanted), func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || !slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil })
	})
}

func coreAPI(w *world.World, c *view.Cluster) (coreclient.CoreV1Interface, error) {
	config, err := w.User.Config(c.Name)
	if err != nil {
		return nil, err
	}
	return coreclient.NewForConfig(config)
}

func preempt(w *world.World, c *view.Cluster, pod *corev1.Pod) error {
	api, err := coreAPI(w, c)
	if err != nil {
		return err
	}
	// Without its time, Kubernetes would take the mark for a stale one, and undo it.
	mark := `{"status":{"conditions":[{"type":"DisruptionTarget","status":"True","reason":"PreemptionByScheduler",` +
		`"message":"default-scheduler: preempting to accommodate a higher priority pod","lastTransitionTime":"` + time.Now().UTC().Format(time.RFC3339) + `"}]}}`
	_, err = api.Pods(pod.Namespace).Patch(w.Ctx, pod.Name, types.StrategicMergePatchType, []byte(mark), metav1.PatchOptions{}, "status")
	if err == nil {
		err = api.Pods(pod.Namespace).Delete(w.Ctx, pod.Name, metav1.DeleteOptions{})
	}
	return unlessGone(err)
}

// placeMishaps strikes one pod of each workload: when all is done, and as it starts.
func placeMishaps(s *plan.Survey) {
	for _, p := range workloadsOf(s) {
		for _, m := range []struct {
			how   backend.Mishap
			label string
		}{{backend.ContainerCrash, "container crashed"}, {backend.KubeletEviction, "pod evicted"}, {preemption, "pod preempted"}} {
			mishap := p.address
			mishap.How = m.how
			if p.survives {
				troubleWorkload(s, plan.Placed{Action: mishap, Before: s.End(), Immediate: true, Place: p.place(), Label: m.label})
			}
			if p.start >= 0 {
				troubleWorkload(s, plan.Placed{Action: mishap, Before: p.start, Place: p.place(), Label: m.label + " early", RandomOnly: p.survives && m.how != backend.KubeletEviction})
			}
		}
	}
}

// unsupported skips the scenario if the backend cannot bring a fault about.
func unsupported(w *world.World, err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return result.Errorf(result.CheckUnsupported, "%s cannot bring this about: %s", w.Config.Backend.Traits().Name, w.Step.Text)
	}
	return err
}

func unlessGone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
