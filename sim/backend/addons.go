package backend

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// CertManagerGroup is the API group of Certificates and their issuers.
	CertManagerGroup = "cert-manager.io"
	// InjectFrom names a Certificate, and InjectFromSecret a Secret, whose authority an object is to trust.
	InjectFrom, InjectFromSecret = CertManagerGroup + "/inject-ca-from", CertManagerGroup + "/inject-ca-from-secret"
	// StandInLabel marks a CRD as Righting's own.
	StandInLabel = "righting.test/stand-in"
)

// AsksForInjection reports whether an object has either annotation.
func AsksForInjection(o metav1.Object) bool {
	annotations := o.GetAnnotations()
	return annotations[InjectFrom] != "" || annotations[InjectFromSecret] != ""
}

// AddOns are stand-ins for what is no part of Kubernetes, and so lacks on every backend.
type AddOns interface {
	// StartCertManager starts that stand-in, unless it is running. Its CRDs must be served.
	StartCertManager(ctx context.Context) error
}

// Unserved is an object that a whole cluster would act on, and no stand-in does.
type Unserved struct {
	Kind, Namespace, Name string
	// What is the part of it that nothing acts on, such as "the schedulerName", or "" for all of it.
	What string
	// Affects is another kind that would change, if any.
	Affects string
	// RootKind and RootName are those of its topmost controller, or its own.
	RootKind, RootName string
}
