package standins

import (
	"context"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/sim/backend"
)

var (
	podKind            = control.Namespaced[*corev1.Pod](corev1.SchemeGroupVersion, "pods")
	configMapKind      = control.Namespaced[*corev1.ConfigMap](corev1.SchemeGroupVersion, "configmaps")
	secretKind         = control.Namespaced[*corev1.Secret](corev1.SchemeGroupVersion, "secrets")
	serviceAccountKind = control.Namespaced[*corev1.ServiceAccount](corev1.SchemeGroupVersion, "serviceaccounts")
	eventKind          = control.Namespaced[*corev1.Event](corev1.SchemeGroupVersion, "events")
	claimKind          = control.Namespaced[*corev1.PersistentVolumeClaim](corev1.SchemeGroupVersion, "persistentvolumeclaims")
	serviceKind        = control.Namespaced[*corev1.Service](corev1.SchemeGroupVersion, "services")
	endpointsKind      = control.Namespaced[*endpoints](corev1.SchemeGroupVersion, "endpoints")
	quotaKind          = control.Namespaced[*corev1.ResourceQuota](corev1.SchemeGroupVersion, "resourcequotas")
	sliceKind          = control.Namespaced[*discoveryv1.EndpointSlice](discoveryv1.SchemeGroupVersion, "endpointslices")
	budgetKind         = control.Namespaced[*policyv1.PodDisruptionBudget](policyv1.SchemeGroupVersion, "poddisruptionbudgets")
	cronJobKind        = control.Namespaced[*batchv1.CronJob](batchv1.SchemeGroupVersion, "cronjobs")
	volumeKind         = control.ClusterWide[*corev1.PersistentVolume](corev1.SchemeGroupVersion, "persistentvolumes")
	nodeKind           = control.ClusterWide[*corev1.Node](corev1.SchemeGroupVersion, "nodes")
	namespaceKind      = control.ClusterWide[*corev1.Namespace](corev1.SchemeGroupVersion, "namespaces")
	storageClassKind   = control.ClusterWide[*storagev1.StorageClass](storagev1.SchemeGroupVersion, "storageclasses")
	replicaSetKind     = control.Namespaced[*appsv1.ReplicaSet](appsv1.SchemeGroupVersion, "replicasets")
	deploymentKind     = control.Namespaced[*appsv1.Deployment](appsv1.SchemeGroupVersion, "deployments")
	statefulSetKind    = control.Namespaced[*appsv1.StatefulSet](appsv1.SchemeGroupVersion, "statefulsets")
	daemonSetKind      = control.Namespaced[*appsv1.DaemonSet](appsv1.SchemeGroupVersion, "daemonsets")
	revisionKind       = control.Namespaced[*appsv1.ControllerRevision](appsv1.SchemeGroupVersion, "controllerrevisions")
	jobKind            = control.Namespaced[*batchv1.Job](batchv1.SchemeGroupVersion, "jobs")

	definitionKind = backend.Kind{
		GroupVersionKind: schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"},
	}
)

// followKinds follows every stored kind but Events, because any object may own any other.
func followKinds(ctx context.Context, s *Set) error {
	kinds, err := s.config.Cluster.Kinds(ctx)
	if err != nil {
		return err
	}
	for _, kind := range kinds {
		isEvent := kind.Kind == "Event" && (kind.Group == "" || kind.Group == "events.k8s.io")
		if _, followed := s.cache.Kind(kind.GroupKind()); followed || isEvent || !kind.Watchable {
			continue
		}
		if err := s.cache.Follow(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

// customKinds follows the kinds that are defined while a scenario runs.
type customKinds struct {
	standIn
	followed sync.Map // the definition's key → schema.GroupKind
}

func newCustomKinds(s *Set) *customKinds {
	k := &customKinds{}
	k.standIn = s.standIn("discovery", k.sync)
	return k
}

func (k *customKinds) observe(c change) {
	if c.Is(definitionKind) {
		k.queue.Add(c.Key)
	}
}

func (k *customKinds) sync(ctx context.Context, key string) error {
	definition := k.cache.Get(definitionKind.GroupKind(), key)
	if definition == nil {
		if kind, ok := k.followed.LoadAndDelete(key); ok {
			k.cache.Forget(kind.(schema.GroupKind))
		}
		return nil
	}
	kinds := backend.KindsOf(definition.Unstructured)
	if len(kinds) == 0 || !backend.Established(definition.Unstructured) {
		return nil
	}
	// The stored version can be read while a conversion webhook is down.
	kind := kinds[max(0, slices.IndexFunc(kinds, func(k backend.Kind) bool { return k.Storage }))]
	k.followed.Store(key, kind.GroupKind())
	if followed, ok := k.cache.Kind(kind.GroupKind()); ok && followed.Version == kind.Version {
		return nil
	}
	return k.cache.Follow(ctx, kind)
}
