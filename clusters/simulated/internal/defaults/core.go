package defaults

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func service(s *corev1.Service) {
	spec := &s.Spec
	fill(&spec.Type, corev1.ServiceTypeClusterIP)
	fill(&spec.SessionAffinity, corev1.ServiceAffinityNone)
	switch spec.SessionAffinity {
	case corev1.ServiceAffinityNone:
		spec.SessionAffinityConfig = nil
	case corev1.ServiceAffinityClientIP:
		pointTo(&spec.SessionAffinityConfig, corev1.SessionAffinityConfig{})
		pointTo(&spec.SessionAffinityConfig.ClientIP, corev1.ClientIPConfig{})
		pointTo(&spec.SessionAffinityConfig.ClientIP.TimeoutSeconds, corev1.DefaultClientIPServiceAffinitySeconds)
	}
	for i := range spec.Ports {
		port := &spec.Ports[i]
		fill(&port.Protocol, corev1.ProtocolTCP)
		if port.TargetPort.IntVal == 0 && port.TargetPort.StrVal == "" {
			port.TargetPort = intstr.FromInt32(port.Port)
		}
	}
	switch spec.Type {
	case corev1.ServiceTypeLoadBalancer:
		pointTo(&spec.AllocateLoadBalancerNodePorts, true)
		for i, ingress := range s.Status.LoadBalancer.Ingress {
			if ingress.IP != "" {
				pointTo(&s.Status.LoadBalancer.Ingress[i].IPMode, corev1.LoadBalancerIPModeVIP)
			}
		}
		fallthrough
	case corev1.ServiceTypeNodePort, corev1.ServiceTypeClusterIP:
		pointTo(&spec.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster)
		if spec.Type != corev1.ServiceTypeClusterIP || len(spec.ExternalIPs) > 0 {
			fill(&spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
		}
	}
}

func endpoints(e *corev1.Endpoints) { //nolint:staticcheck // deprecated, and still served
	for _, subset := range e.Subsets {
		for i := range subset.Ports {
			fill(&subset.Ports[i].Protocol, corev1.ProtocolTCP)
		}
	}
}

func secret(s *corev1.Secret) {
	fill(&s.Type, corev1.SecretTypeOpaque)
	for key, text := range s.StringData {
		if s.Data == nil {
			s.Data = map[string][]byte{}
		}
		s.Data[key] = []byte(text)
	}
	s.StringData = nil
}

func namespace(ns *corev1.Namespace) {
	if ns.Name != "" {
		metav1.SetMetaDataLabel(&ns.ObjectMeta, corev1.LabelMetadataName, ns.Name)
	}
	fill(&ns.Status.Phase, corev1.NamespaceActive)
}

func node(n *corev1.Node) {
	if n.Status.Allocatable == nil {
		n.Status.Allocatable = n.Status.Capacity.DeepCopy()
	}
	roundUp(n.Status.Capacity, n.Status.Allocatable)
	switch spec := &n.Spec; {
	case spec.PodCIDR != "" && (len(spec.PodCIDRs) == 0 || spec.PodCIDRs[0] != spec.PodCIDR):
		spec.PodCIDRs = []string{spec.PodCIDR}
	case len(spec.PodCIDRs) > 0:
		spec.PodCIDR = spec.PodCIDRs[0]
	}
}

func claim(c *corev1.PersistentVolumeClaim) {
	claimSpec(&c.Spec)
	fill(&c.Status.Phase, corev1.ClaimPending)
}

func claimSpec(spec *corev1.PersistentVolumeClaimSpec) {
	pointTo(&spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	roundUp(spec.Resources.Limits, spec.Resources.Requests)
}

func persistentVolume(v *corev1.PersistentVolume) {
	fill(&v.Status.Phase, corev1.VolumePending)
	fill(&v.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
	pointTo(&v.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	if v.Spec.HostPath != nil {
		pointTo(&v.Spec.HostPath.Type, corev1.HostPathUnset)
	}
}
