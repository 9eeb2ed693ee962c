package validate

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const frozen = "field is immutable when `immutable` is set"

var dataPath = field.NewPath("data")

// data checks the keys of a ConfigMap or Secret, and returns the size of the values.
func data[T string | []byte](p *problems, path *field.Path, values map[string]T) (size int) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		p.invalid(path.Key(key), key, validation.IsConfigMapKey(key))
		size += len(values[key])
	}
	return size
}

func (p *problems) stillFrozen(name string, value, old any) {
	if !equality.Semantic.DeepEqual(value, old) {
		p.add(field.Forbidden(field.NewPath(name), frozen))
	}
}

func (p *problems) configMap(c, old *corev1.ConfigMap) {
	if old != nil && ptr.Deref(old.Immutable, false) {
		p.stillFrozen("immutable", c.Immutable, old.Immutable)
		p.stillFrozen("data", c.Data, old.Data)
		p.stillFrozen("binaryData", c.BinaryData, old.BinaryData)
	}
	for _, key := range slices.Sorted(maps.Keys(c.BinaryData)) {
		if _, twice := c.Data[key]; twice {
			p.add(field.Invalid(dataPath.Key(key), key, "duplicate of key present in binaryData"))
		}
	}
	if data(p, dataPath, c.Data)+data(p, field.NewPath("binaryData"), c.BinaryData) > corev1.MaxSecretSize {
		p.add(field.TooLong(field.NewPath(""), "", corev1.MaxSecretSize))
	}
}

var secretKeys = map[corev1.SecretType][]string{
	corev1.SecretTypeTLS:              {corev1.TLSCertKey, corev1.TLSPrivateKeyKey},
	corev1.SecretTypeDockercfg:        {corev1.DockerConfigKey},
	corev1.SecretTypeDockerConfigJson: {corev1.DockerConfigJsonKey},
	corev1.SecretTypeBasicAuth:        {corev1.BasicAuthUsernameKey, corev1.BasicAuthPasswordKey},
	corev1.SecretTypeSSHAuth:          {corev1.SSHAuthPrivateKey},
}

func (p *problems) secret(s, old *corev1.Secret) {
	if old != nil {
		p.immutable(field.NewPath("type"), s.Type, old.Type)
		if ptr.Deref(old.Immutable, false) {
			p.stillFrozen("immutable", s.Immutable, old.Immutable)
			p.stillFrozen("data", s.Data, old.Data)
		}
	}
	if data(p, dataPath, s.Data) > corev1.MaxSecretSize {
		p.add(field.TooLong(dataPath, "", corev1.MaxSecretSize))
	}
	wanted := secretKeys[s.Type]
	missing := slices.DeleteFunc(slices.Clone(wanted), func(key string) bool {
		_, present := s.Data[key]
		return present
	})
	if s.Type == corev1.SecretTypeBasicAuth && len(missing) < len(wanted) { // either key will do
		return
	}
	for _, key := range missing {
		p.add(field.Required(dataPath.Key(key), ""))
	}
}

func (p *problems) node(n, old *corev1.Node) {
	for i, taint := range n.Spec.Taints {
		at := field.NewPath("metadata", "taints").Index(i) // the real server's path
		p.add(metavalidation.ValidateLabelName(taint.Key, at.Child("key"))...)
		if p.required(at.Child("effect"), string(taint.Effect)) {
			oneOf(p, at.Child("effect"), taint.Effect, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
		}
	}
	if old != nil && len(old.Spec.PodCIDRs) > 0 && !slices.Equal(n.Spec.PodCIDRs, old.Spec.PodCIDRs) {
		p.add(field.Forbidden(specPath.Child("podCIDRs"), `node updates may not change podCIDR except from "" to valid`))
	}
	if old != nil && old.Spec.ProviderID != "" && n.Spec.ProviderID != old.Spec.ProviderID {
		p.add(field.Invalid(specPath.Child("providerID"), nil, "field cannot be modified once set"))
	}
}

func (p *problems) volume(v, old *corev1.PersistentVolume) {
	if len(v.Spec.AccessModes) == 0 {
		p.add(field.Required(specPath.Child("accessModes"), ""))
	}
	if len(v.Spec.Capacity) == 0 {
		p.add(field.Required(specPath.Child("capacity"), ""))
	}
	if old != nil && old.Spec.CSI == nil && !equality.Semantic.DeepEqual(v.Spec.PersistentVolumeSource, old.Spec.PersistentVolumeSource) {
		p.add(field.Forbidden(specPath.Child("persistentvolumesource"), "spec.persistentvolumesource is immutable after creation"))
	}
}

func (p *problems) claim(c, old *corev1.PersistentVolumeClaim) {
	p.claimSpec(&c.Spec, specPath)
	if old == nil {
		return
	}
	rest := c.Spec.DeepCopy()
	if old.Spec.VolumeName == "" {
		rest.VolumeName = ""
	}
	if old.Spec.StorageClassName == nil {
		rest.StorageClassName = nil
	}
	if c.Status.Phase == corev1.ClaimBound && rest.Resources.Requests != nil {
		rest.Resources.Requests[corev1.ResourceStorage] = *old.Spec.Resources.Requests.Storage()
		rest.VolumeAttributesClassName = old.Spec.VolumeAttributesClassName
	}
	if !equality.Semantic.DeepEqual(rest, &old.Spec) {
		p.add(field.Forbidden(specPath, "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims"))
	}
	if size := c.Spec.Resources.Requests.Storage(); size.Cmp(*old.Spec.Resources.Requests.Storage()) < 0 && size.Cmp(*old.Status.Capacity.Storage()) <= 0 {
		p.add(field.Forbidden(specPath.Child("resources", "requests", "storage"), "field can not be less than status.capacity"))
	}
}

func (p *problems) claimSpec(spec *corev1.PersistentVolumeClaimSpec, path *field.Path) {
	if len(spec.AccessModes) == 0 {
		p.add(field.Required(path.Child("accessModes"), "at least 1 access mode is required"))
	}
	for _, mode := range spec.AccessModes {
		oneOf(p, path.Child("accessModes"), mode, corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOnce, corev1.ReadWriteOncePod)
	}
	at := path.Child("resources").Key(string(corev1.ResourceStorage))
	if size, requested := spec.Resources.Requests[corev1.ResourceStorage]; !requested {
		p.add(field.Required(at, ""))
	} else if size.Sign() <= 0 {
		p.add(field.Invalid(at, size.String(), "must be greater than zero"))
	}
}

// Finalizers checks that each is qualified by a domain, or is one of Kubernetes' own.
func Finalizers(finalizers []string) field.ErrorList {
	var p problems
	own := []string{string(corev1.FinalizerKubernetes), metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents}
	for i, name := range finalizers {
		if !strings.Contains(name, "/") && !slices.Contains(own, name) {
			p.add(field.Invalid(field.NewPath("metadata", "finalizers").Index(i), name, "name is neither a standard finalizer name nor is it fully qualified"))
		}
	}
	return p.list
}
