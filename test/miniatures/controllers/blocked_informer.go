package controllers

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// blockedInformer reads a Secret, a kind that it does not watch. The buggy form reads through the cache, which starts
// an informer and waits for it. While Secrets may not be listed, that holds the only worker, and no error comes.
func blockedInformer(e *Env, mgr ctrl.Manager) error {
	secrets := e.live
	if e.Buggy {
		secrets = e
	}
	sync := func(ctx context.Context, g *Gateway) (time.Duration, error) {
		scheme := "http"
		if g.Spec.TLSSecret != "" {
			if err := secrets.Get(ctx, client.ObjectKey{Namespace: g.Namespace, Name: g.Spec.TLSSecret}, &corev1.Secret{}); err != nil {
				setReady(g, false, "SecretUnreadable")
				return 0, err
			}
			scheme = "https"
		}
		config := &corev1.ConfigMap{ObjectMeta: childMeta(g, "")}
		_, err := ctrl.CreateOrUpdate(ctx, e, config, func() error {
			config.Data = map[string]string{"listen": scheme + "://" + g.Spec.Host}
			return ctrl.SetControllerReference(g, config, e.Scheme())
		})
		setReady(g, err == nil, "ConfigError")
		return 0, err
	}
	return ctrl.NewControllerManagedBy(mgr).For(&Gateway{}).Owns(&corev1.ConfigMap{}).Complete(each(e, sync))
}
