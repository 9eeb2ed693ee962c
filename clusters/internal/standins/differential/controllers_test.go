//go:build upstream

package differential

import (
	"context"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apiserver/pkg/quota/v1/generic"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/informers"
	appsinformers "k8s.io/client-go/informers/apps/v1"
	"k8s.io/client-go/kubernetes"
	appslisters "k8s.io/client-go/listers/apps/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/scale"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/controller-manager/pkg/informerfactory"
	"k8s.io/kubernetes/pkg/controller"
	"k8s.io/kubernetes/pkg/controller/cronjob"
	"k8s.io/kubernetes/pkg/controller/daemon"
	"k8s.io/kubernetes/pkg/controller/deployment"
	"k8s.io/kubernetes/pkg/controller/disruption"
	"k8s.io/kubernetes/pkg/controller/endpoint"
	"k8s.io/kubernetes/pkg/controller/endpointslice"
	"k8s.io/kubernetes/pkg/controller/garbagecollector"
	"k8s.io/kubernetes/pkg/controller/job"
	"k8s.io/kubernetes/pkg/controller/replicaset"
	"k8s.io/kubernetes/pkg/controller/resourcequota"
	"k8s.io/kubernetes/pkg/controller/statefulset"
	"k8s.io/kubernetes/pkg/controller/tainteviction"
	quotainstall "k8s.io/kubernetes/pkg/quota/v1/install"
)

// replaced names the stand-ins whose work startUpstream takes over. The others act on both sides.
var replaced = []string{
	"replicaset-controller", "deployment-controller", "statefulset-controller", "daemonset-controller", "job-controller", "cronjob-controller",
	"endpoint-controller", "endpointslice-controller", "disruption-controller", "resourcequota-controller", "garbage-collector", "eviction-controller",
}

func must[T any](value T, err error) T {
	utilruntime.Must(err)
	return value
}

// slowInformer slows the Deployment controller down. That syncs every 5 ms for as long as a finished rollout lacks a
// pod, which over minutes of virtual time would cost minutes of real time.
type slowInformer struct {
	appsinformers.DeploymentInformer
}

func (i slowInformer) Lister() appslisters.DeploymentLister {
	return slowLister{i.DeploymentInformer.Lister()}
}

type slowLister struct{ appslisters.DeploymentLister }

func (l slowLister) Deployments(namespace string) appslisters.DeploymentNamespaceLister {
	time.Sleep(400 * time.Millisecond)
	return l.DeploymentLister.Deployments(namespace)
}

// startUpstream runs the controllers as kube-controller-manager does, until ctx ends.
func startUpstream(ctx context.Context, config *rest.Config) {
	client, metadataClient := kubernetes.NewForConfigOrDie(config), metadata.NewForConfigOrDie(config)
	typed, started := informers.NewSharedInformerFactory(client, 0), make(chan struct{})
	untyped := informerfactory.NewInformerFactory(typed, metadatainformer.NewSharedInformerFactory(metadataClient, 0))
	core, apps, batch := typed.Core().V1(), typed.Apps().V1(), typed.Batch().V1()
	mapper := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(client.Discovery()))
	scales := must(scale.NewForConfig(rest.CopyConfig(config), mapper, dynamic.LegacyAPIPathResolverFunc, scale.NewDiscoveryScaleKindResolver(client.Discovery())))
	quotaRules := must(quotainstall.NewQuotaConfigurationForControllers(generic.ListerFuncForResourceFunc(typed.ForResource), typed))

	withWorkers := []interface{ Run(context.Context, int) }{
		replicaset.NewReplicaSetController(ctx, apps.ReplicaSets(), core.Pods(), client, replicaset.BurstReplicas),
		must(deployment.NewDeploymentController(ctx, slowInformer{apps.Deployments()}, apps.ReplicaSets(), core.Pods(), client)),
		statefulset.NewStatefulSetController(ctx, core.Pods(), apps.StatefulSets(), core.PersistentVolumeClaims(), apps.ControllerRevisions(), client),
		must(daemon.NewDaemonSetsController(ctx, apps.DaemonSets(), apps.ControllerRevisions(), core.Pods(), core.Nodes(), client, flowcontrol.NewBackOff(time.Second, 15*time.Minute))),
		must(job.NewController(ctx, client, core.Pods(), batch.Jobs(), nil, nil)),
		must(cronjob.NewControllerV2(ctx, batch.Jobs(), batch.CronJobs(), client)),
		endpoint.NewEndpointController(ctx, core.Pods(), core.Services(), core.Endpoints(), client, 0),
		endpointslice.NewController(ctx, core.Pods(), core.Services(), core.Nodes(), typed.Discovery().V1().EndpointSlices(), 100, client, 0),
		must(resourcequota.NewController(ctx, &resourcequota.ControllerOptions{
			QuotaClient: client.CoreV1(), ResourceQuotaInformer: core.ResourceQuotas(), Registry: generic.NewRegistry(quotaRules.Evaluators()),
			// It counts again this often, and so needs no watches to notice a deletion.
			ResyncPeriod: controller.StaticResyncPeriodFunc(time.Minute), InformersStarted: started,
		})),
		disruption.NewDisruptionController(ctx, core.Pods(), typed.Policy().V1().PodDisruptionBudgets(), core.ReplicationControllers(),
			apps.ReplicaSets(), apps.Deployments(), apps.StatefulSets(), client, mapper, scales, client.Discovery()),
	}
	evictor := must(tainteviction.New(ctx, client, core.Pods(), core.Nodes(), "taint-eviction-controller"))
	collector := must(garbagecollector.NewGarbageCollector(ctx, client, metadataClient, mapper, garbagecollector.DefaultIgnoredResources(), untyped, started))
	core.ConfigMaps().Informer() // the quota counts them
	typed.Start(ctx.Done())
	untyped.Start(ctx.Done())
	close(started)
	for _, c := range withWorkers {
		go c.Run(ctx, 1)
	}
	go evictor.Run(ctx)
	go collector.Run(ctx, 1, time.Minute)
	go collector.Sync(ctx, client.Discovery(), 24*time.Hour)
}
