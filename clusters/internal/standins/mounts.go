package standins

import (
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

func required(optional *bool) bool { return optional == nil || !*optional }

func (r podRun) configMap(name string) *corev1.ConfigMap {
	return configMapKind.Get(r.cache, control.Key(r.pod.Namespace, name))
}

func (r podRun) secret(name string) *corev1.Secret {
	return secretKind.Get(r.cache, control.Key(r.pod.Namespace, name))
}

func (r podRun) volumesExist() bool {
	for _, name := range claimsOf(r.pod) {
		if claim := claimKind.Get(r.cache, control.Key(r.pod.Namespace, name)); claim == nil || claim.Status.Phase != corev1.ClaimBound {
			return false
		}
	}
	return !slices.ContainsFunc(r.pod.Spec.Volumes, func(v corev1.Volume) bool {
		switch {
		case v.ConfigMap != nil:
			return required(v.ConfigMap.Optional) && r.lacksConfigMap(v.ConfigMap.Name, v.ConfigMap.Items)
		case v.Secret != nil:
			return required(v.Secret.Optional) && r.lacksSecret(v.Secret.SecretName, v.Secret.Items)
		case v.Projected != nil:
			return slices.ContainsFunc(v.Projected.Sources, func(p corev1.VolumeProjection) bool {
				return (p.ConfigMap != nil && required(p.ConfigMap.Optional) && r.lacksConfigMap(p.ConfigMap.Name, p.ConfigMap.Items)) ||
					(p.Secret != nil && required(p.Secret.Optional) && r.lacksSecret(p.Secret.Name, p.Secret.Items))
			})
		}
		return false
	})
}

func (r podRun) lacksConfigMap(name string, items []corev1.KeyToPath) bool {
	source := r.configMap(name)
	return source == nil || slices.ContainsFunc(items, func(item corev1.KeyToPath) bool {
		_, text := source.Data[item.Key]
		_, binary := source.BinaryData[item.Key]
		return !text && !binary
	})
}

func (r podRun) lacksSecret(name string, items []corev1.KeyToPath) bool {
	return r.secret(name) == nil || slices.ContainsFunc(items, func(item corev1.KeyToPath) bool { return r.missingInSecret(name, item.Key) != "" })
}

// missingVariables says which source of a container's environment is absent, or returns "".
func (r podRun) missingVariables(spec corev1.Container) string {
	var problems []string
	for _, from := range spec.EnvFrom {
		if ref := from.ConfigMapRef; ref != nil && required(ref.Optional) {
			problems = append(problems, r.missingInConfigMap(ref.Name, ""))
		}
		if ref := from.SecretRef; ref != nil && required(ref.Optional) {
			problems = append(problems, r.missingInSecret(ref.Name, ""))
		}
	}
	for _, variable := range filter(spec.Env, func(v corev1.EnvVar) bool { return v.ValueFrom != nil }) {
		if ref := variable.ValueFrom.ConfigMapKeyRef; ref != nil && required(ref.Optional) {
			problems = append(problems, r.missingInConfigMap(ref.Name, ref.Key))
		}
		if ref := variable.ValueFrom.SecretKeyRef; ref != nil && required(ref.Optional) {
			problems = append(problems, r.missingInSecret(ref.Name, ref.Key))
		}
	}
	return strings.Join(filter(problems, func(p string) bool { return p != "" }), "; ")
}

func (r podRun) missingInConfigMap(name, key string) string {
	source := r.configMap(name)
	if source == nil {
		return fmt.Sprintf("configmap %q not found", name)
	}
	if _, found := source.Data[key]; !found && key != "" {
		return fmt.Sprintf("couldn't find key %s in ConfigMap %s", key, control.KeyOf(source))
	}
	return ""
}

func (r podRun) missingInSecret(name, key string) string {
	source := r.secret(name)
	if source == nil {
		return fmt.Sprintf("secret %q not found", name)
	}
	if _, found := source.Data[key]; !found && key != "" {
		return fmt.Sprintf("couldn't find key %s in Secret %s", key, control.KeyOf(source))
	}
	return ""
}

// mounted returns the volume that holds a container's file, and the file's path within it.
func (r podRun) mounted(spec corev1.Container, file string) (volume corev1.Volume, inside string) {
	deepest := ""
	for _, mount := range spec.VolumeMounts {
		rest, below := strings.CutPrefix(path.Clean(file)+"/", path.Clean(mount.MountPath)+"/")
		at := slices.IndexFunc(r.pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		if below && at >= 0 && len(mount.MountPath) > len(deepest) {
			deepest, volume, inside = mount.MountPath, r.pod.Spec.Volumes[at], path.Join(mount.SubPath, rest)
		}
	}
	return volume, inside
}

// install acts out the workload's copy from a ConfigMap. Of all that can be written, only the node's manifests matter.
func (r podRun) install(spec corev1.Container, from, to string) error {
	var content string
	var found bool
	if source, name := r.mounted(spec, from); source.ConfigMap != nil {
		if configMap := r.configMap(source.ConfigMap.Name); configMap != nil {
			content, found = configMap.Data[keyAt(source.ConfigMap.Items, name)]
		}
	}
	if !found {
		return fmt.Errorf("open %s: no such file or directory", from)
	}
	if target, name := r.mounted(spec, to); target.HostPath != nil {
		if file := path.Join(target.HostPath.Path, name); path.Dir(file) == manifestFolder {
			r.static.write(r.pod.Spec.NodeName, path.Base(file), content)
		}
	}
	return nil
}

// keyAt names the key that a volume shows as a file, or "" if there is none.
func keyAt(items []corev1.KeyToPath, file string) string {
	if len(items) == 0 {
		return file
	}
	if at := slices.IndexFunc(items, func(item corev1.KeyToPath) bool { return item.Path == file }); at >= 0 {
		return items[at].Key
	}
	return ""
}
