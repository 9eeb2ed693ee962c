package runner_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/righting-harness/righting/sim/result"
)

func (r *round) create(object client.Object) error {
	return cmp.Or(controllerutil.SetControllerReference(r.db, object, r.Scheme()), client.IgnoreAlreadyExists(r.Create(r.ctx, object)))
}

// runsOnce makes a ConfigMap, which differs if that met an error, and a pod that reads the ConfigMap of some name.
func runsOnce(reads string, restarts corev1.RestartPolicy, phase string) habit {
	return func(r *round) error {
		err := r.create(&corev1.ConfigMap{ObjectMeta: r.named("input"), Data: map[string]string{"try": "first"}})
		if apierrors.IsInternalError(err) {
			err = r.create(&corev1.ConfigMap{ObjectMeta: r.named("input"), Data: map[string]string{"try": "second"}})
		}
		source := corev1.EnvFromSource{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: reads}}}
		return cmp.Or(err, r.create(&corev1.Pod{ObjectMeta: r.named("input"), Spec: corev1.PodSpec{
			RestartPolicy: restarts, Containers: []corev1.Container{{Name: "input", Image: "work", EnvFrom: []corev1.EnvFromSource{source}}},
		}}), r.report(map[string]any{"phase": phase}))
	}
}

func TestOnlyTheInputOfWorkThatHasSucceededIsADetail(t *testing.T) {
	const steps = refusedOnce + apply + "Then within 1m Pod \"input\" exists\nAnd I wait 5m\nAnd the end state is that of a run without faults"
	const allButDetails, says = steps + ", but for details", `data.try "second"`
	spent := runsOnce("input", corev1.RestartPolicyNever, "Succeeded")
	trials{
		"spent":                   {habit: spent, steps: allButDetails},
		"spent, with details":     {habit: spent, steps: steps, check: result.CheckEndState, says: says},
		"still read":              {habit: runsOnce("input", corev1.RestartPolicyAlways, "Succeeded"), steps: allButDetails, check: result.CheckEndState, says: says},
		"of an owner that serves": {habit: runsOnce("input", corev1.RestartPolicyNever, "Ready"), steps: allButDetails, check: result.CheckEndState, says: says},
		"an output":               {habit: runsOnce("kube-root-ca.crt", corev1.RestartPolicyNever, "Succeeded"), steps: allButDetails, check: result.CheckEndState, says: says},
	}.run(t)
}

// runsReplicas starts a pod and makes a ConfigMap for each replica, once, and succeeds after some time.
func runsReplicas(takes time.Duration, restarts corev1.RestartPolicy) habit {
	return func(r *round) error {
		if r.status("started") == nil {
			for i := range r.replicas() {
				pod := &corev1.Pod{ObjectMeta: r.named(fmt.Sprint("run-", i)), Spec: corev1.PodSpec{
					RestartPolicy: restarts, Containers: []corev1.Container{{Name: "run", Image: "work"}},
				}}
				if err := cmp.Or(r.create(pod), r.create(&corev1.ConfigMap{ObjectMeta: r.named(pod.Name)})); err != nil {
					return err
				}
			}
			return r.report(map[string]any{"started": true})
		}
		end := r.db.GetCreationTimestamp().Add(takes)
		if r.result.RequeueAfter = time.Until(end); r.result.RequeueAfter > 0 {
			return nil
		}
		return r.report(map[string]any{"conditions": []any{map[string]any{"type": "Succeeded", "status": "True", "lastTransitionTime": end.Format(time.RFC3339)}}})
	}
}

func TestWorkIsNotDoneAgainForACorrectionThatCameTooLate(t *testing.T) {
	steps := func(wrong string) string {
		return running + `When I first get spec.replicas of Database "orders" wrong, as ` + wrong + ", and correct it after 2m" + apply +
			"Then within 5m Database \"orders\" has condition Succeeded=True\nAnd the end state is that of a run without faults, but for details"
	}
	const ends, serves = corev1.RestartPolicyNever, corev1.RestartPolicyAlways
	trials{
		"too late":             {habit: runsReplicas(time.Minute, ends), steps: steps("2")},
		"in time":              {habit: runsReplicas(3*time.Minute, ends), steps: steps("2"), check: result.CheckEndState, says: `ConfigMap "run-1" exists`},
		"in time, for too few": {habit: runsReplicas(3*time.Minute, ends), steps: steps("0"), check: result.CheckEndState, says: `Pod "run-0" is missing`},
		"while its pods serve": {habit: runsReplicas(time.Minute, serves), steps: steps("2"), check: result.CheckEndState, says: `Pod "run-1" exists`},
	}.run(t)
}

func TestAStageThatSucceededWorkNeverReportedIsADetail(t *testing.T) {
	// endsWith gives a condition one status, or after an error another.
	endsWith := func(phase, condition, clean, troubled string) habit {
		return func(r *round) error {
			if r.status("phase") != nil {
				return nil
			}
			status := clean
			if client.IgnoreAlreadyExists(r.Create(r.ctx, &corev1.ConfigMap{ObjectMeta: r.named("a")})) != nil {
				status, _ = troubled, r.Create(r.ctx, &corev1.ConfigMap{ObjectMeta: r.named("a")})
			}
			return r.report(map[string]any{"phase": phase, "conditions": []any{map[string]any{"type": condition, "status": status}}})
		}
	}
	const steps = refusedOnce + apply + "Then within 1m ConfigMap \"a\" exists\nAnd the end state is that of a run without faults, but for details"
	differs := func(h habit) trial {
		return trial{habit: h, steps: steps, check: result.CheckEndState, says: "status.conditions"}
	}
	trials{
		"a stage":                {habit: endsWith("Succeeded", "PodsReady", "True", "False"), steps: steps},
		"one that only it saw":   {habit: endsWith("Succeeded", "PodsReady", "False", "True"), steps: steps},
		"of one that serves":     differs(endsWith("Serving", "PodsReady", "True", "False")),
		"one that it never left": differs(endsWith("Succeeded", "Running", "False", "True")),
		"of one that has a pod": differs(func(r *round) error {
			pod := &corev1.Pod{ObjectMeta: r.named("a"), Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: "server"}}}}
			return cmp.Or(r.create(pod), endsWith("Succeeded", "PodsReady", "True", "False")(r))
		}),
		"its readiness":     differs(endsWith("Succeeded", "Ready", "True", "False")),
		"another condition": differs(endsWith("Succeeded", "CleanedUp", "True", "False")),
	}.run(t)
}
