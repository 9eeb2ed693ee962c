package validate

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const changeablePodFields = "`spec.containers[*].image`,`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`," +
	"`spec.tolerations` (only additions to existing tolerations),`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"

func (p *problems) pod(pod, old *corev1.Pod) {
	p.podSpec(&pod.Spec, specPath)
	for i, c := range pod.Spec.Containers {
		if strings.TrimSpace(c.Image) != c.Image {
			p.add(field.Invalid(specPath.Child("containers").Index(i).Child("image"), c.Image, "must not have leading or trailing whitespace"))
		}
	}
	if old == nil && pod.Spec.NodeName != "" && len(pod.Spec.SchedulingGates) > 0 {
		p.add(field.Forbidden(specPath.Child("nodeName"), "cannot be set until all schedulingGates have been cleared"))
	}
	p.tokens(&pod.Spec)
	if old != nil && !equality.Semantic.DeepEqual(&pod.Spec, &old.Spec) {
		p.podChange(&pod.Spec, &old.Spec)
	}
}

func (p *problems) tokens(spec *corev1.PodSpec) {
	for i, volume := range spec.Volumes {
		if volume.Projected == nil || spec.ServiceAccountName != "" {
			continue
		}
		for j, source := range volume.Projected.Sources {
			if source.ServiceAccountToken != nil {
				at := specPath.Child("volumes").Index(i).Child("projected", "sources").Index(j).Child("serviceAccountToken")
				p.add(field.Forbidden(at, "must not be specified when serviceAccountName is not set"))
			}
		}
	}
}

// allowedChanges checks the fields of a pod that may change in one direction only.
func (p *problems) allowedChanges(spec, old *corev1.PodSpec) {
	if now, was := spec.ActiveDeadlineSeconds, old.ActiveDeadlineSeconds; was != nil && (now == nil || *now > *was) {
		p.add(field.Invalid(specPath.Child("activeDeadlineSeconds"), now, "must be less than or equal to previous value"))
	}
	for i, gate := range spec.SchedulingGates {
		if !slices.Contains(old.SchedulingGates, gate) {
			p.add(field.Forbidden(specPath.Child("schedulingGates").Index(i).Child("name"), "only deletion is allowed, but found new scheduling gate '"+gate.Name+"'"))
		}
	}
	for _, was := range old.Tolerations {
		if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool { return t.MatchToleration(&was) }) {
			p.add(field.Forbidden(specPath.Child("tolerations"), "existing toleration can not be modified except its tolerationSeconds"))
			break
		}
	}
}

func (p *problems) podChange(spec, old *corev1.PodSpec) {
	const fixedContainers = "pod updates may not add or remove containers"
	if len(spec.Containers) != len(old.Containers) {
		p.add(field.Forbidden(specPath.Child("containers"), fixedContainers))
		return
	}
	if len(spec.InitContainers) != len(old.InitContainers) {
		p.add(field.Forbidden(specPath.Child("initContainers"), fixedContainers))
		return
	}
	p.allowedChanges(spec, old)
	rest := spec.DeepCopy()
	for i := range rest.Containers {
		rest.Containers[i].Image = old.Containers[i].Image
	}
	for i := range rest.InitContainers {
		rest.InitContainers[i].Image = old.InitContainers[i].Image
	}
	rest.ActiveDeadlineSeconds, rest.Tolerations, rest.SchedulingGates = old.ActiveDeadlineSeconds, old.Tolerations, old.SchedulingGates
	if len(old.SchedulingGates) > 0 {
		rest.NodeSelector, rest.Affinity = old.NodeSelector, old.Affinity
	}
	if !equality.Semantic.DeepEqual(rest, old) {
		p.add(field.Forbidden(specPath, "pod updates may not change fields other than "+changeablePodFields))
	}
}

func (p *problems) template(t *corev1.PodTemplateSpec, path *field.Path) {
	p.add(metavalidation.ValidateLabels(t.Labels, path.Child("labels"))...)
	p.add(apivalidation.ValidateAnnotations(t.Annotations, path.Child("annotations"))...)
	p.podSpec(&t.Spec, path.Child("spec"))
}

