package shipped

import (
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/righting-harness/righting/sim/ref"
)

var (
	sidecarName = regexp.MustCompile(`proxy|sidecar|exporter|reloader|metrics`)
	programName = regexp.MustCompile(`manager|operator|controller`)
)

// Container picks the one that runs the operator's own program, and not a helper beside it.
func (o Operator) Container() corev1.Container {
	merit := func(c corev1.Container) int {
		switch {
		case c.Name == o.Template.Annotations["kubectl.kubernetes.io/default-container"]:
			return 3
		case programName.MatchString(c.Name):
			return 2
		case !sidecarName.MatchString(c.Name):
			return 1
		}
		return 0
	}
	if len(o.Template.Spec.Containers) == 0 {
		return corev1.Container{}
	}
	return slices.MaxFunc(o.Template.Spec.Containers, func(a, b corev1.Container) int { return merit(a) - merit(b) })
}

// Invocation splits what a container runs into the program's name, which is "" if only its image knows, and the arguments.
func Invocation(c corev1.Container) (program string, args []string) {
	words := slices.Concat(c.Command, c.Args)
	if len(c.Command) == 0 && (len(words) == 0 || !strings.HasPrefix(strings.TrimPrefix(words[0], "."), "/")) {
		return "", words
	}
	for len(words) > 1 {
		switch path.Base(words[0]) {
		case "tini", "dumb-init", "env", "exec", "--":
			words = words[1:]
			continue
		case "sh", "bash", "ash":
			if script := strings.Fields(strings.ReplaceAll(words[len(words)-1], "\\\n", " ")); len(words) == 3 && len(script) > 0 {
				words = script
				continue
			}
		}
		break
	}
	return path.Base(words[0]), words[1:]
}

// services returns those among objects that lead to the operator's pods.
func (o Operator) services(objects []ref.Manifest) (services []corev1.Service) {
	for _, object := range objects {
		var service corev1.Service
		if is(object, "", "Service") && namespaceOf(object) == o.Account.Namespace && convert(object, &service) &&
			len(service.Spec.Selector) > 0 && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(o.Template.Labels)) {
			services = append(services, service)
		}
	}
	return services
}

// WebhookPorts lists the ports of its container to which some webhooks lead, through the Services among objects. If none
// does, the operator may yet register its own, so the ports are those behind the default one of each Service.
func (o Operator) WebhookPorts(webhooks []WebhookAddress, objects []ref.Manifest) (ports []int, areCalled bool) {
	var called, usual []int
	for _, service := range o.services(objects) {
		for _, port := range service.Spec.Ports {
			if target := TargetPort(port, o.Template.Spec); slices.Contains(webhooks, WebhookAddress{service.Name, int64(port.Port)}) {
				called = append(called, target)
			} else if port.Port == defaultWebhookPort {
				usual = append(usual, target)
			}
		}
	}
	if len(called) > 0 {
		return called, true
	}
	return usual, false
}

// TargetPort is the port of a pod to which that of a Service leads, or 0.
func TargetPort(port corev1.ServicePort, pod corev1.PodSpec) int {
	if port.TargetPort.StrVal == "" {
		if port.TargetPort.IntVal == 0 {
			return int(port.Port)
		}
		return int(port.TargetPort.IntVal)
	}
	for _, c := range pod.Containers {
		for _, named := range c.Ports {
			if named.Name == port.TargetPort.StrVal {
				return int(named.ContainerPort)
			}
		}
	}
	return 0
}

// ServesAggregatedAPI says whether an APIService among objects leads to the operator's pods.
func (o Operator) ServesAggregatedAPI(objects []ref.Manifest) bool {
	services := o.services(objects)
	return slices.ContainsFunc(objects, func(object ref.Manifest) bool {
		name, _, _ := unstructured.NestedString(object.Object, "spec", "service", "name")
		return IsAggregatedAPI(object) && slices.ContainsFunc(services, func(s corev1.Service) bool { return s.Name == name })
	})
}
