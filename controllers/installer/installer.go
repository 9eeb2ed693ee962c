// Package installer is an operator that rolls a static pod out over a cluster's nodes, after the static-pod installer
// of OpenShift's library-go.
//
// Each change of a StaticPodSet becomes a numbered revision in a ConfigMap. For one node at a time, an installer pod
// copies that revision into the kubelet's manifest folder. The node has the revision once its mirror pod says so and
// is ready.
//
// It is internal to Righting: its exports are no promise.
package installer

import (
	"context"
	_ "embed" // for the CRD
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/controllers/installer/api"
)

// CRD defines StaticPodSet.
//
//go:embed crds/installer.righting.test_staticpodsets.yaml
var CRD []byte

// Defects switches on known bugs. The zero value is the correct operator.
type Defects struct {
	// VanishedInstallerWedges records an installer pod that is gone right after its creation as a failed revision.
	VanishedInstallerWedges bool
	// RecreateWithoutBackoff replaces a missing or failed installer pod at once, however often.
	RecreateWithoutBackoff bool
}

// Timings are the operator's waits.
type Timings struct {
	// FirstRetry is the least time between a node's first two installer pods. It grows by half with each further one.
	FirstRetry   time.Duration
	LongestRetry time.Duration
	// Install bounds the life of an installer pod, and then again the wait for its mirror pod.
	Install time.Duration
}

// DefaultTimings returns upstream's.
func DefaultTimings() Timings {
	return Timings{FirstRetry: 10 * time.Second, LongestRetry: 10 * time.Minute, Install: 2 * time.Minute}
}

// Reconciler rolls out StaticPodSets.
type Reconciler struct {
	// InstallerImage is the image of the installer pods.
	InstallerImage string
	Timings        Timings
	Defects        Defects

	client client.Client
	// live reads pods past the cache: a node must not be judged by a pod that is no longer there.
	live   client.Reader
	events events.EventRecorder
}

// Options returns what the Reconciler needs of its manager.
func Options() manager.Options {
	scheme := runtime.NewScheme()
	utilruntime.Must(corev1.AddToScheme(scheme))
	api.AddToScheme(scheme)
	return manager.Options{Scheme: scheme}
}

// SetupWithManager adds the Reconciler to a manager.
func (r *Reconciler) SetupWithManager(mgr manager.Manager) error {
	r.client, r.live, r.events = mgr.GetClient(), mgr.GetAPIReader(), mgr.GetEventRecorder("installer")
	comesOrGoes := predicate.GenerationChangedPredicate{} // a Node's generation never changes
	return builder.ControllerManagedBy(mgr).
		For(&api.StaticPodSet{}).
		Owns(&corev1.ConfigMap{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(setOfPod)).
		Watches(&corev1.Node{}, handler.EnqueueRequestsFromMapFunc(r.everySet), builder.WithPredicates(comesOrGoes)).
		WithOptions(controller.Options{
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, 30*time.Second),
		}).
		Complete(r)
}

// setOfPod goes by label, because a mirror pod is owned by its Node.
func setOfPod(_ context.Context, pod client.Object) []reconcile.Request {
	name := pod.GetLabels()[setLabel]
	if name == "" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: pod.GetNamespace(), Name: name}}}
}

func (r *Reconciler) everySet(ctx context.Context, _ client.Object) []reconcile.Request {
	var sets api.StaticPodSetList
	if err := r.client.List(ctx, &sets); err != nil {
		log.FromContext(ctx).Error(err, "Cannot tell the StaticPodSets of a new or lost node")
	}
	var requests []reconcile.Request
	for i := range sets.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&sets.Items[i])})
	}
	return requests
}
