package verdicts

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting"
)

func suite() *righting.Suite {
	s := righting.New()
	for name, body := range map[string]func(*round) error{
		"good": (*round).tend, "progress": (*round).countTo150, "hot": (*round).countForEver, "runaway": (*round).makeGeneratedChild,
		"runaway-named": func(r *round) error { return r.makeChild(metav1.ObjectMeta{Name: "x-" + rand.String(8)}, true) },
		"hot-5qps": func(r *round) error {
			time.Sleep(200 * time.Millisecond)
			return r.countForEver()
		},
		"swallows": func(r *round) error {
			_ = r.tend()
			return nil
		},
		"impatient-reporter": func(r *round) error {
			if r.Update(r.ctx, r.db) != nil {
				r.result.RequeueAfter = 200 * time.Millisecond
				return r.Status().Update(r.ctx, r.db)
			}
			return r.tend()
		},
		"impatient": func(r *round) error {
			if r.tend() != nil {
				r.result.RequeueAfter = 200 * time.Millisecond
			}
			return nil
		},
	} {
		s.Controller(name, righting.Controller{Setup: reconciling(body)})
	}
	s.Controller("leaks", righting.Controller{
		Options: func() ctrl.Options { return ctrl.Options{LeaderElection: true, LeaderElectionID: "leaks"} },
		Setup: reconciling(func(r *round) error {
			return r.makeChild(metav1.ObjectMeta{Name: r.db.GetName() + "-conf"}, r.db.GetName() != "leaky")
		}),
	})
	s.Controller("idle", righting.Controller{Setup: func(ctrl.Manager) error { return nil }})
	s.Controller("one-life", righting.Controller{Setup: func(mgr ctrl.Manager) error {
		if err := mgr.Add(manager.RunnableFunc(func(ctx context.Context) error { return takeLock(ctx, mgr) })); err != nil {
			return err
		}
		return reconciling((*round).tend)(mgr)
	}})
	s.Controller("waits-for-lock", righting.Controller{Setup: func(mgr ctrl.Manager) error {
		for alive := righting.ProcessOf(mgr).Alive(); takeLock(alive, mgr) != nil && alive.Err() == nil; {
			time.Sleep(10 * time.Second)
		}
		return reconciling((*round).tend)(mgr)
	}})
	return s
}

// takeLock takes what nothing ever releases.
func takeLock(ctx context.Context, mgr ctrl.Manager) error {
	return mgr.GetClient().Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "lock", Namespace: "default"}})
}

// round is one reconcile of a Db that exists.
type round struct {
	client.Client
	ctx    context.Context
	db     *unstructured.Unstructured
	result ctrl.Result
}

func newDb() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "x.test/v1", "kind": "Db"}}
}

func reconciling(body func(*round) error) func(ctrl.Manager) error {
	return func(mgr ctrl.Manager) error {
		return ctrl.NewControllerManagedBy(mgr).For(newDb()).Owns(&corev1.ConfigMap{}).
			Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
				r := &round{Client: mgr.GetClient(), ctx: ctx, db: newDb()}
				if err := mgr.GetCache().Get(ctx, request.NamespacedName, r.db); err != nil {
					return r.result, client.IgnoreNotFound(err)
				}
				err := body(r)
				return r.result, err
			}))
	}
}

func (r *round) number(path ...string) int64 {
	n, _, _ := unstructured.NestedInt64(r.db.Object, path...)
	return n
}

func (r *round) report(status map[string]any) error {
	if fmt.Sprint(r.db.Object["status"]) == fmt.Sprint(status) {
		return nil
	}
	r.db.Object["status"] = status
	return r.Status().Update(r.ctx, r.db)
}

func (r *round) reportReady() error {
	return r.report(map[string]any{"phase": "Ready", "observedGeneration": r.db.GetGeneration()})
}

func (r *round) tend() error {
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: r.db.GetName() + "-conf", Namespace: r.db.GetNamespace()}}
	if _, err := controllerutil.CreateOrUpdate(r.ctx, r, settings, func() error {
		settings.Data = map[string]string{"size": fmt.Sprint(r.number("spec", "size"))}
		return ctrl.SetControllerReference(r.db, settings, r.Scheme())
	}); err != nil {
		return err
	}
	return r.reportReady()
}

func (r *round) countTo150() error {
	return r.report(map[string]any{"done": min(r.number("status", "done")+1, 150)})
}

func (r *round) countForEver() error {
	return r.report(map[string]any{"phase": "Ready", "n": r.number("status", "n") + 1})
}

func (r *round) makeGeneratedChild() error {
	return r.makeChild(metav1.ObjectMeta{GenerateName: "x-"}, true)
}

func (r *round) makeChild(meta metav1.ObjectMeta, owned bool) error {
	meta.Namespace = r.db.GetNamespace()
	if owned {
		meta.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(r.db, r.db.GroupVersionKind())}
	}
	if err := client.IgnoreAlreadyExists(r.Create(r.ctx, &corev1.ConfigMap{ObjectMeta: meta})); err != nil {
		return err
	}
	return r.reportReady()
}
