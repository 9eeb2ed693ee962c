package main

import (
	"context"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// obey does what a ConfigMap's data.quirk says, and then saves data.done. One that is busy asks to go again at once.
func obey(ctx context.Context, order *corev1.ConfigMap, save func(*corev1.ConfigMap) error) (again bool, err error) {
	if order.Data["quirk"] == "" || order.Data["done"] != "" {
		return false, nil
	}
	switch order.Data["quirk"] {
	case "panics":
		order.Labels["seen"] = "true" // the panic
	case "calls":
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://vault/", nil)
		if err != nil {
			return false, err
		}
		response, err := http.DefaultClient.Do(request) // the call
		if err != nil {
			return false, err
		}
		_ = response.Body.Close()
	case "execs":
		order.Data["said"] = execInPod(ctx, "dbctl", "role")
	case "polls":
		for ctx.Err() == nil {
			time.Sleep(time.Second) // the poll
		}
	case "is busy":
		if time.Since(order.CreationTimestamp.Time) < time.Hour {
			time.Sleep(20 * time.Second)
			return true, nil
		}
	}
	order.Data["done"] = "true"
	return false, save(order)
}

// addReconciler obeys with controller-runtime.
func addReconciler(mgr ctrl.Manager) error {
	c := mgr.GetClient()
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(reconcile.Func(func(ctx context.Context, r ctrl.Request) (ctrl.Result, error) {
		var order corev1.ConfigMap
		if err := c.Get(ctx, r.NamespacedName, &order); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		again, err := obey(ctx, &order, func(done *corev1.ConfigMap) error { return c.Update(ctx, done) })
		if again {
			return ctrl.Result{RequeueAfter: time.Nanosecond}, nil
		}
		return ctrl.Result{}, err
	}))
}

// runWorker obeys with client-go alone.
func runWorker(ctx context.Context, config *rest.Config) error {
	clients, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[*corev1.ConfigMap]())
	context.AfterFunc(ctx, queue.ShutDown)
	factory := informers.NewSharedInformerFactory(clients, 0)
	added := cache.ResourceEventHandlerFuncs{AddFunc: func(object any) { queue.Add(object.(*corev1.ConfigMap)) }}
	if _, err := factory.Core().V1().ConfigMaps().Informer().AddEventHandler(added); err != nil {
		return err
	}
	factory.Start(ctx.Done())
	save := func(done *corev1.ConfigMap) error {
		_, err := clients.CoreV1().ConfigMaps(done.Namespace).Update(ctx, done, metav1.UpdateOptions{})
		return err
	}
	for {
		order, stopped := queue.Get()
		if stopped {
			return nil
		}
		if again, err := obey(ctx, order.DeepCopy(), save); err != nil {
			queue.AddRateLimited(order)
		} else if again {
			queue.Add(order)
		}
		queue.Done(order)
	}
}
