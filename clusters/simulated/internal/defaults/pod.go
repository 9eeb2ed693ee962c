package defaults

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
)

// pod adds what a pod gets and a template does not.
func pod(p *corev1.Pod) {
	pointTo(&p.Spec.EnableServiceLinks, true)
	if ptr.Deref(p.Spec.TerminationGracePeriodSeconds, 0) < 0 {
		*p.Spec.TerminationGracePeriodSeconds = 1
	}
	eachContainer(&p.Spec, func(c *corev1.Container) {
		for name, limit := range c.Resources.Limits {
			if c.Resources.Requests == nil {
				c.Resources.Requests = corev1.ResourceList{}
			}
			if _, set := c.Resources.Requests[name]; !set {
				c.Resources.Requests[name] = limit.DeepCopy()
			}
		}
		if p.Spec.HostNetwork {
			for i := range c.Ports {
				fill(&c.Ports[i].HostPort, c.Ports[i].ContainerPort)
			}
		}
	})
	podSpec(&p.Spec)
	switch status := &p.Status; {
	case status.PodIP == "" && len(status.PodIPs) > 0:
		status.PodIP = status.PodIPs[0].IP
	case status.PodIP != "" && (len(status.PodIPs) == 0 || status.PodIPs[0].IP != status.PodIP):
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	}
}

func eachContainer(spec *corev1.PodSpec, visit func(*corev1.Container)) {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			visit(&containers[i])
		}
	}
}

func podSpec(spec *corev1.PodSpec) {
	fill(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	fill(&spec.DNSPolicy, corev1.DNSClusterFirst)
	fill(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	fill(&spec.SchedulerName, corev1.DefaultSchedulerName)
	pointTo(&spec.SecurityContext, corev1.PodSecurityContext{})
	pointTo(&spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	eachContainer(spec, container)
	for i := range spec.Volumes {
		volume(&spec.Volumes[i].VolumeSource)
	}
}

func container(c *corev1.Container) {
	fill(&c.ImagePullPolicy, pullPolicy(c.Image))
	fill(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	fill(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	for i := range c.Ports {
		fill(&c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for _, env := range c.Env {
		if env.ValueFrom != nil {
			fieldRef(env.ValueFrom.FieldRef)
			if env.ValueFrom.FileKeyRef != nil {
				pointTo(&env.ValueFrom.FileKeyRef.Optional, false)
			}
		}
	}
	roundUp(c.Resources.Limits, c.Resources.Requests)
	for _, p := range []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
		probe(p)
	}
	if c.Lifecycle != nil {
		for _, hook := range []*corev1.LifecycleHandler{c.Lifecycle.PostStart, c.Lifecycle.PreStop} {
			if hook != nil {
				httpGet(hook.HTTPGet)
			}
		}
	}
}

// pullPolicy is Always for an image whose tag is, or is taken to be, "latest".
func pullPolicy(image string) corev1.PullPolicy {
	named, _, pinned := strings.Cut(image, "@")
	repository, tag, tagged := strings.Cut(named[strings.LastIndex(named, "/")+1:], ":")
	wellFormed := repository != "" && repository == strings.ToLower(repository) && !strings.Contains(image, " ")
	if wellFormed && (tag == "latest" || (!tagged && !pinned)) {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func probe(p *corev1.Probe) {
	if p == nil {
		return
	}
	fill(&p.TimeoutSeconds, 1)
	fill(&p.PeriodSeconds, 10)
	fill(&p.SuccessThreshold, 1)
	fill(&p.FailureThreshold, 3)
	httpGet(p.HTTPGet)
	if p.GRPC != nil {
		pointTo(&p.GRPC.Service, "")
	}
}

func httpGet(get *corev1.HTTPGetAction) {
	if get != nil {
		fill(&get.Path, "/")
		fill(&get.Scheme, corev1.URISchemeHTTP)
	}
}

func fieldRef(ref *corev1.ObjectFieldSelector) {
	if ref != nil {
		fill(&ref.APIVersion, "v1")
	}
}

func roundUp(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, quantity := range list {
			if !quantity.RoundUp(resource.Milli) {
				list[name] = quantity
			}
		}
	}
}

func volume(v *corev1.VolumeSource) {
	const fileMode = 0o644
	switch {
	case *v == corev1.VolumeSource{}:
		v.EmptyDir = &corev1.EmptyDirVolumeSource{}
	case v.HostPath != nil:
		pointTo(&v.HostPath.Type, corev1.HostPathUnset)
	case v.Secret != nil:
		pointTo(&v.Secret.DefaultMode, fileMode)
	case v.ConfigMap != nil:
		pointTo(&v.ConfigMap.DefaultMode, fileMode)
	case v.DownwardAPI != nil:
		pointTo(&v.DownwardAPI.DefaultMode, fileMode)
		downwardFiles(v.DownwardAPI.Items)
	case v.Projected != nil:
		pointTo(&v.Projected.DefaultMode, fileMode)
		for _, source := range v.Projected.Sources {
			if source.DownwardAPI != nil {
				downwardFiles(source.DownwardAPI.Items)
			}
			if source.ServiceAccountToken != nil {
				pointTo(&source.ServiceAccountToken.ExpirationSeconds, 3600)
			}
		}
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		claimSpec(&v.Ephemeral.VolumeClaimTemplate.Spec)
	case v.Image != nil:
		fill(&v.Image.PullPolicy, pullPolicy(v.Image.Reference))
	}
}

func downwardFiles(files []corev1.DownwardAPIVolumeFile) {
	for _, file := range files {
		fieldRef(file.FieldRef)
	}
}
