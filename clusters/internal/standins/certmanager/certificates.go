package certmanager

import (
	"cmp"
	"context"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/clusters/internal/standins/internal/pki"
	"github.com/righting-harness/righting/sim/backend"
)

const (
	usualLifetime = 90 * 24 * time.Hour
	// leastLifetime is the shortest that cert-manager's webhook admits.
	leastLifetime = time.Hour
	authorityKey  = "ca.crt"
	ownerNote     = "cert-manager.io/certificate-name"
)

type certificateSpec struct {
	SecretName     string `json:"secretName"`
	SecretTemplate struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"secretTemplate"`
	IssuerRef struct {
		Name  string `json:"name"`
		Kind  string `json:"kind"`
		Group string `json:"group"`
	} `json:"issuerRef"`
	CommonName string `json:"commonName"`
	Subject    struct {
		Organizations       []string `json:"organizations"`
		OrganizationalUnits []string `json:"organizationalUnits"`
	} `json:"subject"`
	DNSNames       []string        `json:"dnsNames"`
	IPAddresses    []string        `json:"ipAddresses"`
	URIs           []string        `json:"uris"`
	EmailAddresses []string        `json:"emailAddresses"`
	IsCA           bool            `json:"isCA"`
	Usages         []string        `json:"usages"`
	Duration       metav1.Duration `json:"duration"`
	RenewBefore    metav1.Duration `json:"renewBefore"`

	Keystores               map[string]any `json:"keystores"`
	AdditionalOutputFormats []any          `json:"additionalOutputFormats"`
}

func (spec certificateSpec) isExternal() bool {
	return cmp.Or(spec.IssuerRef.Group, backend.CertManagerGroup) != backend.CertManagerGroup
}

// issuerOf is nil if there is none.
func (s *StandIn) issuerOf(e *control.Entry, spec certificateSpec) *control.Entry {
	if spec.IssuerRef.Kind == clusterIssuerKind.Kind {
		return s.cache.Get(clusterIssuerKind, control.Key("", spec.IssuerRef.Name))
	}
	return s.cache.Get(issuerKind, control.Key(e.GetNamespace(), spec.IssuerRef.Name))
}

// lackFor names what a Certificate asks for and does not get, or returns "".
func (s *StandIn) lackFor(e *control.Entry) string {
	switch spec, err := part[certificateSpec](e, "spec"); {
	case err != nil:
	case spec.isExternal() || (s.issuerOf(e, spec) != nil && !isModelled(s.issuerOf(e, spec))):
		return "the issuer"
	case len(spec.Keystores)+len(spec.AdditionalOutputFormats) > 0:
		return "the keystores or additionalOutputFormats"
	}
	return ""
}

func (spec certificateSpec) template() x509.Certificate {
	t := x509.Certificate{
		Subject:  pkix.Name{CommonName: spec.CommonName, Organization: spec.Subject.Organizations, OrganizationalUnit: spec.Subject.OrganizationalUnits},
		DNSNames: spec.DNSNames, EmailAddresses: spec.EmailAddresses, IsCA: spec.IsCA, KeyUsage: x509.KeyUsageDigitalSignature,
		NotBefore: time.Now().Truncate(time.Second),
	}
	t.NotAfter = t.NotBefore.Add(max(leastLifetime, cmp.Or(spec.Duration.Duration, usualLifetime)).Truncate(time.Second))
	if spec.IsCA {
		t.KeyUsage |= x509.KeyUsageCertSign
	}
	for _, usage := range spec.Usages {
		if extended, is := map[string]x509.ExtKeyUsage{"server auth": x509.ExtKeyUsageServerAuth, "client auth": x509.ExtKeyUsageClientAuth}[usage]; is {
			t.ExtKeyUsage = append(t.ExtKeyUsage, extended)
		}
	}
	for _, text := range spec.IPAddresses {
		if address := net.ParseIP(text); address != nil {
			t.IPAddresses = append(t.IPAddresses, address)
		}
	}
	for _, text := range spec.URIs {
		if uri, err := url.Parse(text); err == nil {
			t.URIs = append(t.URIs, uri)
		}
	}
	return t
}

// gist is the same for a template and a certificate that was made from it, at any time.
func gist(c *x509.Certificate) string {
	return fmt.Sprint(c.Subject.CommonName, slices.Sorted(slices.Values(slices.Concat(c.Subject.Organization, c.Subject.OrganizationalUnit))),
		c.DNSNames, c.IPAddresses, c.URIs, c.EmailAddresses, c.IsCA, c.ExtKeyUsage, c.NotAfter.Sub(c.NotBefore))
}

func (spec certificateSpec) renewalOf(c *x509.Certificate) time.Time {
	lifetime := c.NotAfter.Sub(c.NotBefore)
	if before := spec.RenewBefore.Duration; before > 0 && before <= lifetime-time.Second {
		return c.NotAfter.Add(-before).Truncate(time.Second)
	}
	return c.NotAfter.Add(-lifetime / 3).Truncate(time.Second)
}

// notes are the annotations that say where a Secret's certificate came from.
func (spec certificateSpec) notes(e *control.Entry) labels.Set {
	return labels.Set{
		ownerNote: e.GetName(), "cert-manager.io/issuer-name": spec.IssuerRef.Name,
		"cert-manager.io/issuer-kind": spec.IssuerRef.Kind, "cert-manager.io/issuer-group": spec.IssuerRef.Group,
	}
}

// usable returns the certificate in a Secret if it is what the spec asks for, and else why not.
func (s *StandIn) usable(e *control.Entry, spec certificateSpec, secret *corev1.Secret) (*x509.Certificate, metav1.Condition) {
	if secret == nil {
		return nil, notReady("DoesNotExist", "Issuing certificate as Secret does not exist")
	}
	switch leaf, err := pairIn(secret).Leaf(); {
	case err != nil:
		return nil, notReady("InvalidKeyPair", "Issuing certificate as Secret contains invalid data: "+err.Error())
	case labels.Conflicts(spec.notes(e), secret.Annotations):
		return nil, notReady("IncorrectIssuer", "Issuing certificate as Secret was previously issued by another issuer")
	case gist(leaf) != gist(new(spec.template())):
		return nil, notReady("SecretMismatch", "Existing issued Secret is not up to date for spec")
	case s.queue.Reached(e.ID(), spec.renewalOf(leaf)):
		return nil, notReady("Renewing", "Renewing certificate as renewal was scheduled")
	default:
		return leaf, metav1.Condition{Status: metav1.ConditionTrue, Reason: "Ready", Message: "Certificate is up to date and has not expired"}
	}
}

func (s *StandIn) syncCertificate(ctx context.Context, e *control.Entry) error {
	spec, err := part[certificateSpec](e, "spec")
	if err != nil {
		return s.report(ctx, e, notReady("BadConfig", err.Error()), nil)
	}
	key := control.Key(e.GetNamespace(), spec.SecretName)
	secret := secretKind.Get(s.cache, key)
	if secret != nil && secret.Annotations[ownerNote] != e.GetName() {
		// Two Certificates with one Secret would take turns for ever.
		if rival := s.cache.Get(certificateKind, control.Key(e.GetNamespace(), secret.Annotations[ownerNote])); rival != nil {
			if theirs, _ := part[certificateSpec](rival, "spec"); theirs.SecretName == spec.SecretName {
				return s.report(ctx, e, notReady("IncorrectCertificate", fmt.Sprintf("Secret was issued for %q", rival.GetName())), nil)
			}
		}
	}
	old, _ := part[status](e, "status") // one that cannot be read starts again
	revision := max(1, old.Revision)
	leaf, ready := s.usable(e, spec, secret)
	if issuer := s.issuerOf(e, spec); leaf == nil && !spec.isExternal() && issuer != nil && isModelled(issuer) {
		if authority, issuerReady := s.authorityOf(issuer); issuerReady.Status == metav1.ConditionTrue {
			revision = old.Revision + 1
			if err := s.issue(ctx, e, spec, authority, revision); err != nil {
				return err
			}
			leaf, ready = s.usable(e, spec, secretKind.Get(s.cache, key))
		}
	}
	if leaf == nil {
		return s.report(ctx, e, ready, nil)
	}
	return s.report(ctx, e, ready, func(next *status) {
		next.NotBefore, next.NotAfter, next.RenewalTime = &metav1.Time{Time: leaf.NotBefore}, &metav1.Time{Time: leaf.NotAfter}, &metav1.Time{Time: spec.renewalOf(leaf)}
		next.Revision = revision
	})
}

// issue writes a new certificate, with a new key, into the Secret.
func (s *StandIn) issue(ctx context.Context, e *control.Entry, spec certificateSpec, authority *corev1.Secret, revision int64) error {
	var signer *pki.Pair
	if authority != nil {
		signer = new(pairIn(authority))
	}
	pair, err := pki.Issue(spec.template(), fmt.Sprint(s.Cluster, " ", e.Key, " ", revision), signer)
	if err != nil {
		return err
	}
	root := pair.Certificate
	if authority != nil {
		if root = authority.Data[authorityKey]; len(root) == 0 || slices.Equal(root, signer.Certificate) {
			root = signer.Certificate
		} else { // an intermediate authority is part of the chain
			pair.Certificate = slices.Concat(pair.Certificate, signer.Certificate)
		}
	}
	old := secretKind.Get(s.cache, control.Key(e.GetNamespace(), spec.SecretName))
	secret := cmp.Or(old.DeepCopy(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: e.GetNamespace(), Name: spec.SecretName}, Type: corev1.SecretTypeTLS})
	secret.Labels = labels.Merge(labels.Merge(secret.Labels, spec.SecretTemplate.Labels), labels.Set{"controller.cert-manager.io/fao": "true"})
	secret.Annotations = labels.Merge(labels.Merge(secret.Annotations, spec.SecretTemplate.Annotations), spec.notes(e))
	data := map[string][]byte{}
	maps.Copy(data, secret.Data)
	data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey], data[authorityKey] = pair.Certificate, pair.Key, root
	if secret.Data = data; old == nil {
		_, err = s.api.Create(ctx, secretKind.Kind, secret)
		return err
	}
	return s.api.Update(ctx, secretKind.Kind, secret)
}
