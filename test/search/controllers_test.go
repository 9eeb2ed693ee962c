package search

import (
	"context"
	"fmt"
	"hash/crc32"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// onConfigMap reconciles each live ConfigMap, and the Secrets that it owns.
func onConfigMap(mgr ctrl.Manager, do func(context.Context, *corev1.ConfigMap) error) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Owns(&corev1.Secret{}).Complete(reconcile.Func(
		func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			var cm corev1.ConfigMap
			if err := mgr.GetClient().Get(ctx, req.NamespacedName, &cm); err != nil || cm.DeletionTimestamp != nil || cm.Namespace != "default" {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			return ctrl.Result{}, do(ctx, &cm)
		}))
}

func ensure(ctx context.Context, mgr ctrl.Manager, owner client.Object, name, value string) error {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: owner.GetNamespace(), Name: name}}
	_, err := controllerutil.CreateOrUpdate(ctx, mgr.GetClient(), secret, func() error {
		secret.Annotations = map[string]string{"value": value}
		return ctrl.SetControllerReference(owner, secret, mgr.GetScheme())
	})
	return err
}

// copier is the textbook controller: one owned child for each parent.
func copier(mgr ctrl.Manager) error {
	return onConfigMap(mgr, func(ctx context.Context, cm *corev1.ConfigMap) error {
		return ensure(ctx, mgr, cm, cm.Name, cm.Data["colour"])
	})
}

// historian keeps an owned record of each value that it has seen, as a Deployment keeps ReplicaSets.
func historian(mgr ctrl.Manager) error {
	return onConfigMap(mgr, func(ctx context.Context, cm *corev1.ConfigMap) error {
		value := cm.Data["image"]
		return ensure(ctx, mgr, cm, fmt.Sprintf("%s-%x", cm.Name, crc32.ChecksumIEEE([]byte(value))), value)
	})
}

// tagger gives each pod an owned Secret, and removes a pod whose node has fallen silent.
func tagger(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).Owns(&corev1.Secret{}).Complete(reconcile.Func(
		func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			var pod corev1.Pod
			if err := mgr.GetClient().Get(ctx, req.NamespacedName, &pod); err != nil {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			if pod.DeletionTimestamp != nil {
				return ctrl.Result{}, client.IgnoreNotFound(mgr.GetClient().Delete(ctx, &pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID}))
			}
			return ctrl.Result{}, ensure(ctx, mgr, &pod, "tag-"+pod.Name, "x")
		}))
}

// guard is copier with a webhook that allows everything.
func guard(mgr ctrl.Manager) error {
	mgr.GetWebhookServer().Register("/check", &admission.Webhook{Handler: admission.HandlerFunc(
		func(context.Context, admission.Request) admission.Response { return admission.Allowed("") })})
	return copier(mgr)
}

// swallower is wrong: it drops the error of a write.
func swallower(mgr ctrl.Manager) error {
	return onConfigMap(mgr, func(ctx context.Context, cm *corev1.ConfigMap) error {
		_ = ensure(ctx, mgr, cm, cm.Name, cm.Data["colour"])
		return nil
	})
}

// flagger sets Busy=True on a Service while it is annotated so, and turns it False afterwards.
func flagger(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.Service{}).Complete(reconcile.Func(
		func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			var s corev1.Service
			if err := mgr.GetClient().Get(ctx, req.NamespacedName, &s); err != nil {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			busy := metav1.Condition{Type: "Busy", Status: metav1.ConditionTrue, Reason: "Asked"}
			if s.Annotations["busy"] != "now" {
				if meta.FindStatusCondition(s.Status.Conditions, "Busy") == nil {
					return ctrl.Result{}, nil
				}
				busy.Status = metav1.ConditionFalse
			}
			if !meta.SetStatusCondition(&s.Status.Conditions, busy) {
				return ctrl.Result{}, nil
			}
			return ctrl.Result{}, mgr.GetClient().Status().Update(ctx, &s)
		}))
}
