package installer

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/righting-harness/righting/controllers/installer/api"
)

// The labels on all that the operator makes, and the values of roleLabel.
const (
	setLabel      = "installer.righting.test/set"
	roleLabel     = "installer.righting.test/role"
	revisionLabel = "revision"

	revisionRole  = "revision"
	installerRole = "installer"
	operandRole   = "operand"
)

const (
	manifestKey    = "pod.yaml"
	manifestFolder = "/etc/kubernetes/manifests"
	// program is in the operand's image and in the installer's.
	program = "/workload"
)

func labelsFor(set *api.StaticPodSet, role string, revision int32) map[string]string {
	return map[string]string{setLabel: set.Name, roleLabel: role, revisionLabel: strconv.Itoa(int(revision))}
}

func revisionOf(object metav1.Object) int32 {
	revision, _ := strconv.ParseInt(object.GetLabels()[revisionLabel], 10, 32) // none is older than any
	return int32(revision)
}

func revisionName(set *api.StaticPodSet, revision int32) string {
	return fmt.Sprintf("%s-%d", set.Name, revision)
}

func installerName(set *api.StaticPodSet, node api.NodeStatus) string {
	return fmt.Sprintf("%s-installer-%d-%s", set.Name, node.TargetRevision, node.NodeName)
}

func ownedBy(set *api.StaticPodSet) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(set, api.GroupVersion.WithKind("StaticPodSet"))}
}

func container(name, image string, args ...string) corev1.Container {
	return corev1.Container{
		Name: name, Image: image, ImagePullPolicy: corev1.PullIfNotPresent, Command: append([]string{program}, args...),
		Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("200M")}},
	}
}

// operandPod is the static pod. The kubelet adds the node's name to that of its mirror.
func operandPod(set *api.StaticPodSet, revision int32) *corev1.Pod {
	operand := container("operand", set.Spec.Image, "serve")
	operand.ReadinessProbe = &corev1.Probe{
		PeriodSeconds: 1, ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/readyz", Port: intstr.FromInt32(8080)}},
	}
	return &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: set.Namespace, Name: set.Name, Labels: labelsFor(set, operandRole, revision)},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{operand}},
	}
}

func (ro *rollout) installerPod(node api.NodeStatus) *corev1.Pod {
	set := ro.stored
	installer := container("installer", ro.InstallerImage, "install", "--from", "/revision/"+manifestKey, "--to", manifestFolder+"/"+set.Name+".yaml")
	installer.VolumeMounts = []corev1.VolumeMount{{Name: "revision", MountPath: "/revision"}, {Name: "manifests", MountPath: manifestFolder}}
	revision := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: revisionName(set, node.TargetRevision)}}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: set.Namespace, Name: installerName(set, node),
			Labels: labelsFor(set, installerRole, node.TargetRevision), OwnerReferences: ownedBy(set),
		},
		Spec: corev1.PodSpec{
			NodeName:                     node.NodeName,
			Tolerations:                  []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
			RestartPolicy:                corev1.RestartPolicyNever,
			ActiveDeadlineSeconds:        new(int64(math.Ceil(ro.Timings.Install.Seconds()))),
			AutomountServiceAccountToken: new(false),
			Containers:                   []corev1.Container{installer},
			Volumes: []corev1.Volume{
				{Name: "revision", VolumeSource: corev1.VolumeSource{ConfigMap: revision}},
				{Name: "manifests", VolumeSource: corev1.VolumeSource{
					HostPath: &corev1.HostPathVolumeSource{Path: manifestFolder, Type: new(corev1.HostPathDirectoryOrCreate)},
				}},
			},
		},
	}
}

// failureOf says how a pod that is not running has failed, or returns "".
func failureOf(pod *corev1.Pod) string {
	for _, c := range pod.Status.ContainerStatuses {
		if end := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated); c.State.Running == nil && end != nil && end.ExitCode != 0 {
			return fmt.Sprintf("%s (exit code %d)", cmp.Or(end.Message, end.Reason), end.ExitCode)
		}
	}
	if pod.Status.Phase == corev1.PodFailed {
		return cmp.Or(pod.Status.Message, "no reason given")
	}
	return ""
}
