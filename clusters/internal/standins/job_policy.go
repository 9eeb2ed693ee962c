package standins

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

// failureAction returns what the first rule that fits a failed pod says to do, and why it fits.
func failureAction(policy *batchv1.PodFailurePolicy, pod *corev1.Pod) (action batchv1.PodFailurePolicyAction, why string) {
	if policy == nil {
		return batchv1.PodFailurePolicyActionCount, ""
	}
	for i, rule := range policy.Rules {
		if found := cmp.Or(exitFitting(rule.OnExitCodes, pod), conditionFitting(rule.OnPodConditions, pod)); found != "" {
			return rule.Action, fmt.Sprintf("%s matching %s rule at index %d", found, rule.Action, i)
		}
	}
	return batchv1.PodFailurePolicyActionCount, ""
}

func exitFitting(wanted *batchv1.PodFailurePolicyOnExitCodesRequirement, pod *corev1.Pod) string {
	for _, c := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		end := c.State.Terminated
		if wanted == nil || end == nil || end.ExitCode == 0 || (wanted.ContainerName != nil && *wanted.ContainerName != c.Name) {
			continue
		}
		if slices.Contains(wanted.Values, end.ExitCode) == (wanted.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn) {
			return fmt.Sprintf("Container %s for pod %s failed with exit code %d", c.Name, control.KeyOf(pod), end.ExitCode)
		}
	}
	return ""
}

func conditionFitting(patterns []batchv1.PodFailurePolicyOnPodConditionsPattern, pod *corev1.Pod) string {
	for _, pattern := range patterns {
		if podCondition(&pod.Status, pattern.Type).Status == pattern.Status {
			return fmt.Sprintf("Pod %s has condition %s", control.KeyOf(pod), pattern.Type)
		}
	}
	return ""
}

// successRule returns the index of the first rule that the completed indexes meet, or -1.
func successRule(policy *batchv1.SuccessPolicy, completed map[int]bool) int {
	if policy == nil {
		return -1
	}
	return slices.IndexFunc(policy.Rules, func(rule batchv1.SuccessPolicyRule) bool {
		have, need := len(completed), 0
		if rule.SucceededIndexes != nil {
			have, need = countWithin(*rule.SucceededIndexes, completed)
		}
		if rule.SucceededCount != nil {
			need = int(*rule.SucceededCount)
		}
		return have > 0 && have >= need
	})
}

// countWithin says how many of the numbers in ranges such as "0-2,4" are in a set, and how many there are.
func countWithin(ranges string, set map[int]bool) (within, all int) {
	for part := range strings.SplitSeq(ranges, ",") {
		from, to, _ := strings.Cut(part, "-")
		first, _ := strconv.Atoi(from) // the API server has checked them
		last, _ := strconv.Atoi(cmp.Or(to, from))
		for n := first; n <= last; n++ {
			if all++; set[n] {
				within++
			}
		}
	}
	return within, all
}
