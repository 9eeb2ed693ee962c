package view

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/righting-harness/righting/sim/backend"
)

// CRD is the kind that defines others.
var CRD = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

var shortNames = map[string]string{
	"ConfigMap": "cm", "CronJob": "cj", "CustomResourceDefinition": "crd", "DaemonSet": "ds", "Deployment": "deploy", "Endpoints": "ep",
	"Event": "ev", "HorizontalPodAutoscaler": "hpa", "Ingress": "ing", "LimitRange": "limits", "Namespace": "ns", "NetworkPolicy": "netpol",
	"Node": "no", "PersistentVolume": "pv", "PersistentVolumeClaim": "pvc", "Pod": "po", "PodDisruptionBudget": "pdb", "PriorityClass": "pc",
	"ReplicaSet": "rs", "ReplicationController": "rc", "ResourceQuota": "quota", "Service": "svc", "ServiceAccount": "sa",
	"StatefulSet": "sts", "StorageClass": "sc", "CertificateSigningRequest": "csr",
}

// BuiltinKinds names the kinds of any real cluster, for checking a scenario before it has one. Only names are right.
var BuiltinKinds = sync.OnceValue(func() backend.Kinds {
	gvks := []schema.GroupVersionKind{CRD, {Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"}}
	// Not the scheme itself, to which a user's init may have added custom kinds.
	for gvk, goType := range scheme.Scheme.AllKnownTypes() {
		if strings.HasPrefix(goType.PkgPath(), "k8s.io/api/") && scheme.Scheme.Recognizes(gvk.GroupVersion().WithKind(gvk.Kind+"List")) {
			gvks = append(gvks, gvk)
		}
	}
	slices.SortFunc(gvks, func(a, b schema.GroupVersionKind) int { return cmp.Compare(a.String(), b.String()) })
	kinds := make(backend.Kinds, len(gvks))
	for i, gvk := range gvks {
		resource, _ := meta.UnsafeGuessKindToResource(gvk)
		kinds[i] = backend.Kind{GroupVersionKind: gvk, Plural: resource.Resource, ShortNames: strings.Fields(shortNames[gvk.Kind])}
	}
	return kinds
})

// UnknownKind reports a kind that is not among some, with the nearest that is.
func UnknownKind(word string, kinds backend.Kinds) error {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.Kind
	}
	return source.Unknown("kind", word, names, "apply or install its CRD in an earlier step")
}

// Unserved reports a manifest whose kind is not among some.
func Unserved(m ref.Manifest, kinds backend.Kinds) error {
	if other, found := kinds.Resolve(m.GetKind()); found && other.Kind == m.GetKind() {
		return result.BadInput("%s:%d: %s is not served as %s; use apiVersion %s", m.File, m.Line, other.Kind, m.GetAPIVersion(), other.GroupVersion())
	}
	return result.BadInput("%s:%d: %v", m.File, m.Line, UnknownKind(m.GetKind(), kinds))
}

// DefinedKinds lists the kinds of the CRDs among some manifests.
func DefinedKinds(manifests []ref.Manifest) (kinds backend.Kinds) {
	for _, m := range manifests {
		if m.GroupVersionKind() == CRD {
			kinds = append(kinds, backend.KindsOf(m.Unstructured)...)
		}
	}
	return kinds
}

// SchemaOf describes the fields of a kind.
func SchemaOf(kind backend.Kind) *kindschema.Schema {
	return kindschema.Of(kind.GroupVersionKind, kind.Schema)
}
