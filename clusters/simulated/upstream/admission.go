package upstream

import (
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"
	security "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
)

func (set) ApplyLimits(limits *corev1.LimitRange, pod *corev1.Pod) (err error) {
	edit(pod, func(internal runtime.Object) { err = limitranger.PodMutateLimitFunc(limits, internal.(*core.Pod)) })
	return err
}

func (set) CheckLimits(limits *corev1.LimitRange, obj runtime.Object) error {
	switch internal := convertible(obj).(type) {
	case *core.Pod:
		return limitranger.PodValidateLimitFunc(limits, internal)
	case *core.PersistentVolumeClaim:
		return limitranger.PersistentVolumeClaimValidateLimitFunc(limits, internal)
	}
	return nil
}

var securityChecks = sync.OnceValues(func() (policy.Evaluator, error) { return policy.NewEvaluator(policy.DefaultChecks(), nil) })

func (set) CheckSecurity(namespaceLabels map[string]string, pod *corev1.Pod) error {
	checks, err := securityChecks()
	if err != nil {
		return err
	}
	lenient := security.LevelVersion{Level: security.LevelPrivileged, Version: security.LatestVersion()}
	levels, _ := security.PolicyToEvaluate(namespaceLabels, security.Policy{Enforce: lenient, Audit: lenient, Warn: lenient}) // a bad label counts as restricted
	if result := policy.AggregateCheckResults(checks.EvaluatePod(levels.Enforce, &pod.ObjectMeta, &pod.Spec)); !result.Allowed {
		return fmt.Errorf("violates PodSecurity %q: %s", levels.Enforce.String(), result.ForbiddenDetail())
	}
	return nil
}
