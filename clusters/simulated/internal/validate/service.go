package validate

import (
	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (p *problems) service(s, old *corev1.Service) {
	spec := &s.Spec
	external, headless := spec.Type == corev1.ServiceTypeExternalName, spec.ClusterIP == corev1.ClusterIPNone
	if !external && (!headless || len(spec.Selector) > 0) && p.singleStack(spec) {
		return
	}
	if old != nil && !external && len(old.Spec.ClusterIPs) > 0 && len(spec.ClusterIPs) > 0 && spec.ClusterIPs[0] != old.Spec.ClusterIPs[0] {
		p.add(field.Invalid(specPath.Child("clusterIPs").Index(0), spec.ClusterIPs, "may not change once set"))
	}
	if len(spec.Ports) == 0 && !headless && !external {
		p.add(field.Required(specPath.Child("ports"), ""))
	}
	switch {
	case external:
		p.required(specPath.Child("externalName"), spec.ExternalName)
		if spec.ClusterIP != "" {
			p.add(field.Forbidden(specPath.Child("clusterIPs"), "may not be set for ExternalName services"))
		}
	case headless && (spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer):
		p.add(field.Invalid(specPath.Child("clusterIPs").Index(0), spec.ClusterIP, "may not be set to 'None' for "+string(spec.Type)+" services"))
	case !headless && spec.ClusterIP != "":
		p.add(validation.IsValidIPForLegacyField(specPath.Child("clusterIPs").Index(0), spec.ClusterIP, true, nil)...)
	}
	p.servicePorts(spec)
	p.add(metavalidation.ValidateLabels(spec.Selector, specPath.Child("selector"))...)
	oneOf(p, specPath.Child("sessionAffinity"), spec.SessionAffinity, corev1.ServiceAffinityClientIP, corev1.ServiceAffinityNone)
	oneOf(p, specPath.Child("type"), spec.Type,
		corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
}

// singleStack refuses what needs IPv6, and reports whether it did.
func (p *problems) singleStack(spec *corev1.ServiceSpec) bool {
	if *spec.IPFamilyPolicy == corev1.IPFamilyPolicyRequireDualStack {
		p.add(field.Invalid(specPath.Child("ipFamilyPolicy"), spec.IPFamilyPolicy, "this cluster is not configured for dual-stack services"))
	}
	for i, family := range spec.IPFamilies {
		if family != corev1.IPv4Protocol {
			p.add(field.Invalid(specPath.Child("ipFamilies").Index(i), family, "not configured on this cluster"))
		}
	}
	return len(p.list) > 0
}

func (p *problems) servicePorts(spec *corev1.ServiceSpec) {
	names, numbers := map[string]bool{}, map[corev1.ServicePort]bool{}
	for i, port := range spec.Ports {
		at := specPath.Child("ports").Index(i)
		if (port.Name != "" || len(spec.Ports) > 1) && p.required(at.Child("name"), port.Name) {
			p.invalid(at.Child("name"), port.Name, validation.IsDNS1123Label(port.Name))
			p.unique(names, at.Child("name"), port.Name)
		}
		p.invalid(at.Child("port"), port.Port, validation.IsValidPortNum(int(port.Port)))
		p.protocol(at.Child("protocol"), port.Protocol)
		if target := port.TargetPort; target.Type == intstr.Int {
			p.invalid(at.Child("targetPort"), target.IntVal, validation.IsValidPortNum(target.IntValue()))
		} else {
			p.invalid(at.Child("targetPort"), target.StrVal, validation.IsValidPortName(target.StrVal))
		}
		if port.NodePort != 0 && spec.Type == corev1.ServiceTypeClusterIP {
			p.add(field.Forbidden(at.Child("nodePort"), "may not be used when `type` is 'ClusterIP'"))
		}
		number := corev1.ServicePort{Protocol: port.Protocol, Port: port.Port}
		if numbers[number] {
			p.add(field.Duplicate(at, number))
		}
		numbers[number] = true
	}
}
