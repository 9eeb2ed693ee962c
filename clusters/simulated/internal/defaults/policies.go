package defaults

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const webhookTimeoutSeconds = 10

func binding(role *rbacv1.RoleRef, subjects []rbacv1.Subject) {
	fill(&role.APIGroup, rbacv1.GroupName)
	for i, subject := range subjects {
		if subject.Kind == rbacv1.UserKind || subject.Kind == rbacv1.GroupKind {
			fill(&subjects[i].APIGroup, rbacv1.GroupName)
		}
	}
}

func networkPolicy(p *networkingv1.NetworkPolicy) {
	tcp := func(ports []networkingv1.NetworkPolicyPort) {
		for i := range ports {
			pointTo(&ports[i].Protocol, corev1.ProtocolTCP)
		}
	}
	for _, rule := range p.Spec.Ingress {
		tcp(rule.Ports)
	}
	for _, rule := range p.Spec.Egress {
		tcp(rule.Ports)
	}
	if len(p.Spec.PolicyTypes) == 0 {
		p.Spec.PolicyTypes = []networkingv1.PolicyType{networkingv1.PolicyTypeIngress}
		if len(p.Spec.Egress) > 0 {
			p.Spec.PolicyTypes = append(p.Spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		}
	}
}

func autoscaler(a *autoscalingv2.HorizontalPodAutoscaler) {
	pointTo(&a.Spec.MinReplicas, 1)
	if len(a.Spec.Metrics) == 0 {
		target := autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(int32(80))}
		a.Spec.Metrics = []autoscalingv2.MetricSpec{{
			Type:     autoscalingv2.ResourceMetricSourceType,
			Resource: &autoscalingv2.ResourceMetricSource{Name: corev1.ResourceCPU, Target: target},
		}}
	}
	if behavior := a.Spec.Behavior; behavior != nil {
		const period = 15
		double := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PercentScalingPolicy, Value: 100, PeriodSeconds: period}
		fourPods := autoscalingv2.HPAScalingPolicy{Type: autoscalingv2.PodsScalingPolicy, Value: 4, PeriodSeconds: period}
		scalingRules(&behavior.ScaleUp, fourPods, double)
		scalingRules(&behavior.ScaleDown, double)
		pointTo(&behavior.ScaleUp.StabilizationWindowSeconds, 0)
	}
}

func scalingRules(rules **autoscalingv2.HPAScalingRules, policies ...autoscalingv2.HPAScalingPolicy) {
	pointTo(rules, autoscalingv2.HPAScalingRules{})
	pointTo(&(*rules).SelectPolicy, autoscalingv2.MaxChangePolicySelect)
	if (*rules).Policies == nil {
		(*rules).Policies = policies
	}
}

func mutatingWebhooks(c *admissionv1.MutatingWebhookConfiguration) {
	for i := range c.Webhooks {
		w := &c.Webhooks[i]
		pointTo(&w.FailurePolicy, admissionv1.Fail)
		pointTo(&w.MatchPolicy, admissionv1.Equivalent)
		pointTo(&w.NamespaceSelector, metav1.LabelSelector{})
		pointTo(&w.ObjectSelector, metav1.LabelSelector{})
		pointTo(&w.TimeoutSeconds, webhookTimeoutSeconds)
		pointTo(&w.ReinvocationPolicy, admissionv1.NeverReinvocationPolicy)
		webhookTarget(w.ClientConfig, w.Rules)
	}
}

func validatingWebhooks(c *admissionv1.ValidatingWebhookConfiguration) {
	for i := range c.Webhooks {
		w := &c.Webhooks[i]
		pointTo(&w.FailurePolicy, admissionv1.Fail)
		pointTo(&w.MatchPolicy, admissionv1.Equivalent)
		pointTo(&w.NamespaceSelector, metav1.LabelSelector{})
		pointTo(&w.ObjectSelector, metav1.LabelSelector{})
		pointTo(&w.TimeoutSeconds, webhookTimeoutSeconds)
		webhookTarget(w.ClientConfig, w.Rules)
	}
}

func webhookTarget(client admissionv1.WebhookClientConfig, rules []admissionv1.RuleWithOperations) {
	if client.Service != nil {
		pointTo(&client.Service.Port, 443)
	}
	for i := range rules {
		pointTo(&rules[i].Scope, admissionv1.AllScopes)
	}
}
