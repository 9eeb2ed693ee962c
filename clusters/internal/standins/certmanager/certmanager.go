// Package certmanager stands in for cert-manager on any backend: it makes Issuers ready, issues Certificates, and injects
// their authorities into webhook configurations. It costs nothing until a scenario starts it.
//
// It is internal to Righting: its exports are no promise.
package certmanager

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/sched"
)

// name is the stand-in's, in the trace.
const name = "cert-manager"

var (
	secretKind        = control.Namespaced[*corev1.Secret](corev1.SchemeGroupVersion, "secrets")
	certificateKind   = schema.GroupKind{Group: backend.CertManagerGroup, Kind: "Certificate"}
	issuerKind        = schema.GroupKind{Group: backend.CertManagerGroup, Kind: "Issuer"}
	clusterIssuerKind = schema.GroupKind{Group: backend.CertManagerGroup, Kind: "ClusterIssuer"}
	definitionKind    = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

	ownKinds   = []schema.GroupKind{issuerKind, clusterIssuerKind, certificateKind}
	injectable = []schema.GroupKind{
		definitionKind, {Group: "apiregistration.k8s.io", Kind: "APIService"},
		{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration"},
		{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration"},
	}
)

// StandIn is a cluster's. It does nothing before StartCertManager.
type StandIn struct {
	Cluster string
	API     backend.APIServer
	Gate    sched.Gate
	Connect func(standIn string) http.RoundTripper

	cache *control.Cache
	api   *control.Client
	// queue has the IDs of objects of any kind.
	queue *control.Queue
}

// StartCertManager implements backend.AddOns.
func (s *StandIn) StartCertManager(ctx context.Context) error {
	if s.cache != nil {
		return nil
	}
	served, err := s.API.Kinds(ctx)
	if err != nil {
		return err
	}
	loop := control.NewLoop(ctx, s.Gate, s.Cluster)
	s.cache, s.queue = control.NewCache(s.API, s.changed), loop.Queue(name, s.sync)
	s.api = control.NewClient(name, s.cache, func() http.RoundTripper { return s.Connect(name) })
	loop.Freeze(true)
	for _, wanted := range slices.Concat([]schema.GroupKind{secretKind.GroupKind()}, ownKinds, injectable) {
		if kind, found := served.Find(wanted.WithVersion("v1")); found {
			if err := s.cache.Follow(ctx, kind); err != nil {
				return fmt.Errorf("starting the stand-in for cert-manager: %w", err)
			}
		}
	}
	loop.Freeze(false)
	return nil
}

// Used names the stand-in if it has acted.
func (s *StandIn) Used() []string {
	if s == nil || s.api == nil || !s.api.Used() {
		return nil
	}
	return []string{name}
}

// changed looks at everything again when anything that may be a source changes. There are only ever a few.
func (s *StandIn) changed(before, after *control.Entry) {
	if after != nil && slices.Contains(injectable, after.Kind.GroupKind()) {
		s.addIfAnnotated(after)
		return
	}
	if after == nil && slices.Contains(injectable, before.Kind.GroupKind()) {
		return
	}
	for _, kind := range ownKinds {
		for _, e := range s.cache.List(kind, "") {
			s.queue.Add(e.ID())
		}
	}
	for _, kind := range injectable {
		for _, e := range s.cache.List(kind, "") {
			s.addIfAnnotated(e)
		}
	}
}

func (s *StandIn) sync(ctx context.Context, id string) error {
	switch e := s.cache.ByID(id); {
	case e == nil || e.Deleting || s.displaced():
		return nil
	case e.Kind.GroupKind() == certificateKind:
		return s.syncCertificate(ctx, e)
	case e.Kind.Group == backend.CertManagerGroup:
		return s.syncIssuer(ctx, e)
	default:
		return s.inject(ctx, e)
	}
}

// displaced reports whether the real CRDs have replaced the stand-in's.
func (s *StandIn) displaced() bool {
	definition := s.cache.Get(definitionKind, control.Key("", "certificates."+backend.CertManagerGroup))
	return definition == nil || definition.GetLabels()[backend.StandInLabel] == ""
}

// status is that of all three kinds.
type status struct {
	Conditions  []metav1.Condition `json:"conditions,omitempty"`
	NotBefore   *metav1.Time       `json:"notBefore,omitempty"`
	NotAfter    *metav1.Time       `json:"notAfter,omitempty"`
	RenewalTime *metav1.Time       `json:"renewalTime,omitempty"`
	Revision    int64              `json:"revision,omitempty"`
}

// part reads the spec or the status of an object.
func part[T any](e *control.Entry, field string) (read T, err error) {
	fields, _ := e.Object[field].(map[string]any)
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &read)
	return read, err
}

// report sets an object's Ready condition, and whatever else change does.
func (s *StandIn) report(ctx context.Context, e *control.Entry, ready metav1.Condition, change func(*status)) error {
	old, _ := part[status](e, "status") // one that cannot be read is replaced
	next := old
	next.Conditions, ready.Type, ready.ObservedGeneration = slices.Clone(old.Conditions), "Ready", e.GetGeneration()
	if meta.SetStatusCondition(&next.Conditions, ready); change != nil {
		change(&next)
	}
	if equality.Semantic.DeepEqual(old, next) {
		return nil
	}
	object := e.DeepCopy()
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&next)
	if object.Object["status"] = fields; err != nil {
		return err
	}
	return s.api.UpdateStatus(ctx, e.Kind, object)
}

func notReady(reason, message string) metav1.Condition {
	return metav1.Condition{Status: metav1.ConditionFalse, Reason: reason, Message: message}
}

// Unserved lists what asks for more than the stand-in does.
func (s *StandIn) Unserved() (all []backend.Unserved) {
	if s == nil || s.cache == nil || s.displaced() {
		return nil
	}
	for _, e := range s.cache.List(certificateKind, "") {
		if what := s.lackFor(e); what != "" {
			all = append(all, s.cache.Unserved(e, what, secretKind.Kind.Kind))
		}
	}
	return all
}
