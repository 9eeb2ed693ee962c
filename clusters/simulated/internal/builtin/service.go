package builtin

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"github.com/righting-harness/righting/clusters/simulated/internal/rules"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Addresses are handed out in order from 10.96.0.10, within kind's range, and ports from the usual range.
const (
	firstAddress  = 10
	addresses     = 1<<16 - firstAddress - 1
	firstNodePort = 30000
	nodePorts     = 2768
)

// allocating adds to Kubernetes' strategy of Services what its storage of them does first.
type allocating struct{ rules.Strategy }

func (a allocating) PrepareForCreate(ctx context.Context, obj runtime.Object) {
	allocate(store.From(ctx), obj.(*corev1.Service), nil)
	a.Strategy.PrepareForCreate(ctx, obj)
}

func (a allocating) PrepareForUpdate(ctx context.Context, obj, old runtime.Object) {
	allocate(store.From(ctx), obj.(*corev1.Service), old.(*corev1.Service))
	a.Strategy.PrepareForUpdate(ctx, obj, old)
}

func (a allocating) Validate(ctx context.Context, obj runtime.Object) field.ErrorList {
	if errs := checkAllocations(store.From(ctx), obj.(*corev1.Service)); len(errs) > 0 {
		return errs
	}
	return a.Strategy.Validate(ctx, obj)
}

func (a allocating) ValidateUpdate(ctx context.Context, obj, old runtime.Object) field.ErrorList {
	if errs := checkAllocations(store.From(ctx), obj.(*corev1.Service)); len(errs) > 0 {
		return errs
	}
	return a.Strategy.ValidateUpdate(ctx, obj, old)
}

func prepareService(ctx context.Context, s, old *corev1.Service) {
	if allocate(store.From(ctx), s, old); old != nil {
		dropUnused(&s.Spec, &old.Spec)
	}
	if s.Spec.Type != corev1.ServiceTypeLoadBalancer {
		s.Status.LoadBalancer = corev1.LoadBalancerStatus{}
	}
}

// allocate gives a Service the address and the ports that it lacks. old is nil for a new one.
func allocate(db *store.DB, s, old *corev1.Service) {
	spec := &s.Spec
	if old != nil {
		carryOver(spec, &old.Spec)
	}
	if spec.ClusterIP != "" && len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	if spec.Type == corev1.ServiceTypeExternalName {
		return
	}
	if len(spec.ClusterIPs) == 0 {
		spec.ClusterIP = freeAddress(db)
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	chooseFamilies(spec)
	if needsHealthCheck(spec) && spec.HealthCheckNodePort == 0 {
		spec.HealthCheckNodePort = freeNodePort(db)
	}
	if spec.Type == corev1.ServiceTypeNodePort || (spec.Type == corev1.ServiceTypeLoadBalancer && *spec.AllocateLoadBalancerNodePorts) {
		for i := range spec.Ports {
			port := &spec.Ports[i]
			// In a new Service, the protocols of one port share a node port.
			if twin := slices.IndexFunc(spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port.Port && p.NodePort != 0 }); old == nil && twin >= 0 {
				port.NodePort = cmp.Or(port.NodePort, spec.Ports[twin].NodePort)
			}
			if port.NodePort == 0 {
				port.NodePort = freeNodePort(db)
			}
		}
	}
}

// hideTrafficPolicy is applied to what is read. An ExternalName Service may have one stored, and does not show it.
func hideTrafficPolicy(obj runtime.Object) {
	if s, isService := obj.(*corev1.Service); isService && s.Spec.Type == corev1.ServiceTypeExternalName {
		s.Spec.InternalTrafficPolicy = nil
	}
}

// chooseFamilies gives IPv4, and IPv6 too only to a headless Service with no selector.
func chooseFamilies(spec *corev1.ServiceSpec) {
	open := spec.ClusterIP == corev1.ClusterIPNone && len(spec.Selector) == 0
	if spec.IPFamilyPolicy == nil {
		spec.IPFamilyPolicy = new(corev1.IPFamilyPolicySingleStack)
		if open {
			*spec.IPFamilyPolicy = corev1.IPFamilyPolicyRequireDualStack
		}
	}
	if len(spec.IPFamilies) == 0 {
		spec.IPFamilies = []corev1.IPFamily{corev1.IPv4Protocol}
		if open && *spec.IPFamilyPolicy != corev1.IPFamilyPolicySingleStack {
			spec.IPFamilies = append(spec.IPFamilies, corev1.IPv6Protocol)
		}
	}
}

