package controllers

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
)

// trustedHash updates its Deployment when a hash differs from that of the spec. The buggy form reads the hash from the
// annotation that it wrote itself, which says nothing of what someone else has changed since.
func trustedHash(e *Env, mgr ctrl.Manager) error {
	const key = prefix + "spec-hash"
	hash := func(image string, replicas int32) string {
		return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, image, replicas)))
	}
	sync := func(ctx context.Context, s *Site) (time.Duration, error) {
		want := hash(s.Spec.Image, s.Spec.Replicas)
		d := &appsv1.Deployment{ObjectMeta: childMeta(s, ""),
			Spec: appsv1.DeploymentSpec{Replicas: new(s.Spec.Replicas), Selector: selector(s), Template: template(s, s.Spec.Image)}}
		d.Annotations = map[string]string{key: want}
		if err := e.ensure(ctx, s, d); err != nil {
			return 0, err
		}
		container := &d.Spec.Template.Spec.Containers[0]
		have := hash(container.Image, *d.Spec.Replicas)
		if e.Buggy {
			have = d.Annotations[key]
		}
		if have != want {
			metav1.SetMetaDataAnnotation(&d.ObjectMeta, key, want)
			d.Spec.Replicas, container.Image = new(s.Spec.Replicas), s.Spec.Image
			if err := e.Update(ctx, d); err != nil {
				return 0, err
			}
		}
		setReady(s, rolledOut(d), "RollingOut")
		return 0, nil
	}
	return ctrl.NewControllerManagedBy(mgr).For(&Site{}).Owns(&appsv1.Deployment{}).Complete(each(e, sync))
}
