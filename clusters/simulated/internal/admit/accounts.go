package admit

import (
	"cmp"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/righting-harness/righting/clusters/simulated/internal/builtin"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
)

const defaultAccount = "default"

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
	spec.ServiceAccountName, spec.DeprecatedServiceAccount = name, name //nolint:staticcheck // deprecated, but still filled in
	account := builtin.Decode[corev1.ServiceAccount](c.DB.Get("serviceaccounts", store.Key{Namespace: namespace, Name: name}))
	if account == nil && name != defaultAccount { // the real server waits for a new namespace to get its own
		return fmt.Errorf("error looking up service account %s/%s: %w", namespace, name, apierrors.NewNotFound(corev1.Resource("serviceaccount"), name))
	}
	account = cmp.Or(account, &corev1.ServiceAccount{})
	if len(spec.ImagePullSecrets) == 0 {
		spec.ImagePullSecrets = account.ImagePullSecrets
	}
	return nil
}
