package standins

import (
	"context"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/clusters/internal/standins/internal/pki"
	"github.com/righting-harness/righting/sim/backend"
)

const defaultAccount = "default"

// rootCA is a certificate that can be parsed, and that has signed nothing.
var rootCA = sync.OnceValue(func() []byte {
	pair, err := pki.Issue(x509.Certificate{
		Subject: pkix.Name{CommonName: "kubernetes"}, IsCA: true, KeyUsage: x509.KeyUsageCertSign,
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC),
	}, backend.RootCA, nil)
	utilruntime.Must(err)
	return pair.Certificate
})

// serviceAccounts keeps the default ServiceAccount and the root certificate in each namespace. Kubernetes' own
// namespaces get them only once they are used.
type serviceAccounts struct{ standIn }

func newServiceAccounts(s *Set) *serviceAccounts {
	a := &serviceAccounts{}
	a.standIn = s.standIn("serviceaccount-controller", a.sync)
	return a
}

func (a *serviceAccounts) observe(c change) {
	switch {
	case !a.set.started.Load():
	case c.Is(namespaceKind.Kind) && c.before == nil:
		a.queue.Add(c.GetName())
	case c.Is(serviceAccountKind.Kind) && c.gone, c.Is(configMapKind.Kind) && c.before != nil && c.GetName() == backend.RootCA,
		c.Kind.Namespaced && c.before == nil && c.Kind.Kind != "Lease" && a.cache.Get(configMapKind.GroupKind(), control.Key(c.GetNamespace(), backend.RootCA)) == nil:
		a.queue.Add(c.GetNamespace())
	}
}

func (a *serviceAccounts) sync(ctx context.Context, name string) error {
	if namespace := a.cache.Get(namespaceKind.GroupKind(), control.Key("", name)); namespace == nil || namespace.Deleting {
		return nil
	}
	return furnish(ctx, a.api, a.cache, name)
}

func furnish(ctx context.Context, api *control.Client, cache *control.Cache, namespace string) error {
	err := ensure(ctx, api, cache, serviceAccountKind.Kind, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: defaultAccount}})
	old := configMapKind.Get(cache, control.Key(namespace, backend.RootCA))
	next := old.DeepCopy()
	if next == nil {
		next = &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: backend.RootCA}}
	}
	next.Data = map[string]string{corev1.ServiceAccountRootCAKey: string(rootCA())}
	return errors.Join(err, save(ctx, api, configMapKind, old, next))
}

// tokens fills each Secret that asks for a ServiceAccount's token, and deletes it if there is no such account.
type tokens struct{ standIn }

func newTokens(s *Set) *tokens {
	t := &tokens{}
	t.standIn = s.standIn("token-controller", t.sync)
	return t
}

func asksForToken(secret *control.Entry) bool {
	kind, _, _ := unstructured.NestedString(secret.Object, "type")
	return kind == string(corev1.SecretTypeServiceAccountToken)
}

func (t *tokens) observe(c change) {
	switch {
	case c.Is(secretKind.Kind) && asksForToken(c.Entry):
		t.queue.Add(c.Key)
	case c.Is(serviceAccountKind.Kind) && c.gone:
		for _, secret := range filter(t.cache.List(secretKind.GroupKind(), c.GetNamespace()), asksForToken) {
			t.queue.Add(secret.Key)
		}
	}
}

func (t *tokens) sync(ctx context.Context, key string) error {
	if err := t.cache.CatchUp(ctx); err != nil { // its account may have been made just before it
		return err
	}
	secret := secretKind.Get(t.cache, key).DeepCopy()
	if secret == nil || secret.DeletionTimestamp != nil || secret.Type != corev1.SecretTypeServiceAccountToken {
		return nil
	}
	account := serviceAccountKind.Get(t.cache, control.Key(secret.Namespace, secret.Annotations[corev1.ServiceAccountNameKey]))
	if uid := secret.Annotations[corev1.ServiceAccountUIDKey]; account == nil || (uid != "" && uid != string(account.UID)) {
		return t.api.Delete(ctx, secretKind.Kind, secret, gracefully)
	}
	if len(secret.Data[corev1.ServiceAccountTokenKey]) > 0 {
		return nil
	}
	// Only the API server can sign a token that it will honour. This one lasts as long as its Secret.
	const century = 100 * 365 * 24 * 3600
	request := &authenticationv1.TokenRequest{
		TypeMeta:   metav1.TypeMeta{APIVersion: authenticationv1.SchemeGroupVersion.String(), Kind: "TokenRequest"},
		ObjectMeta: metav1.ObjectMeta{Namespace: account.Namespace, Name: account.Name},
		Spec: authenticationv1.TokenRequestSpec{
			ExpirationSeconds: new(int64(century)),
			BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: secretKind.Kind.Kind, Name: secret.Name, UID: secret.UID},
		},
	}
	if err := t.api.Ask(ctx, serviceAccountKind.Kind, request, "token"); err != nil {
		return err
	}
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	secret.Annotations[corev1.ServiceAccountUIDKey] = string(account.UID)
	secret.Data[corev1.ServiceAccountTokenKey], secret.Data[corev1.ServiceAccountNamespaceKey] = []byte(request.Status.Token), []byte(secret.Namespace)
	secret.Data[corev1.ServiceAccountRootCAKey] = rootCA()
	return t.api.Update(ctx, secretKind.Kind, secret)
}
