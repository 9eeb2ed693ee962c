package steps

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/backend"
)

const defaultNamespace = "default"

// located matches an error that starts with its own file and line.
var located = regexp.MustCompile(`^[^\n"]+?:\d+: `)

var crdKind = apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")

var shortNames = map[string]string{
	"ConfigMap": "cm", "CronJob": "cj", "CustomResourceDefinition": "crd", "DaemonSet": "ds", "Deployment": "deploy", "Endpoints": "ep",
	"Event": "ev", "HorizontalPodAutoscaler": "hpa", "Ingress": "ing", "LimitRange": "limits", "Namespace": "ns", "NetworkPolicy": "netpol",
	"Node": "no", "PersistentVolume": "pv", "PersistentVolumeClaim": "pvc", "Pod": "po", "PodDisruptionBudget": "pdb", "PriorityClass": "pc",
	"ReplicaSet": "rs", "ReplicationController": "rc", "ResourceQuota": "quota", "Service": "svc", "ServiceAccount": "sa",
	"StatefulSet": "sts", "StorageClass": "sc", "CertificateSigningRequest": "csr",
}

// builtinKinds names the kinds of any real cluster, for checking a scenario before it has one. Only names are right.
var builtinKinds = sync.OnceValue(func() backend.Kinds {
	gvks := []schema.GroupVersionKind{crdKind, {Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"}}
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

// declareKinds notes the kinds that the CRDs among some objects define.
func (s *scope) declareKinds(objects []manifest.Object) {
	for _, object := range objects {
		if object.GroupVersionKind() == crdKind {
			s.kinds = append(s.kinds, definedKinds(object.Unstructured)...)
		}
	}
}

// definedKinds lists the served versions of a CRD.
func definedKinds(crd *unstructured.Unstructured) backend.Kinds {
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(crd.Object, path...)
		return value
	}
	short, _, _ := unstructured.NestedStringSlice(crd.Object, "spec", "names", "shortNames")
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	versions, _ := field.([]any)
	var kinds backend.Kinds
	for _, version := range versions {
		if fields, _ := version.(map[string]any); fields["served"] == true {
			name, _ := fields["name"].(string)
			kinds = append(kinds, backend.Kind{
				GroupVersionKind: schema.GroupVersionKind{Group: text("spec", "group"), Version: name, Kind: text("spec", "names", "kind")},
				Plural:           text("spec", "names", "plural"), ShortNames: short, Schema: backend.SchemaOf(fields),
			})
		}
	}
	return kinds
}
