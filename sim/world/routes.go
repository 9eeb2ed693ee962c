package world

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"

	jsoniter "github.com/json-iterator/go"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/shipped"
	"github.com/righting-harness/righting/sim/view"
)

// podPort is a port of some pods, for which a service answers.
type podPort struct {
	pods    labels.Selector
	port    int
	service string
}

// ServePods runs a service that answers at a port of the pods that a selector picks, while they run.
func (t *Targets) ServePods(name string, pods labels.Selector, port int, handler http.Handler) error {
	t.podPorts.Store(new(append(slices.Clone(t.answeredPorts()), podPort{pods, port, name})))
	return t.Serve(name, handler)
}

func (t *Targets) answeredPorts() []podPort {
	if ports := t.podPorts.Load(); ports != nil {
		return *ports
	}
	return nil
}

// router is the network as a pod in one namespace of a cluster finds it. Any goroutine may use it.
type router struct {
	targets   *Targets
	cluster   *view.Cluster
	namespace func() string
}

func (r router) route(host string, port int) process.Destination {
	if namespace, name, _ := strings.Cut(host, "/"); port == process.ExecPort {
		p, err := coreOf(r.cluster).Pods(namespace).Get(r.targets.run.Ctx, name, metav1.GetOptions{})
		if err != nil {
			return process.Destination{}
		}
		return r.atPod(*p, port, nil)
	}
	name := strings.TrimSuffix(strings.TrimSuffix(host, ".cluster.local"), ".svc")
	if name == "kubernetes.default" || name == "kubernetes" {
		return process.Destination{Endpoint: r.cluster.Name}
	}
	if _, served := r.targets.wire.Endpoint(host); served {
		return process.Destination{Endpoint: host}
	}
	if ip := net.ParseIP(host); ip.IsLoopback() || ip.IsUnspecified() {
		return process.Destination{Known: true}
	}
	if to, inCluster := r.inCluster(name, port); inCluster {
		return to
	}
	return process.Destination{Known: net.ParseIP(host) != nil, Unserved: host, Step: "a service " + ref.Quote(host) + " that answers:"}
}

// inCluster takes the address of a pod or a Service, or a name: SERVICE, SERVICE.NAMESPACE or POD.SERVICE.NAMESPACE.
func (r router) inCluster(name string, port int) (to process.Destination, found bool) {
	ctx, api := r.targets.run.Ctx, coreOf(r.cluster)
	pods, err := api.Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return process.Destination{Known: true}, true
	}
	if at := slices.IndexFunc(pods.Items, func(p corev1.Pod) bool { return p.Status.PodIP == name }); at >= 0 {
		to = r.atPod(pods.Items[at], port, nil)
		to.Unchanged = func() bool { return r.unchanged("pods", &pods.Items[at]) }
		return to, true
	}
	services, err := api.Services("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return process.Destination{Known: true}, true
	}
	for _, s := range services.Items {
		hostname, isMember := strings.CutSuffix(name, "."+s.Name+"."+s.Namespace)
		if !isMember && name != s.Spec.ClusterIP && name != s.Name+"."+s.Namespace && (name != s.Name || s.Namespace != r.namespace()) {
			continue
		}
		for _, p := range pods.Items {
			if backs(p, s) && (!isMember || hostname == p.Spec.Hostname) {
				to = r.atPod(p, portBehind(s, port, p), s.Spec.Selector)
				to.Unchanged = func() bool { return r.unchanged("pods", &p) && r.unchanged("services", &s) }
				return to, true
			}
		}
		return process.Destination{Known: s.Spec.ClusterIP != corev1.ClusterIPNone}, true
	}
	return to, false
}

func (r router) unchanged(resource string, was metav1.Object) bool {
	live, err := coreOf(r.cluster).RESTClient().Get().Namespace(was.GetNamespace()).Resource(resource).Name(was.GetName()).DoRaw(r.targets.run.Ctx)
	return err == nil && jsoniter.Get(live, "metadata", "resourceVersion").ToString() == was.GetResourceVersion()
}

func backs(p corev1.Pod, s corev1.Service) bool {
	ready := slices.ContainsFunc(p.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue })
	return p.Namespace == s.Namespace && len(s.Spec.Selector) > 0 && labels.SelectorFromSet(s.Spec.Selector).Matches(labels.Set(p.Labels)) &&
		p.Status.PodIP != "" && (s.Spec.PublishNotReadyAddresses || ready && p.DeletionTimestamp == nil)
}

// portBehind is the port of a pod that a call to a Service's name reaches, or 0. A headless one only names its pods.
func portBehind(s corev1.Service, port int, p corev1.Pod) int {
	if s.Spec.ClusterIP == corev1.ClusterIPNone {
		return port
	}
	if at := slices.IndexFunc(s.Spec.Ports, func(own corev1.ServicePort) bool { return int(own.Port) == port }); at >= 0 {
		return shipped.TargetPort(s.Spec.Ports[at], p.Spec)
	}
	return 0
}

// atPod finds what answers at a port of a pod. selector, if set, is how it was found.
func (r router) atPod(p corev1.Pod, port int, selector map[string]string) process.Destination {
	if port == 0 || !slices.ContainsFunc(p.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Running != nil }) {
		return process.Destination{Known: true}
	}
	for _, answered := range r.targets.answeredPorts() {
		if answered.port == port && answered.pods.Matches(labels.Set(p.Labels)) {
			return process.Destination{Endpoint: answered.service}
		}
	}
	if selector == nil {
		selector = p.Labels
	}
	selector = maps.Clone(selector)
	maps.DeleteFunc(selector, func(key, value string) bool { return ofOnePod.MatchString(key) || ref.LooksGenerated(value) })
	pods := "the pods labelled " + ref.Quote(labels.Set(selector).String())
	if port == process.ExecPort {
		return process.Destination{Unserved: pods, Step: pods + " answer an exec:"}
	}
	return process.Destination{Known: true, Unserved: fmt.Sprintf("port %d of %s", port, pods), Step: fmt.Sprintf("%s answer on port %d:", pods, port)}
}

// ofOnePod matches the labels that tell a pod, or a revision, from the others of its workload.
var ofOnePod = regexp.MustCompile(`(-hash|pod-name|-index|-uid)$`)