func (p *problems) podSpec(spec *corev1.PodSpec, path *field.Path) {
	volumes := map[string]bool{}
	for i, v := range spec.Volumes {
		if name := path.Child("volumes").Index(i).Child("name"); p.required(name, v.Name) {
			p.invalid(name, v.Name, validation.IsDNS1123Label(v.Name))
			p.unique(volumes, name, v.Name)
		}
	}
	if len(spec.Containers) == 0 {
		p.add(field.Required(path.Child("containers"), ""))
	}
	names := map[string]bool{}
	for i := range spec.Containers {
		p.container(&spec.Containers[i], path.Child("containers").Index(i), names, volumes)
	}
	for i := range spec.InitContainers {
		p.container(&spec.InitContainers[i], path.Child("initContainers").Index(i), names, volumes)
	}
	oneOf(p, path.Child("restartPolicy"), spec.RestartPolicy, corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	oneOf(p, path.Child("dnsPolicy"), spec.DNSPolicy, corev1.DNSClusterFirstWithHostNet, corev1.DNSClusterFirst, corev1.DNSDefault, corev1.DNSNone)
	p.add(metavalidation.ValidateLabels(spec.NodeSelector, path.Child("nodeSelector"))...)
	if spec.ServiceAccountName != "" {
		p.invalid(path.Child("serviceAccountName"), spec.ServiceAccountName, validation.IsDNS1123Subdomain(spec.ServiceAccountName))
	}
	if spec.NodeName != "" {
		p.invalid(path.Child("nodeName"), spec.NodeName, validation.IsDNS1123Subdomain(spec.NodeName))
	}
	if spec.Hostname != "" {
		p.invalid(path.Child("hostname"), spec.Hostname, validation.IsDNS1123Label(spec.Hostname))
	}
}

func (p *problems) container(c *corev1.Container, path *field.Path, names, volumes map[string]bool) {
	if p.required(path.Child("name"), c.Name) {
		p.invalid(path.Child("name"), c.Name, validation.IsDNS1123Label(c.Name))
		p.unique(names, path.Child("name"), c.Name)
	}
	p.required(path.Child("image"), c.Image)
	oneOf(p, path.Child("imagePullPolicy"), c.ImagePullPolicy, corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	p.ports(c.Ports, path.Child("ports"))
	for i, env := range c.Env {
		at := path.Child("env").Index(i)
		if p.required(at.Child("name"), env.Name) {
			p.invalid(at.Child("name"), env.Name, validation.IsRelaxedEnvVarName(env.Name))
		}
		if env.ValueFrom != nil && env.Value != "" {
			p.add(field.Invalid(at.Child("valueFrom"), "", "may not be specified when `value` is not empty"))
		}
	}
	for i, mount := range c.VolumeMounts {
		at := path.Child("volumeMounts").Index(i)
		p.required(at.Child("mountPath"), mount.MountPath)
		if !volumes[mount.Name] {
			p.add(field.NotFound(at.Child("name"), mount.Name))
		}
	}
	p.resources(c.Resources, path.Child("resources"))
	p.probe(c.LivenessProbe, path.Child("livenessProbe"))
	p.probe(c.ReadinessProbe, path.Child("readinessProbe"))
	p.probe(c.StartupProbe, path.Child("startupProbe"))
	if c.Lifecycle != nil {
		p.hook(c.Lifecycle.PostStart, path.Child("lifecycle", "postStart"))
		p.hook(c.Lifecycle.PreStop, path.Child("lifecycle", "preStop"))
	}
}

func (p *problems) ports(ports []corev1.ContainerPort, path *field.Path) {
	names := map[string]bool{}
	for i, port := range ports {
		at := path.Index(i)
		if port.Name != "" {
			p.invalid(at.Child("name"), port.Name, validation.IsValidPortName(port.Name))
			p.unique(names, at.Child("name"), port.Name)
		}
		if port.ContainerPort == 0 {
			p.add(field.Required(at.Child("containerPort"), ""))
		} else {
			p.invalid(at.Child("containerPort"), port.ContainerPort, validation.IsValidPortNum(int(port.ContainerPort)))
		}
		p.protocol(at.Child("protocol"), port.Protocol)
	}
}

func (p *problems) protocol(path *field.Path, protocol corev1.Protocol) {
	oneOf(p, path, protocol, corev1.ProtocolSCTP, corev1.ProtocolTCP, corev1.ProtocolUDP)
}

func (p *problems) resources(r corev1.ResourceRequirements, path *field.Path) {
	for _, name := range slices.Sorted(maps.Keys(r.Requests)) {
		request := r.Requests[name]
		if request.Sign() < 0 {
			p.add(field.Invalid(path.Child("requests").Key(string(name)), request.String(), apivalidation.IsNegativeErrorMsg))
		}
		if limit, limited := r.Limits[name]; limited && request.Cmp(limit) > 0 {
			p.add(field.Invalid(path.Child("requests"), request.String(), "must be less than or equal to "+string(name)+" limit of "+limit.String()))
		}
	}
}

const noHandler = "must specify a handler type"

func (p *problems) probe(probe *corev1.Probe, path *field.Path) {
	if probe != nil && probe.ProbeHandler == (corev1.ProbeHandler{}) {
		p.add(field.Required(path, noHandler))
	}
}

func (p *problems) hook(hook *corev1.LifecycleHandler, path *field.Path) {
	if hook != nil && *hook == (corev1.LifecycleHandler{}) {
		p.add(field.Required(path, noHandler))
	}
}
