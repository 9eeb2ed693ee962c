package standins

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// podCounts remembers how a Job's pods ended, even after they are gone. Kubernetes uses a finalizer for that, because its
// controller may restart; a stand-in never does.
type podCounts struct {
	job types.UID
	// counted holds every pod seen, and whether its end has been counted.
	counted           map[types.UID]bool
	completed         map[int]bool
	succeeded, failed int32
	// consecutiveFailures is the number of failures since the last success.
	consecutiveFailures int
	lastFailure         time.Time
	// fatal says which failure the Job's policy does not forgive, if any.
	fatal string
}

// take counts the pods that have ended. One that is deleted before it succeeds has failed.
func (j *jobs) take(t *podCounts, job *batchv1.Job, pods []*corev1.Pod) {
	for _, pod := range pods {
		switch {
		case t.counted[pod.UID]:
		case active(pod), terminating(pod) && awaitsFailure(job):
			t.counted[pod.UID] = false
		default:
			t.add(job, pod)
		}
	}
	for _, uid := range slices.Sorted(maps.Keys(t.counted)) {
		if pod, gone := j.gone.LoadAndDelete(uid); gone && !t.counted[uid] {
			t.add(job, pod.(*corev1.Pod))
		}
	}
}

func (t *podCounts) add(job *batchv1.Job, pod *corev1.Pod) {
	t.counted[pod.UID] = true
	if pod.Status.Phase == corev1.PodSucceeded {
		t.completed[indexOf(pod)], t.succeeded, t.consecutiveFailures = true, t.succeeded+1, 0
		return
	}
	t.consecutiveFailures, t.lastFailure = t.consecutiveFailures+1, time.Now()
	action, why := failureAction(job.Spec.PodFailurePolicy, pod)
	if action != batchv1.PodFailurePolicyActionIgnore {
		t.failed++
	}
	if action == batchv1.PodFailurePolicyActionFailJob {
		t.fatal = cmp.Or(t.fatal, why)
	}
}

func indexOf(pod *corev1.Pod) int {
	index, _ := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation]) // only an indexed Job asks
	return index
}

// judge brings a Job's status up to date, and reports whether the Job should have pods. As in Kubernetes, the verdict
// comes in two steps, the second once no pod runs.
func (j *jobs) judge(key string, job *batchv1.Job, t *podCounts, pods []*corev1.Pod) (goesOn bool) {
	status, running := &job.Status, filter(pods, active)
	status.Active, status.Succeeded, status.Failed = int32(len(running)), t.succeeded, t.failed
	status.Ready, status.Terminating = new(count(running, ready)), new(count(pods, terminating))
	status.UncountedTerminatedPods = &batchv1.UncountedTerminatedPods{}
	if indexed(job) {
		status.CompletedIndexes = ranges(slices.Sorted(maps.Keys(t.completed)))
	}
	decided := jobCondition(status, batchv1.JobFailureTarget) != nil || jobCondition(status, batchv1.JobSuccessCriteriaMet) != nil
	switch {
	case decided:
	case suspended(job):
		setJobCondition(status, batchv1.JobSuspended, true, "JobSuspended", "Job suspended")
		status.StartTime = nil
	case jobCondition(status, batchv1.JobSuspended) != nil:
		setJobCondition(status, batchv1.JobSuspended, false, "JobResumed", "Job resumed")
		status.StartTime = new(now())
	case status.StartTime == nil:
		status.StartTime = new(now())
	}
	if !decided {
		j.decide(key, job, t, running)
	}
	quiet := status.Active == 0 && *status.Terminating == 0
	if c := jobCondition(status, batchv1.JobFailureTarget); c != nil {
		if quiet {
			setJobCondition(status, batchv1.JobFailed, true, c.Reason, c.Message)
		}
		return false
	}
	if c := jobCondition(status, batchv1.JobSuccessCriteriaMet); c != nil {
		if quiet {
			setJobCondition(status, batchv1.JobComplete, true, c.Reason, c.Message)
			status.CompletionTime = new(now())
		}
		return false
	}
	return !suspended(job)
}

func (j *jobs) decide(key string, job *batchv1.Job, t *podCounts, running []*corev1.Pod) {
	status, spec := &job.Status, job.Spec
	var restarts int32
	for _, pod := range running {
		for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			restarts += c.RestartCount
		}
	}
	enough := status.Succeeded > 0
	if spec.Completions != nil {
		enough = status.Succeeded >= *spec.Completions
	}
	switch rule := successRule(spec.SuccessPolicy, t.completed); {
	case t.fatal != "":
		setJobCondition(status, batchv1.JobFailureTarget, true, batchv1.JobReasonPodFailurePolicy, t.fatal)
	case status.Failed > *spec.BackoffLimit || (spec.Template.Spec.RestartPolicy == corev1.RestartPolicyOnFailure && restarts >= max(1, *spec.BackoffLimit)):
		setJobCondition(status, batchv1.JobFailureTarget, true, batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit")
	case rule >= 0:
		setJobCondition(status, batchv1.JobSuccessCriteriaMet, true, batchv1.JobReasonSuccessPolicy, "Matched rules at index "+strconv.Itoa(rule))
	case enough && len(running) == 0:
		setJobCondition(status, batchv1.JobSuccessCriteriaMet, true, batchv1.JobReasonCompletionsReached, "Reached expected number of succeeded pods")
	case spec.ActiveDeadlineSeconds != nil && !suspended(job) && j.queue.Reached(key, status.StartTime.Add(seconds(*spec.ActiveDeadlineSeconds))):
		setJobCondition(status, batchv1.JobFailureTarget, true, batchv1.JobReasonDeadlineExceeded, "Job was active longer than specified deadline")
	}
}

// jobCondition returns a condition if it is true.
func jobCondition(status *batchv1.JobStatus, kind batchv1.JobConditionType) *batchv1.JobCondition {
	for i, c := range status.Conditions {
		if c.Type == kind && c.Status == corev1.ConditionTrue {
			return &status.Conditions[i]
		}
	}
	return nil
}

func setJobCondition(status *batchv1.JobStatus, kind batchv1.JobConditionType, holds bool, reason, message string) {
	c := batchv1.JobCondition{Type: kind, Status: conditionStatus(holds), Reason: reason, Message: message, LastProbeTime: now(), LastTransitionTime: now()}
	if at := slices.IndexFunc(status.Conditions, func(old batchv1.JobCondition) bool { return old.Type == kind }); at < 0 {
		status.Conditions = append(status.Conditions, c)
	} else if status.Conditions[at].Status != c.Status {
		status.Conditions[at] = c
	}
}

// ranges writes sorted numbers as "0-2,4".
func ranges(numbers []int) string {
	var parts []string
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		part := strconv.Itoa(numbers[0])
		if n > 1 {
			part += "-" + strconv.Itoa(numbers[n-1])
		}
		parts, numbers = append(parts, part), numbers[n:]
	}
	return strings.Join(parts, ",")
}
