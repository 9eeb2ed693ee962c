package standins

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

const (
	sliceManager = "endpointslice-controller.k8s.io"
	sliceSize    = 100
)

// endpointSlices lists the pods of each Service in EndpointSlices.
type endpointSlices struct{ standIn }

func newEndpointSlices(s *Set) *endpointSlices {
	e := &endpointSlices{}
	e.standIn = s.standIn("endpointslice-controller", e.sync)
	return e
}

func (e *endpointSlices) observe(c change) {
	e.observeServices(c)
	if owner := controllerOf(c.Entry); c.Is(sliceKind.Kind) && c.gone && owner != nil {
		e.queue.Add(control.Key(c.GetNamespace(), owner.Name))
	}
}

func (e *endpointSlices) sync(ctx context.Context, key string) error {
	service := serviceKind.Get(e.cache, key)
	if service == nil || service.DeletionTimestamp != nil || !selectsPods(service) {
		return nil
	}
	var have, inherited []*discoveryv1.EndpointSlice
	for _, slice := range sliceKind.List(e.cache, service.Namespace) {
		switch {
		case slice.Labels[discoveryv1.LabelManagedBy] != sliceManager || slice.Labels[discoveryv1.LabelServiceName] != service.Name || slice.DeletionTimestamp != nil:
		case metav1.IsControlledBy(slice, service):
			have = append(have, slice)
		default: // from an earlier Service of the name
			inherited = append(inherited, slice)
		}
	}
	var groups []portGroup
	for _, group := range e.portGroups(service) {
		for pods := range slices.Chunk(group.pods, sliceSize) {
			groups = append(groups, portGroup{group.ports, pods})
		}
	}
	if len(groups) == 0 {
		groups = []portGroup{{}} // an empty slice shows that the Service has been seen
	}
	for _, group := range groups {
		var old *discoveryv1.EndpointSlice
		if len(have) > 0 {
			old, have = have[0], have[1:]
		}
		if err := save(ctx, e.api, sliceKind, old, e.sliceOf(service, group, old)); err != nil {
			return err
		}
	}
	for _, slice := range append(have, inherited...) {
		if err := e.api.Delete(ctx, sliceKind.Kind, slice, gracefully); err != nil {
			return err
		}
	}
	return nil
}

func (e *endpointSlices) sliceOf(service *corev1.Service, group portGroup, old *discoveryv1.EndpointSlice) *discoveryv1.EndpointSlice {
	slice := cmp.Or(old.DeepCopy(), &discoveryv1.EndpointSlice{
		ObjectMeta:  metav1.ObjectMeta{Namespace: service.Namespace, GenerateName: service.Name + "-", OwnerReferences: ownedBy(service)},
		AddressType: discoveryv1.AddressTypeIPv4,
	})
	slice.Labels = labelsFrom(service, labels.Set{discoveryv1.LabelServiceName: service.Name, discoveryv1.LabelManagedBy: sliceManager})
	slice.Ports, slice.Endpoints = nil, nil
	for _, port := range group.ports {
		slice.Ports = append(slice.Ports, discoveryv1.EndpointPort{Name: &port.Name, Port: &port.Port, Protocol: &port.Protocol, AppProtocol: port.AppProtocol})
	}
	for _, pod := range group.pods {
		serving, leaving := ready(pod), pod.DeletionTimestamp != nil
		endpoint := discoveryv1.Endpoint{
			Addresses: []string{pod.Status.PodIP}, NodeName: &pod.Spec.NodeName, TargetRef: referenceTo(pod),
			Conditions: discoveryv1.EndpointConditions{
				Ready: new(service.Spec.PublishNotReadyAddresses || (serving && !leaving)), Serving: &serving, Terminating: &leaving,
			},
		}
		if name := hostnameIn(service, pod); name != "" {
			endpoint.Hostname = &name
		}
		if node := nodeKind.Get(e.cache, control.Key("", pod.Spec.NodeName)); node != nil && node.Labels[corev1.LabelTopologyZone] != "" {
			endpoint.Zone = new(node.Labels[corev1.LabelTopologyZone])
		}
		slice.Endpoints = append(slice.Endpoints, endpoint)
	}
	return slice
}
