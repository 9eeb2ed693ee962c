package controllers

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
)

// lostRestart restarts a pod that reads its configuration only as it starts. The buggy form changes the ConfigMap
// first, and only then notes that a restart is due. In between, nothing stored says so.
func lostRestart(e *Env, mgr ctrl.Manager) error {
	sync := func(ctx context.Context, f *Flow) (time.Duration, error) {
		config := &corev1.ConfigMap{ObjectMeta: childMeta(f, ""), Data: map[string]string{"banner": f.Spec.Banner}}
		if err := e.ensure(ctx, f, config); err != nil {
			return 0, err
		}
		pod := newPod(f, "", f.Spec.Image)
		pod.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{
			{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: config.Name}}}}
		if err := e.ensure(ctx, f, pod); err != nil {
			return 0, err
		}
		due := f.Status.ID == string(pod.UID) // the status names the pod that must restart
		if config.Data["banner"] != f.Spec.Banner {
			if e.Buggy || due {
				config.Data["banner"] = f.Spec.Banner
				if err := e.Update(ctx, config); err != nil {
					return 0, err
				}
			}
			f.Status.ID = string(pod.UID)
			setReady(f, false, "Restarting")
			return time.Second, nil
		}
		restart := due || pod.Status.Phase == corev1.PodFailed || pod.Spec.Containers[0].Image != f.Spec.Image
		if restart && !deleting(pod) {
			if err := e.remove(ctx, pod); err != nil {
				return 0, err
			}
		}
		if !due {
			f.Status.ID = ""
		}
		setReady(f, podReady(pod) && !restart, "Restarting")
		return 0, nil
	}
	return ctrl.NewControllerManagedBy(mgr).For(&Flow{}).Owns(&corev1.ConfigMap{}).Owns(&corev1.Pod{}).Complete(each(e, sync))
}
