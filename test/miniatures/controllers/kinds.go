package controllers

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
)

var GroupVersion = schema.GroupVersion{Group: "miniatures.righting.test", Version: "v1"}

// Each miniature has a kind. They share a status, and differ in their specs.

// Workload is the spec of a kind that runs pods.
type Workload struct {
	Image    string `json:"image"`
	Replicas int32  `json:"replicas,omitempty"`
}

// Setting is the spec of a kind that puts one value somewhere.
type Setting struct {
	Value string `json:"value"`
}

// A spec holds no pointer, slice or map, so that assignment copies it.
type (
	QuorumSpec  Workload
	GatewaySpec struct {
		Host      string `json:"host"`
		TLSSecret string `json:"tlsSecret,omitempty"`
	}
	PodSetSpec Workload
	BackupSpec Workload
	StoreSpec  Workload
	FlowSpec   struct {
		Image  string `json:"image"`
		Banner string `json:"banner"`
	}
	AlertSpec Setting
	SiteSpec  Workload
)

type (
	Quorum  = Object[QuorumSpec]
	Gateway = Object[GatewaySpec]
	PodSet  = Object[PodSetSpec]
	Backup  = Object[BackupSpec]
	Store   = Object[StoreSpec]
	Flow    = Object[FlowSpec]
	Alert   = Object[AlertSpec]
	Site    = Object[SiteSpec]
)

// NewScheme has the built-in kinds and these.
func NewScheme() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(s))
	metav1.AddToGroupVersion(s, GroupVersion)
	add[QuorumSpec](s, "Quorum")
	add[GatewaySpec](s, "Gateway")
	add[PodSetSpec](s, "PodSet")
	add[BackupSpec](s, "Backup")
	add[StoreSpec](s, "Store")
	add[FlowSpec](s, "Flow")
	add[AlertSpec](s, "Alert")
	add[SiteSpec](s, "Site")
	return s
}

func add[Spec any](s *runtime.Scheme, kind string) {
	s.AddKnownTypeWithName(GroupVersion.WithKind(kind), &Object[Spec]{})
	s.AddKnownTypeWithName(GroupVersion.WithKind(kind+"List"), &List[Spec]{})
}

type Object[Spec any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status,omitzero"`
}

// Status has the fields of every kind. Each CRD declares those that its kind uses.
type Status struct {
	ObservedGeneration int64              `json:"observedGeneration,omitempty"`
	Conditions         []metav1.Condition `json:"conditions,omitempty"`
	ID                 string             `json:"id,omitempty"`
}

type List[Spec any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Object[Spec] `json:"items"`
}

func (o *Object[Spec]) DeepCopy() *Object[Spec] {
	out := *o
	o.DeepCopyInto(&out.ObjectMeta)
	out.Status.Conditions = slices.Clone(o.Status.Conditions)
	return &out
}

func (o *Object[Spec]) DeepCopyObject() runtime.Object { return o.DeepCopy() }

func (l *List[Spec]) DeepCopyObject() runtime.Object {
	out := &List[Spec]{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, *l.Items[i].DeepCopy())
	}
	return out
}
