//lint:file-ignore SA1019 Kubernetes still keeps Endpoints, and operators still wait for them.

package standins

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

type endpoints = corev1.Endpoints //nolint:staticcheck // operators still read them

// endpointsKeeper lists the pods of each Service in an Endpoints of its name.
type endpointsKeeper struct{ standIn }

func newEndpoints(s *Set) *endpointsKeeper {
	e := &endpointsKeeper{}
	e.standIn = s.standIn("endpoint-controller", e.sync)
	return e
}

func (e *endpointsKeeper) observe(c change) {
	if e.observeServices(c); c.Is(endpointsKind.Kind) && c.gone {
		e.queue.Add(c.Key)
	}
}

// observeServices queues a Service when it changes, and when a pod does that it selects or did.
func (s standIn) observeServices(c change) {
	if c.Is(serviceKind.Kind) && s.set.started.Load() {
		s.queue.Add(c.Key)
	}
	if !c.Is(podKind.Kind) {
		return
	}
	for _, service := range serviceKind.List(s.cache, c.GetNamespace()) {
		if selectsPods(service) && (serves(service, podKind.Of(c.Entry)) || serves(service, podKind.Of(c.before))) {
			s.queue.Add(control.KeyOf(service))
		}
	}
}

func selectsPods(service *corev1.Service) bool {
	return len(service.Spec.Selector) > 0 && service.Spec.Type != corev1.ServiceTypeExternalName
}

// serves reports whether a pod stands behind a Service, ready or not.
func serves(service *corev1.Service, pod *corev1.Pod) bool {
	return pod != nil && pod.Status.PodIP != "" && !finished(pod) && labels.SelectorFromValidatedSet(service.Spec.Selector).Matches(labels.Set(pod.Labels))
}

// portGroup is the pods of a Service on which its ports come to the same numbers.
type portGroup struct {
	ports []corev1.EndpointPort
	pods  []*corev1.Pod
}

func (s standIn) portGroups(service *corev1.Service) (groups []portGroup) {
	pods := filter(podKind.List(s.cache, service.Namespace), func(pod *corev1.Pod) bool { return serves(service, pod) })
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(a.Status.PodIP, b.Status.PodIP) })
	for _, pod := range pods {
		var ports []corev1.EndpointPort
		for _, port := range service.Spec.Ports {
			if number := targetPort(port, pod); number != 0 {
				ports = append(ports, corev1.EndpointPort{Name: port.Name, Port: number, Protocol: port.Protocol, AppProtocol: port.AppProtocol})
			}
		}
		at := slices.IndexFunc(groups, func(g portGroup) bool { return equality.Semantic.DeepEqual(g.ports, ports) })
		if at < 0 {
			at, groups = len(groups), append(groups, portGroup{ports: ports})
		}
		groups[at].pods = append(groups[at].pods, pod)
	}
	return groups
}

// targetPort is 0 if the pod has no port of the name.
func targetPort(port corev1.ServicePort, pod *corev1.Pod) int32 {
	if port.TargetPort.Type == intstr.Int {
		return port.TargetPort.IntVal
	}
	for _, c := range slices.Concat(pod.Spec.Containers, filter(pod.Spec.InitContainers, isSidecar)) {
		for _, own := range c.Ports {
			if own.Name == port.TargetPort.StrVal && own.Protocol == port.Protocol {
				return own.ContainerPort
			}
		}
	}
	return 0
}

func referenceTo(pod *corev1.Pod) *corev1.ObjectReference {
	return &corev1.ObjectReference{Kind: podKind.Kind.Kind, Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}
}

// hostnameIn is the name that a pod has in a Service's domain, or "".
func hostnameIn(service *corev1.Service, pod *corev1.Pod) string {
	if pod.Spec.Subdomain == service.Name {
		return pod.Spec.Hostname
	}
	return ""
}

// labelsFrom gives the labels of what lists a Service's pods.
func labelsFrom(service *corev1.Service, more labels.Set) labels.Set {
	all := labels.Merge(service.Labels, more)
	if delete(all, corev1.IsHeadlessService); service.Spec.ClusterIP == corev1.ClusterIPNone {
		all[corev1.IsHeadlessService] = ""
	}
	return all
}

func (e *endpointsKeeper) sync(ctx context.Context, key string) error {
	service, old := serviceKind.Get(e.cache, key), endpointsKind.Get(e.cache, key)
	if service == nil && old != nil {
		return e.api.Delete(ctx, endpointsKind.Kind, old, gracefully)
	}
	if service == nil || !selectsPods(service) {
		return nil
	}
	next := cmp.Or(old.DeepCopy(), &endpoints{ObjectMeta: metav1.ObjectMeta{Namespace: service.Namespace, Name: service.Name}})
	next.Labels, next.Subsets = labelsFrom(service, labels.Set{"endpoints.kubernetes.io/managed-by": "endpoint-controller"}), nil
	for _, group := range e.portGroups(service) {
		subset := corev1.EndpointSubset{Ports: group.ports} //nolint:staticcheck // as above
		for _, pod := range group.pods {
			address := corev1.EndpointAddress{IP: pod.Status.PodIP, Hostname: hostnameIn(service, pod), NodeName: &pod.Spec.NodeName, TargetRef: referenceTo(pod)}
			if service.Spec.PublishNotReadyAddresses || (ready(pod) && pod.DeletionTimestamp == nil) {
				subset.Addresses = append(subset.Addresses, address)
			} else if pod.DeletionTimestamp == nil {
				subset.NotReadyAddresses = append(subset.NotReadyAddresses, address)
			}
		}
		if len(subset.Addresses)+len(subset.NotReadyAddresses) > 0 && (len(group.ports) > 0 || len(service.Spec.Ports) == 0) {
			next.Subsets = append(next.Subsets, subset)
		}
	}
	return save(ctx, e.api, endpointsKind, old, next)
}

// save creates an object if old is nil, and otherwise updates it if it has changed.
func save[T interface {
	control.Object
	comparable
}](ctx context.Context, api *control.Client, kind control.Resource[T], old, next T) error {
	var absent T
	if old == absent {
		_, err := api.Create(ctx, kind.Kind, next)
		return err
	}
	if equality.Semantic.DeepEqual(old, next) {
		return nil
	}
	return api.Update(ctx, kind.Kind, next)
}
