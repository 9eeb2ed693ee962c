package world

import (
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/pod"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/shipped"
	"github.com/righting-harness/righting/sim/view"
)

// ownPodLimit is how long a controller waits for its pod to get an address. One that waits for a volume has none.
const ownPodLimit = 5 * time.Second

// ownPods puts the pods of the controllers in their clusters, for an operator that looks for its own, or for its Service's
// endpoints. The program runs outside them, and its pod is ready whatever becomes of it.
type ownPods struct {
	parts
	user     *User
	webhooks *Webhooks
	// replicas counts those of each workload, and taken holds the pods that they have.
	replicas map[ref.Object]int64
	taken    []ref.Object
}

// add gives a workload one more replica, and returns that.
func (o *ownPods) add(c *view.Cluster, operator shipped.Operator, installed []ref.Manifest) (*pod.Pod, error) {
	workload := ref.Object{Cluster: c.Name, Kind: operator.GetKind(), Namespace: operator.Account.Namespace, Name: operator.GetName()}
	if o.replicas == nil {
		o.replicas = map[ref.Object]int64{}
	}
	o.replicas[workload]++
	if err := o.apply(c, operator, o.replicas[workload]); err != nil {
		return nil, err
	}
	// Until it has one of its own, as when its own webhook stands in the way, it goes by one that is not in the cluster.
	live := &corev1.Pod{ObjectMeta: *operator.Template.ObjectMeta.DeepCopy(), Spec: operator.Template.Spec}
	live.Namespace, live.Name = workload.Namespace, workload.Name+"-0"
	id := func(p metav1.Object) ref.Object {
		return ref.Object{Cluster: c.Name, Namespace: p.GetNamespace(), Name: p.GetName()}
	}
	selector := labels.SelectorFromSet(operator.Template.Labels)
	var found *unstructured.Unstructured
	_, err := o.run.Wait(ownPodLimit, func() bool {
		for _, p := range o.view.List(c.Name, "Pod") {
			if p.GetNamespace() == workload.Namespace && selector.Matches(labels.Set(p.GetLabels())) && !slices.Contains(o.taken, id(p)) {
				found = p
				address, _, _ := unstructured.NestedString(p.Object, "status", "podIP")
				return address != ""
			}
		}
		return false
	})
	if found != nil && err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(found.Object, live)
	}
	o.taken = append(o.taken, id(live))
	if len(operator.Template.Spec.InitContainers) > 0 {
		o.run.Note("the init containers of %s are not run", o.view.Short(workload))
	}
	ports, hasWebhooks := operator.WebhookPorts(o.webhooks.addresses[c.Name], installed)
	return &pod.Pod{
		Workload: o.view.Short(workload).String(), Live: live, Container: operator.Container(), Volumes: operator.Template.Spec.Volumes,
		WebhookPorts: ports, HasWebhooks: hasWebhooks, API: coreOf(c),
	}, err
}

// apply installs the workload without what only the real program could meet, or the cluster may have no room for.
func (o *ownPods) apply(c *view.Cluster, operator shipped.Operator, replicas int64) error {
	workload := operator.Manifest
	workload.Unstructured = workload.DeepCopy()
	template := operator.Template.DeepCopy()
	template.Spec.InitContainers, template.Spec.Affinity, template.Spec.NodeSelector, template.Spec.Volumes = nil, nil, nil, nil
	template.Spec.TopologySpreadConstraints, template.Spec.PriorityClassName = nil, ""
	for i, container := range template.Spec.Containers {
		template.Spec.Containers[i] = corev1.Container{
			Name: container.Name, Image: container.Image, ImagePullPolicy: corev1.PullIfNotPresent, Ports: container.Ports, SecurityContext: container.SecurityContext,
		}
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(template)
	if err == nil {
		err = unstructured.SetNestedMap(workload.Object, fields, "spec", "template")
	}
	if err == nil && workload.GetKind() != "DaemonSet" {
		err = unstructured.SetNestedField(workload.Object, replicas, "spec", "replicas")
	}
	if err != nil {
		return err
	}
	o.user.Installing.Store(true)
	defer o.user.Installing.Store(false)
	return o.user.ApplyOne(c.Name, workload)
}

// coreOf reads a cluster as no actor: past the fault layer, and unseen by the trace. Any goroutine may use it.
func coreOf(c *view.Cluster) coreclient.CoreV1Interface {
	client, _ := coreclient.NewForConfigAndClient(process.Config("kubelet", nil), &http.Client{Transport: c.Transport()}) // nothing in the config varies
	return client
}