func needsHealthCheck(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeLoadBalancer && spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

func hasNodePorts(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer
}

// carryOver keeps what was allocated when an update leaves it out, and makes clusterIPs follow a changed clusterIP.
func carryOver(spec, old *corev1.ServiceSpec) {
	if spec.Type != corev1.ServiceTypeExternalName {
		spec.ClusterIP, spec.IPFamilyPolicy = cmp.Or(spec.ClusterIP, old.ClusterIP), cmp.Or(spec.IPFamilyPolicy, old.IPFamilyPolicy)
	}
	if len(spec.ClusterIPs) == 0 && (spec.Type != corev1.ServiceTypeExternalName || spec.ClusterIP == old.ClusterIP) {
		spec.ClusterIPs = old.ClusterIPs
	}
	if spec.ClusterIP != old.ClusterIP && slices.Equal(spec.ClusterIPs, old.ClusterIPs) {
		spec.ClusterIPs = nil
	}
	if needsHealthCheck(spec) {
		spec.HealthCheckNodePort = cmp.Or(spec.HealthCheckNodePort, old.HealthCheckNodePort)
	}
	if !hasNodePorts(old) || !hasNodePorts(spec) {
		return
	}
	asked := &corev1.ServiceSpec{Ports: slices.Clone(spec.Ports)}
	for i, port := range asked.Ports {
		named := slices.IndexFunc(old.Ports, func(was corev1.ServicePort) bool { return was.Name == port.Name })
		if port.NodePort == 0 && named >= 0 && !usesNodePort(asked, old.Ports[named].NodePort) {
			spec.Ports[i].NodePort = old.Ports[named].NodePort
		}
	}
}

// dropUnused drops what a new type has no use for.
func dropUnused(spec, old *corev1.ServiceSpec) {
	if spec.Type == corev1.ServiceTypeExternalName && (spec.ClusterIP == old.ClusterIP || spec.ClusterIP == "") {
		spec.ClusterIP, spec.ClusterIPs, spec.IPFamilies, spec.IPFamilyPolicy = "", nil, nil, nil
	}
	if !needsHealthCheck(spec) && spec.HealthCheckNodePort == old.HealthCheckNodePort {
		spec.HealthCheckNodePort = 0
	}
	if spec.Type != corev1.ServiceTypeLoadBalancer && old.Type == corev1.ServiceTypeLoadBalancer {
		spec.AllocateLoadBalancerNodePorts = nil
	}
	if !hasNodePorts(old) || hasNodePorts(spec) {
		return
	}
	if len(spec.ExternalIPs) == 0 {
		spec.ExternalTrafficPolicy = ""
	}
	for i, port := range spec.Ports {
		if usesNodePort(old, port.NodePort) {
			spec.Ports[i].NodePort = 0
		}
	}
}

func usesNodePort(spec *corev1.ServiceSpec, number int32) bool {
	return slices.ContainsFunc(spec.Ports, func(port corev1.ServicePort) bool { return port.NodePort == number })
}

func anyService(db *store.DB, matches func(*corev1.Service) bool) bool {
	return slices.ContainsFunc(db.List("services", ""), func(r *store.Record) bool { return matches(Shared[corev1.Service](r)) })
}

// freeAddress returns "" if none is left, and so does freeNodePort with 0.
func freeAddress(db *store.DB) string {
	for range addresses {
		n := firstAddress + db.Count("cluster IP")%addresses
		address := netip.AddrFrom4([4]byte{10, 96, byte(n >> 8), byte(n)}).String()
		if !anyService(db, func(s *corev1.Service) bool { return s.Spec.ClusterIP == address }) {
			return address
		}
	}
	return ""
}

func freeNodePort(db *store.DB) int32 {
	for range nodePorts {
		number := firstNodePort + int32(db.Count("node port")%nodePorts)
		if !anyService(db, func(s *corev1.Service) bool { return usesNodePort(&s.Spec, number) }) {
			return number
		}
	}
	return 0
}

var serviceRange = netip.MustParsePrefix("10.96.0.0/16")

// checkAllocations refuses an address or a node port that is out of range, or that another Service has.
func checkAllocations(db *store.DB, s *corev1.Service) (errs field.ErrorList) {
	if address, err := netip.ParseAddr(s.Spec.ClusterIP); err == nil && !serviceRange.Contains(address) {
		errs = append(errs, field.Invalid(field.NewPath("spec", "clusterIPs"), s.Spec.ClusterIPs,
			"failed to allocate IP "+s.Spec.ClusterIP+": the provided network does not match the current range"))
	}
	for i, port := range s.Spec.Ports {
		if hasNodePorts(&s.Spec) && port.NodePort != 0 && (port.NodePort < firstNodePort || port.NodePort >= firstNodePort+nodePorts) {
			errs = append(errs, field.Invalid(field.NewPath("spec", "ports").Index(i).Child("nodePort"), port.NodePort,
				"provided port is not in the valid range. The range of valid ports is 30000-32767"))
		}
	}
	for _, r := range db.List("services", "") {
		if r.Key == (store.Key{Namespace: s.Namespace, Name: s.Name}) {
			continue
		}
		other := &Shared[corev1.Service](r).Spec
		if address := s.Spec.ClusterIP; address == other.ClusterIP && address != "" && address != corev1.ClusterIPNone {
			errs = append(errs, field.Invalid(field.NewPath("spec", "clusterIPs"), s.Spec.ClusterIPs, "failed to allocate IP "+address+": provided IP is already allocated"))
		}
		for i, port := range s.Spec.Ports {
			if port.NodePort != 0 && usesNodePort(other, port.NodePort) {
				errs = append(errs, field.Invalid(field.NewPath("spec", "ports").Index(i).Child("nodePort"), port.NodePort, "provided port is already allocated"))
			}
		}
	}
	return errs
}
