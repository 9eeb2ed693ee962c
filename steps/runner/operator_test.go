package runner_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting"
)

var operatorFiles = fstest.MapFS{
	"config/default/crd.yaml": {Data: []byte(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.db.test}
spec:
  group: db.test
  scope: Namespaced
  names: {kind: Database, plural: databases, shortNames: [dbs]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`)},
	"testdata/orders.yaml": {Data: []byte(`
apiVersion: db.test/v1
kind: Database
metadata: {name: orders, labels: {tier: gold}}
spec: {replicas: 1, ports: [{name: a, port: 1}, {name: b, port: 2}]}
`)},
}

// habit is the body of the test operator's Reconcile. The sound one is tend.
type habit func(*round) error

// round is one reconcile of a Database that exists.
type round struct {
	client.Client
	ctx    context.Context
	mgr    ctrl.Manager
	db     *unstructured.Unstructured
	result reconcile.Result
}

func newDatabase() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "db.test/v1", "kind": "Database"}}
}

func operator(h habit, options func() ctrl.Options) righting.Controller {
	return righting.Controller{Options: options, Setup: func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(newDatabase()).Owns(&corev1.ConfigMap{}).Owns(&corev1.Pod{}).
			WithOptions(controller.Options{MaxConcurrentReconciles: 2}).
			Complete(reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
				r := &round{Client: mgr.GetClient(), ctx: ctx, mgr: mgr, db: newDatabase()}
				if err := mgr.GetCache().Get(ctx, request.NamespacedName, r.db); err != nil {
					return r.result, client.IgnoreNotFound(err)
				}
				err := h(r)
				return r.result, err
			}))
	}}
}

// tend keeps a ConfigMap of the Database's name, and then reports Ready.
func tend(r *round) error {
	if r.db.GetDeletionTimestamp() != nil {
		return nil
	}
	settings := &corev1.ConfigMap{ObjectMeta: r.named(r.db.GetName())}
	_, err := controllerutil.CreateOrUpdate(r.ctx, r, settings, func() error {
		settings.Data = map[string]string{"replicas": fmt.Sprint(r.replicas())}
		return controllerutil.SetControllerReference(r.db, settings, r.Scheme())
	})
	if err != nil {
		return err
	}
	return r.report(map[string]any{"phase": "Ready", "replicas": r.replicas()})
}

// thenTend is a habit that does something more before it tends.
func thenTend(first habit) habit {
	return func(r *round) error {
		if err := first(r); err != nil {
			return err
		}
		return tend(r)
	}
}

// askVault calls the service "vault", with no deadline.
func askVault(r *round) error {
	request, err := http.NewRequestWithContext(r.ctx, http.MethodGet, "http://vault/token", nil)
	if err != nil {
		return err
	}
	response, err := righting.ProcessOf(r.mgr).HTTPClient().Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if answer, err := io.ReadAll(response.Body); string(answer) != "ok" {
		return fmt.Errorf("vault answered %d (%v)", response.StatusCode, err)
	}
	return nil
}

func (r *round) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.db.GetNamespace(), Name: name}
}

func (r *round) replicas() int64 {
	replicas, _, _ := unstructured.NestedInt64(r.db.Object, "spec", "replicas")
	return replicas
}

func (r *round) status(field string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(r.db.Object, "status", field)
	return value
}

// report writes fields of the status, unless they are there already.
func (r *round) report(fields map[string]any) error {
	changed := false
	for field, value := range fields {
		changed = changed || fmt.Sprint(r.status(field)) != fmt.Sprint(value)
		if err := unstructured.SetNestedField(r.db.Object, value, "status", field); err != nil {
			return err
		}
	}
	if !changed {
		return nil
	}
	return r.Status().Update(r.ctx, r.db)
}
