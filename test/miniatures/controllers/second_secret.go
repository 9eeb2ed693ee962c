package controllers

import (
	"context"
	"crypto/rand"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// secondSecret makes two Secrets that its pods mount. The buggy form takes the first as proof of both.
func secondSecret(e *Env, mgr ctrl.Manager) error {
	secret := func(s *Store, suffix string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: childMeta(s, suffix), Data: map[string][]byte{"key": []byte(rand.Text())}}
	}
	sync := func(ctx context.Context, s *Store) (time.Duration, error) {
		public, internal := secret(s, "-tls"), secret(s, "-tls-internal")
		err := e.Get(ctx, client.ObjectKeyFromObject(public), &corev1.Secret{})
		if client.IgnoreNotFound(err) != nil {
			return 0, err
		}
		if err != nil || !e.Buggy {
			if err := e.ensure(ctx, s, public); err != nil {
				return 0, err
			}
			if err := e.ensure(ctx, s, internal); err != nil {
				return 0, err
			}
		}
		ready, err := e.deploy(ctx, s, Workload(s.Spec), public.Name, internal.Name)
		setReady(s, ready, "RollingOut")
		return 0, err
	}
	return ctrl.NewControllerManagedBy(mgr).For(&Store{}).Owns(&corev1.Secret{}).Owns(&appsv1.Deployment{}).Complete(each(e, sync))
}
