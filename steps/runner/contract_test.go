package runner_test

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/righting-harness/righting"
)

// runsPods removes a StatefulSet of the Database's name, and runs a pod for each replica.
func runsPods(r *round) error {
	if err := client.IgnoreNotFound(r.Delete(r.ctx, &appsv1.StatefulSet{ObjectMeta: r.named("orders")})); err != nil {
		return err
	}
	for i := range r.replicas() {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("orders-", i), Labels: map[string]string{"db": "orders"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "db", Image: []string{"db:1", "db:1", "db:broken"}[i]}}},
		}
		if err := controllerutil.SetControllerReference(r.db, pod, r.Scheme()); err != nil {
			return err
		}
		if err := client.IgnoreAlreadyExists(r.Create(r.ctx, pod)); err != nil {
			return err
		}
	}
	conditions := []any{map[string]any{"type": "Ready", "status": "True", "observedGeneration": r.db.GetGeneration()}}
	return r.report(map[string]any{"phase": "Ready", "primaries": int64(1), "replicas": r.replicas(), "conditions": conditions})
}

// These spellings are a promise.
func TestTheCoreVocabularyAsPublished(t *testing.T) {
	trial{habit: runsPods, steps: `
		Given a cluster
		Given a cluster "edge" with 3 nodes
		Given "config/default" is installed
		Given the controller "db" is running
		Given it always holds that either Database "orders" is gone or Database "orders" satisfies "self.status.primaries <= 1"
		Given "db" is killed after its next delete of StatefulSet "orders"
		Given the next 2 creates of Pod by "db" fail with 500
		Given the reply to the next create of Pod by "db" is lost
		Given "db" sees no changes to Pod for 2m
		Given pods with image "db:broken" crash on start
		When I apply "testdata/orders.yaml"
		When I apply:` + block(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`) + `
		When I set spec.replicas of Database "orders" to 3
		When I wait 10m
		When "db" is killed
		Then within 5m Database "orders" exists
		Then within 5m Database "orders" has status.phase "Ready"
		Then within 5m Database "orders" has condition Ready=True
		Then within 5m Database "orders" satisfies "self.status.replicas == 3"
		Then within 5m Database "orders" matches:` + block(`status: {conditions: [{type: Ready}]}`) + `
		Then within 5m the number of Pod labelled "db=orders" is 3
		Then for 10m Database "orders" has status.phase "Ready"
		When I delete Database "orders"
		Then within 5m Database "orders" is gone
		When I apply "config/default" in cluster "edge"
		And the controller "other" is running in cluster "edge"
		When cluster "edge" goes offline
		When cluster "edge" comes back`,
		register: func(s *righting.Suite) { s.Controller("other", operator(tend, nil)) },
	}.run(t)
}
