package standins

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

// A Job waits this long before it replaces a failed pod, twice as long after each further one.
const (
	firstJobRetry   = 10 * time.Second
	longestJobRetry = 10 * time.Minute
)

type jobs struct {
	standIn
	countsByJob sync.Map // the Job's key → *podCounts
	// gone holds, by UID, the last state of each pod that has been deleted. In Kubernetes a finalizer keeps such a
	// pod until it is counted.
	gone sync.Map
}

func newJobs(s *Set) *jobs {
	j := &jobs{}
	j.standIn = s.standIn("job-controller", j.sync)
	return j
}

func (j *jobs) observe(c change) {
	if owner := controllerOf(c.Entry); c.gone && c.Is(podKind.Kind) && owner != nil && owner.Kind == jobKind.Kind.Kind {
		j.gone.Store(c.GetUID(), podKind.Of(c.Entry))
	}
	j.observeFamily(c, jobKind.Kind, podKind.Kind)
}

func (j *jobs) sync(ctx context.Context, key string) error {
	job := jobKind.Get(j.cache, key)
	if job == nil || job.DeletionTimestamp != nil || (job.Spec.ManagedBy != nil && *job.Spec.ManagedBy != batchv1.JobControllerName) {
		j.countsByJob.Delete(key)
		return nil
	}
	for _, end := range []batchv1.JobConditionType{batchv1.JobComplete, batchv1.JobFailed} {
		if c := jobCondition(&job.Status, end); c != nil {
			if ttl := job.Spec.TTLSecondsAfterFinished; ttl != nil && j.queue.Reached(key, c.LastTransitionTime.Add(seconds(*ttl))) {
				return j.api.Delete(ctx, jobKind.Kind, job, propagating(metav1.DeletePropagationForeground))
			}
			return nil
		}
	}
	if job.Spec.BackoffLimitPerIndex != nil {
		j.unmodelled(job, "backoffLimitPerIndex")
	}
	pods, err := children(ctx, j.standIn, podKind, job, job.Spec.Selector)
	if err != nil {
		return err
	}
	t := j.podCountsOf(key, job.UID)
	j.take(t, job, pods)
	next := job.DeepCopy()
	if goesOn := j.judge(key, next, t, pods); goesOn {
		err = j.manageActivePods(ctx, key, job, t, pods)
	} else {
		err = j.deletePods(ctx, t, filter(pods, active), suspended(job))
	}
	if equality.Semantic.DeepEqual(job.Status, next.Status) {
		return err
	}
	return errors.Join(err, j.api.UpdateStatus(ctx, jobKind.Kind, next))
}

func (j *jobs) podCountsOf(key string, uid types.UID) *podCounts {
	if t, ok := j.countsByJob.Load(key); ok && t.(*podCounts).job == uid {
		return t.(*podCounts)
	}
	t := &podCounts{job: uid, counted: map[types.UID]bool{}, completed: map[int]bool{}}
	j.countsByJob.Store(key, t)
	return t
}

func suspended(job *batchv1.Job) bool { return job.Spec.Suspend != nil && *job.Spec.Suspend }

// awaitsFailure says that a pod which is being deleted has not failed yet, and is not replaced.
func awaitsFailure(job *batchv1.Job) bool {
	return job.Spec.PodFailurePolicy != nil || (job.Spec.PodReplacementPolicy != nil && *job.Spec.PodReplacementPolicy == batchv1.Failed)
}

func indexed(job *batchv1.Job) bool {
	return job.Spec.CompletionMode != nil && *job.Spec.CompletionMode == batchv1.IndexedCompletion
}

// manageActivePods starts or stops pods until the right number run.
func (j *jobs) manageActivePods(ctx context.Context, key string, job *batchv1.Job, t *podCounts, pods []*corev1.Pod) error {
	running := filter(pods, active)
	wanted := int(*job.Spec.Parallelism)
	if job.Spec.Completions != nil {
		wanted = min(wanted, int(*job.Spec.Completions-t.succeeded))
	} else if t.succeeded > 0 {
		wanted = len(running)
	}
	if len(running) >= wanted {
		return j.deletePods(ctx, t, leastUsefulFirst(running)[:len(running)-wanted], true)
	}
	if t.consecutiveFailures > 0 && !j.queue.Reached(key, t.lastFailure.Add(control.Backoff(firstJobRetry, t.consecutiveFailures-1, longestJobRetry))) {
		return nil
	}
	if awaitsFailure(job) {
		running = filter(pods, func(pod *corev1.Pod) bool { return !finished(pod) })
	}
	for index := 0; len(running) < wanted; index++ {
		pod := podFrom(&job.Spec.Template, job, nil)
		if indexed(job) {
			if t.completed[index] || slices.ContainsFunc(running, func(p *corev1.Pod) bool { return indexOf(p) == index }) {
				continue
			}
			giveIndex(pod, job, strconv.Itoa(index))
		}
		made, err := j.api.Create(ctx, podKind.Kind, pod)
		if err != nil {
			return err
		}
		t.counted[made.UID], running = false, append(running, pod)
	}
	return nil
}

func giveIndex(pod *corev1.Pod, job *batchv1.Job, index string) {
	mark := labels.Set{batchv1.JobCompletionIndexAnnotation: index}
	pod.Labels, pod.Annotations = labels.Merge(pod.Labels, mark), labels.Merge(pod.Annotations, mark)
	pod.Spec.Hostname = job.Name + "-" + index
	pod.GenerateName = pod.Spec.Hostname + "-"
	variable := corev1.EnvVar{Name: "JOB_COMPLETION_INDEX", ValueFrom: &corev1.EnvVarSource{
		FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['" + batchv1.JobCompletionIndexAnnotation + "']"},
	}}
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i, c := range containers {
			if !slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == variable.Name }) {
				containers[i].Env = append(c.Env, variable)
			}
		}
	}
}

// deletePods deletes pods. Those that are excused do not count as failures.
func (j *jobs) deletePods(ctx context.Context, t *podCounts, pods []*corev1.Pod, excused bool) error {
	for _, pod := range pods {
		if err := j.api.Delete(ctx, podKind.Kind, pod, gracefully); err != nil {
			return err
		}
		t.counted[pod.UID] = excused
	}
	return nil
}
