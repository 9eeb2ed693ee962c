package change

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
)

var certManagerKinds = []plan.Kind{{
	Topic: "Controllers", Sentence: `cert-manager is installed( in cluster {cluster})`, Action: CertManager{}, Example: `cert-manager is installed`,
	Doc: `Starts a stand-in that issues Certificates and injects their authority. "is installed" does so by itself for manifests that need it.`,
}}

// CertManager starts the stand-in for cert-manager, unless the cluster has the real CRDs.
type CertManager struct{ Cluster string }

// Do implements plan.Action.
func (a CertManager) Do(w *world.World) error {
	c, err := w.View.Cluster(a.Cluster)
	if err != nil {
		return err
	}
	served, err := c.Served()
	if err != nil || slices.ContainsFunc(served, isCertManagers) {
		return err
	}
	if err := w.User.Apply(c.Name, a.Definitions(), w.User.ApplyOne); err != nil {
		return err
	}
	return c.StartCertManager(w.Ctx)
}

// Definitions are the stand-in's CRDs.
func (CertManager) Definitions() []ref.Manifest {
	return []ref.Manifest{
		definition("Certificate", "Namespaced", "secretName", "issuerRef"), definition("Issuer", "Namespaced"), definition("ClusterIssuer", "Cluster"),
	}
}

func isCertManagers(kind backend.Kind) bool { return kind.Group == backend.CertManagerGroup }

// definition is a CRD that takes any spec with the required fields.
func definition(kind, scope string, required ...any) ref.Manifest {
	type fields = map[string]any
	plural := strings.ToLower(kind) + "s"
	spec, status := fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true}, fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
	if len(required) > 0 {
		spec["required"] = required
	}
	return ref.Manifest{Unstructured: &unstructured.Unstructured{Object: fields{
		"apiVersion": view.CRD.GroupVersion().String(), "kind": view.CRD.Kind,
		"metadata": fields{"name": plural + "." + backend.CertManagerGroup, "labels": fields{backend.StandInLabel: "cert-manager"}},
		"spec": fields{
			"group": backend.CertManagerGroup, "scope": scope, "names": fields{"kind": kind, "plural": plural},
			"versions": []any{fields{
				"name": "v1", "served": true, "storage": true, "subresources": fields{"status": fields{}},
				"schema": fields{"openAPIV3Schema": fields{"type": "object", "properties": fields{"spec": spec, "status": status}}},
			}},
		},
	}}}
}

// NeedCertManager reports whether manifests use cert-manager, and do not bring its CRDs.
func NeedCertManager(manifests []ref.Manifest) bool {
	return slices.ContainsFunc(manifests, func(m ref.Manifest) bool {
		return m.GroupVersionKind().Group == backend.CertManagerGroup || backend.AsksForInjection(m)
	}) && !slices.ContainsFunc(view.DefinedKinds(manifests), isCertManagers)
}

// awaitCertificates gives the stand-in a moment to write the Secrets that an operator's pod would wait for.
func awaitCertificates(w *world.World, cluster string, manifests []ref.Manifest) error {
	const patience = 5 * time.Second
	for _, m := range manifests {
		name, _, _ := unstructured.NestedString(m.Object, "spec", "secretName")
		if m.GroupVersionKind().Group != backend.CertManagerGroup || name == "" {
			continue
		}
		secret := ref.Object{Cluster: cluster, Kind: "Secret", Namespace: m.GetNamespace(), Name: name}
		if issued, err := w.Wait(patience, func() bool { return w.View.Peek(secret) != nil }); !issued {
			return err
		}
	}
	return nil
}
