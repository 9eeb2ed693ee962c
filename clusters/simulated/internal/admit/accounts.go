package admit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/righting-harness/righting/clusters/simulated/internal/builtin"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
)

const (
	defaultAccount    = "default"
	tokenVolumePrefix = "kube-api-access-"
	tokenPath         = "/var/run/secrets/kubernetes.io/serviceaccount"
	tokenSeconds      = 3607
)

// applyAccount is the ServiceAccount plugin.
func (c *Chain) applyAccount(pod *corev1.Pod, namespace string) error {
	spec := &pod.Spec
	if _, isMirror := pod.Annotations[corev1.MirrorPodAnnotationKey]; isMirror {
		if spec.ServiceAccountName != "" {
			return errors.New("a mirror pod may not reference service accounts")
		}
		return nil
	}
	name := cmp.Or(spec.ServiceAccountName, defaultAccount)
	spec.ServiceAccountName, spec.DeprecatedServiceAccount = name, name
	account := builtin.Decode[corev1.ServiceAccount](c.DB.Get("serviceaccounts", store.Key{Namespace: namespace, Name: name}))
	if account == nil && name != defaultAccount { // the real server waits for a new namespace to get its own
		return fmt.Errorf("error looking up service account %s/%s: %w", namespace, name, apierrors.NewNotFound(corev1.Resource("serviceaccount"), name))
	}
	account = cmp.Or(account, &corev1.ServiceAccount{})
	if len(spec.ImagePullSecrets) == 0 {
		spec.ImagePullSecrets = account.ImagePullSecrets
	}
	if *cmp.Or(spec.AutomountServiceAccountToken, account.AutomountServiceAccountToken, new(true)) {
		mountToken(spec, store.Suffixed(tokenVolumePrefix, pod.Name+pod.GenerateName))
	}
	return nil
}

// FromAccount spells all that applyAccount takes from a service account.
func (c *Chain) FromAccount(namespace, name string) string {
	account := builtin.Shared[corev1.ServiceAccount](c.DB.Get("serviceaccounts", store.Key{Namespace: namespace, Name: name}))
	if account == nil {
		return ""
	}
	return fmt.Sprint(account.ImagePullSecrets, *cmp.Or(account.AutomountServiceAccountToken, new(true)))
}

// mountToken gives the token to each container that has nothing at its path.
func mountToken(spec *corev1.PodSpec, volume string) {
	existing := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return strings.HasPrefix(v.Name, tokenVolumePrefix) })
	if existing >= 0 {
		volume = spec.Volumes[existing].Name
	}
	needed := false
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i, c := range containers {
			if !slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == tokenPath }) {
				containers[i].VolumeMounts, needed = append(c.VolumeMounts, corev1.VolumeMount{Name: volume, ReadOnly: true, MountPath: tokenPath}), true
			}
		}
	}
	if existing >= 0 || !needed {
		return
	}
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
		DefaultMode: new(corev1.ProjectedVolumeSourceDefaultMode),
		Sources: []corev1.VolumeProjection{
			{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token", ExpirationSeconds: new(int64(tokenSeconds))}},
			{ConfigMap: &corev1.ConfigMapProjection{
				LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"}, Items: []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}},
			}},
			{DownwardAPI: &corev1.DownwardAPIProjection{
				Items: []corev1.DownwardAPIVolumeFile{{Path: "namespace", FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.namespace"}}},
			}},
		},
	}}})
}
