package controllers

import (
	"context"
	"fmt"
	"net/http"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

type brokerSpec struct {
	Storage      resource.Quantity `json:"storage"`
	StorageClass string            `json:"storageClass"`
}

// After https://github.com/rabbitmq/cluster-operator/issues/782.
func brokers(mgr manager.Manager, _ *http.Client, bug bool) error {
	c := mgr.GetClient()
	sync := func(ctx context.Context, broker *object[brokerSpec]) error {
		var set appsv1.StatefulSet
		if err := c.Get(ctx, client.ObjectKeyFromObject(broker), &set); apierrors.IsNotFound(err) {
			return c.Create(ctx, statefulSetFor(broker))
		} else if err != nil || set.Spec.VolumeClaimTemplates[0].Spec.Resources.Requests.Storage().Equal(broker.Spec.Storage) {
			return err
		}
		first := func() error {
			claim := &corev1.PersistentVolumeClaim{ObjectMeta: broker.child("data-" + broker.Name + "-0")}
			patch := fmt.Appendf(nil, `{"spec":{"resources":{"requests":{"storage":%q}}}}`, &broker.Spec.Storage)
			return c.Patch(ctx, claim, client.RawPatch(client.Merge.Type(), patch))
		}
		// The old StatefulSet is the only sign that a resize is due, so it must be the last thing to go.
		second := func() error {
			return c.Delete(ctx, &set, client.Preconditions{UID: &set.UID}, client.PropagationPolicy(metav1.DeletePropagationOrphan))
		}
		if bug {
			first, second = second, first
		}
		if err := first(); err != nil {
			return err
		}
		return second()
	}
	return builder.ControllerManagedBy(mgr).For(&object[brokerSpec]{}).Owns(&appsv1.StatefulSet{}).Complete(living(c, sync))
}

func statefulSetFor(broker *object[brokerSpec]) *appsv1.StatefulSet {
	meta := broker.child(broker.Name)
	claim := corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: claimSpec(broker.Spec.Storage)}
	claim.Spec.StorageClassName = &broker.Spec.StorageClass
	return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
		Selector:             &metav1.LabelSelector{MatchLabels: meta.Labels},
		Template:             podTemplate("broker:1", meta.Labels, corev1.RestartPolicyAlways),
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{claim},
	}}
}
