package certmanager

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/clusters/internal/standins/internal/pki"
)

// ownNamespace holds the Secrets of ClusterIssuers.
const ownNamespace = "cert-manager"

type issuerSpec struct {
	SelfSigned *struct{} `json:"selfSigned"`
	CA         *struct {
		SecretName string `json:"secretName"`
	} `json:"ca"`
}

// isModelled is false for an issuer that needs a server outside the cluster.
func isModelled(issuer *control.Entry) bool {
	spec, err := part[issuerSpec](issuer, "spec")
	return err == nil && (spec.SelfSigned != nil || spec.CA != nil)
}

func pairIn(secret *corev1.Secret) pki.Pair {
	return pki.Pair{Certificate: secret.Data[corev1.TLSCertKey], Key: secret.Data[corev1.TLSPrivateKeyKey]}
}

// authorityOf returns the Secret with which a modelled issuer signs, or nil if certificates sign themselves.
func (s *StandIn) authorityOf(issuer *control.Entry) (*corev1.Secret, metav1.Condition) {
	spec, _ := part[issuerSpec](issuer, "spec")
	if spec.CA == nil {
		return nil, metav1.Condition{Status: metav1.ConditionTrue, Reason: "IsReady"}
	}
	const problem = "Error getting keypair for CA issuer: "
	secret := secretKind.Get(s.cache, control.Key(cmp.Or(issuer.GetNamespace(), ownNamespace), spec.CA.SecretName))
	if secret == nil {
		return nil, notReady("ErrGetKeyPair", fmt.Sprintf(problem+"secrets %q not found", spec.CA.SecretName))
	}
	switch leaf, err := pairIn(secret).Leaf(); {
	case err != nil:
		return nil, notReady("ErrGetKeyPair", problem+err.Error())
	case !leaf.IsCA:
		return nil, notReady("ErrInvalidKeyPair", problem+"certificate is not a CA")
	}
	return secret, metav1.Condition{Status: metav1.ConditionTrue, Reason: "KeyPairVerified", Message: "Signing CA verified"}
}

func (s *StandIn) syncIssuer(ctx context.Context, issuer *control.Entry) error {
	if !isModelled(issuer) {
		return nil
	}
	_, ready := s.authorityOf(issuer)
	return s.report(ctx, issuer, ready, nil)
}
