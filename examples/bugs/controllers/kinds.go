package controllers

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// This file stands in for the types that an operator would generate.

var (
	groupVersion = schema.GroupVersion{Group: "bugs.righting.test", Version: "v1"}
	// Scheme has the built-in kinds, and those of every controller here.
	Scheme = func() *runtime.Scheme {
		s := runtime.NewScheme()
		utilruntime.Must(clientgoscheme.AddToScheme(s))
		metav1.AddToGroupVersion(s, groupVersion)
		addKind[releaseSpec](s, "Release")
		addKind[backupSpec](s, "Backup")
		addKind[brokerSpec](s, "Broker")
		addKind[certificateSpec](s, "Certificate")
		addKind[requestSpec](s, "CertificateRequest")
		addKind[ensembleSpec](s, "Ensemble")
		addKind[kustomizationSpec](s, "Kustomization")
		addKind[rolloutSpec](s, "Rollout")
		addKind[machineSpec](s, "Machine")
		addKind[tenantSpec](s, "Tenant")
		addKind[externalSecretSpec](s, "ExternalSecret")
		addKind[databaseSpec](s, "Database")
		addKind[jobSetSpec](s, "JobSet")
		return s
	}()
)

type object[Spec any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec"`
	Status status `json:"status,omitzero"`
}

type status struct {
	ObservedGeneration int64    `json:"observedGeneration,omitempty"`
	Phase              string   `json:"phase,omitempty"`
	Message            string   `json:"message,omitempty"`
	Inventory          []string `json:"inventory,omitempty"`
}

type list[Spec any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []object[Spec] `json:"items"`
}

func (o *object[Spec]) DeepCopyObject() runtime.Object { return deepCopy(o) }
func (l *list[Spec]) DeepCopyObject() runtime.Object   { return deepCopy(l) }

func deepCopy[T any](original *T) *T {
	encoded, err := json.Marshal(original)
	utilruntime.Must(err)
	duplicate := new(T)
	utilruntime.Must(json.Unmarshal(encoded, duplicate))
	return duplicate
}

func addKind[Spec any](s *runtime.Scheme, kind string) {
	s.AddKnownTypeWithName(groupVersion.WithKind(kind), &object[Spec]{})
	s.AddKnownTypeWithName(groupVersion.WithKind(kind+"List"), &list[Spec]{})
}

// setPhase writes the status, if that changes it.
func (o *object[Spec]) setPhase(ctx context.Context, c client.Client, phase, message string) error {
	if o.Status.Phase == phase && o.Status.Message == message && o.Status.ObservedGeneration == o.Generation {
		return nil
	}
	o.Status.Phase, o.Status.Message, o.Status.ObservedGeneration = phase, message, o.Generation
	return c.Status().Update(ctx, o)
}

// child returns the metadata of an object that o controls.
func (o *object[Spec]) child(name string) metav1.ObjectMeta {
	kinds, _, err := Scheme.ObjectKinds(o)
	utilruntime.Must(err)
	return metav1.ObjectMeta{
		Namespace: o.Namespace, Name: name, Labels: map[string]string{"owner": o.Name},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(o, kinds[0])},
	}
}

// each adapts a function of one object to a reconciler.
func each[Spec any](c client.Client, sync func(context.Context, *object[Spec]) error) reconcile.Reconciler {
	return reconcile.AsReconciler(c, syncFunc[Spec](sync))
}

// living is each for a controller that has nothing to do for an object that is being deleted.
func living[Spec any](c client.Client, sync func(context.Context, *object[Spec]) error) reconcile.Reconciler {
	return each(c, func(ctx context.Context, o *object[Spec]) error {
		if o.DeletionTimestamp != nil {
			return nil
		}
		return sync(ctx, o)
	})
}

type syncFunc[Spec any] func(context.Context, *object[Spec]) error

func (f syncFunc[Spec]) Reconcile(ctx context.Context, o *object[Spec]) (reconcile.Result, error) {
	return reconcile.Result{}, f(ctx, o)
}

func podTemplate(image string, labels map[string]string, restart corev1.RestartPolicy) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels},
		Spec:       corev1.PodSpec{RestartPolicy: restart, Containers: []corev1.Container{{Name: "main", Image: image}}},
	}
}

func claimSpec(size resource.Quantity) corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}},
	}
}
