package claim

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/view"
)

// others implements predicate.Others for the objects of one cluster.
type others struct {
	view    *view.View
	cluster string
}

func (o others) Cluster() string { return o.cluster }

func (o others) Kind(named ref.Object) (predicate.Kind, error) {
	t, err := o.view.Table(named.Cluster, named.Kind)
	if err != nil {
		return predicate.Kind{}, err
	}
	// The CRD may have changed since the table was made. If it is gone, or the cluster is, the table's will do.
	c, _ := o.view.Cluster(named.Cluster) // it has the table
	served, err := c.Resolve(named.Kind)
	if err != nil {
		served = t.Kind
	}
	return predicate.Kind{Schema: view.SchemaOf(served), Namespaced: served.Namespaced, Memory: &t.Memory, Others: o}, nil
}

func (o others) Get(named ref.Object) *unstructured.Unstructured { return o.view.LookUp(named).Object }

func (o others) List(kind ref.Object) []*unstructured.Unstructured {
	return o.view.List(kind.Cluster, kind.Kind)
}
