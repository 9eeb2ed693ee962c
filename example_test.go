package righting_test

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting"
)

// t is that of the Test function that holds this code.
var t *testing.T

// setupGreeter is the controller under test. It gives each namespace a ConfigMap.
func setupGreeter(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.Namespace{}).Complete(
		reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
			greeting := &corev1.ConfigMap{
				ObjectMeta: metav1.ObjectMeta{Namespace: request.Name, Name: "greeting"},
				Data:       map[string]string{"text": "hello, " + request.Name},
			}
			return reconcile.Result{}, client.IgnoreAlreadyExists(mgr.GetClient().Create(ctx, greeting))
		}))
}

func greets(object *unstructured.Unstructured, args righting.Args) error {
	if text, _, _ := unstructured.NestedString(object.Object, "data", "text"); text != "hello, "+args.String(0) {
		return errors.New("it says " + text)
	}
	return nil
}

// This runs testdata/greeter.feature, in which a controller is killed in the middle of its work:
//
//	Given a cluster
//	And the controller "greeter" is running
//	And "greeter" is killed before its next create of ConfigMap "shop/greeting"
//	When I apply:
//	  """
//	  {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
//	  """
//	Then within 1m ConfigMap "shop/greeting" greets "shop"
func Example() {
	suite := righting.New()
	suite.Controller("greeter", righting.Controller{Setup: setupGreeter})
	suite.Predicate("greets {string}", `greets "shop"`, greets)
	suite.Test(t, "testdata/greeter.feature")
}
