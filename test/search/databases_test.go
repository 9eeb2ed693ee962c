package search

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/discovery"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// round is one reconcile of a Db.
type round struct {
	client.Client
	ctx context.Context
	db  *unstructured.Unstructured
	// first is set in the first reconcile of the controller's life.
	first  bool
	result ctrl.Result
}

func newDb() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "x.test/v1", "kind": "Db"}}
}

func onDb(do func(*round) error) func(ctrl.Manager) error {
	return func(mgr ctrl.Manager) error {
		first := true
		return ctrl.NewControllerManagedBy(mgr).For(newDb()).Owns(&corev1.ConfigMap{}).Owns(&corev1.Secret{}).Complete(reconcile.Func(
			func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
				r := &round{Client: mgr.GetClient(), ctx: ctx, db: newDb(), first: first}
				if err := mgr.GetCache().Get(ctx, req.NamespacedName, r.db); err != nil {
					return r.result, client.IgnoreNotFound(err)
				}
				first = false
				if err := do(r); err != nil {
					return ctrl.Result{}, err
				}
				return r.result, nil
			}))
	}
}

func (r *round) number(path ...string) int64 {
	n, _, _ := unstructured.NestedInt64(r.db.Object, path...)
	return n
}

func (r *round) child(suffix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: r.db.GetNamespace(), Name: r.db.GetName() + suffix}
}

// report writes fields of the status, unless they are there already.
func (r *round) report(fields map[string]any) error {
	before := fmt.Sprint(r.db.Object["status"])
	for name, value := range fields {
		if err := unstructured.SetNestedField(r.db.Object, value, "status", name); err != nil {
			return err
		}
	}
	if fmt.Sprint(r.db.Object["status"]) == before {
		return nil
	}
	return r.Status().Update(r.ctx, r.db)
}

func ready(r *round) error {
	return r.report(map[string]any{"phase": "Ready", "observedGeneration": r.db.GetGeneration()})
}

// keep makes an owned child be as change leaves it, and reports Ready.
func (r *round) keep(child client.Object, change func()) error {
	if _, err := controllerutil.CreateOrUpdate(r.ctx, r, child, func() error {
		change()
		return ctrl.SetControllerReference(r.db, child, r.Scheme())
	}); err != nil {
		return err
	}
	return ready(r)
}

func (r *round) settings() map[string]string {
	return map[string]string{"size": strconv.FormatInt(r.number("spec", "size"), 10)}
}

func good(r *round) error {
	config := &corev1.ConfigMap{ObjectMeta: r.child("-conf")}
	return r.keep(config, func() { config.Data = r.settings() })
}

// dropsConflict is right: a conflict means a newer version, whose event will come.
func dropsConflict(r *round) error {
	if err := ready(r); !apierrors.IsConflict(err) {
		return err
	}
	return nil
}

// password is right: it makes one, and another if the Secret is deleted. Its key is the same in every clean run.
func password(r *round) error {
	secret := &corev1.Secret{ObjectMeta: r.child("-login")}
	return r.keep(secret, func() {
		if secret.Data == nil {
			key := sha256.Sum256([]byte(time.Now().Truncate(time.Minute).String()))
			secret.Data = map[string][]byte{"password": []byte(rand.String(16)), "key": key[:]}
		}
	})
}

// diarist is right: it counts its own starts, and the hours.
func diarist(r *round) error {
	r.result.RequeueAfter = 10 * time.Minute
	notes := map[string]any{"hours": int64(time.Since(r.db.GetCreationTimestamp().Time).Hours())}
	if r.first {
		notes["boots"] = r.number("status", "boots") + 1
	}
	if err := r.report(notes); err != nil {
		return err
	}
	return good(r)
}

// reviser is right: it keeps a numbered revision of each size that it has been asked for.
func reviser(r *round) error {
	revision := r.number("status", "revision")
	if size := r.number("spec", "size"); revision == 0 || r.number("status", "size") != size {
		revision++
		if err := r.report(map[string]any{"revision": revision, "size": size}); err != nil {
			return err
		}
	}
	config := &corev1.ConfigMap{ObjectMeta: r.child(fmt.Sprint("-", revision))}
	return r.keep(config, func() { config.Data = r.settings() })
}

// swallows is wrong: it drops every error.
func swallows(r *round) error {
	_ = good(r)
	return nil
}

// setsOnce is wrong: it never updates its child.
func setsOnce(r *round) error {
	config := &corev1.ConfigMap{ObjectMeta: r.child("-conf")}
	return r.keep(config, func() {
		if config.Data == nil {
			config.Data = r.settings()
		}
	})
}

// resets is wrong: a restart that finds the work done spoils it.
func resets(r *round) error {
	config := &corev1.ConfigMap{ObjectMeta: r.child("-conf")}
	return r.keep(config, func() {
		if config.Data == nil {
			config.Data = r.settings()
		} else if r.first {
			config.Data["size"] = "default"
		}
	})
}

// generates is wrong as setsOnce is, with a child whose name is made up.
func generates(r *round) error {
	if r.number("status", "observedGeneration") == 0 && r.first {
		config := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: r.db.GetNamespace(), GenerateName: "conf-"}, Data: r.settings()}
		if err := ctrl.SetControllerReference(r.db, config, r.Scheme()); err != nil {
			return err
		}
		if err := r.Create(r.ctx, config); err != nil {
			return err
		}
	}
	return ready(r)
}

// leaks is wrong: its child has no owner, and nothing in it tells what it is for.
func leaks(r *round) error {
	child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: r.db.GetNamespace(), Name: fmt.Sprintf("c%x", r.db.GetName())}}
	if err := client.IgnoreAlreadyExists(r.Create(r.ctx, child)); err != nil {
		return err
	}
	return ready(r)
}

// wipes is wrong: a restart makes it delete its Secret. It then makes the same again.
func wipes(r *round) error {
	secret := &corev1.Secret{ObjectMeta: r.child("-login")}
	if r.first && r.number("status", "observedGeneration") > 0 {
		return r.Delete(r.ctx, secret)
	}
	return r.keep(secret, func() {})
}

// deploys keeps a Deployment, and is Ready while that has a ready pod. One that boasts never takes that back.
func deploys(boasts bool) func(*round) error {
	return func(r *round) error {
		labels := map[string]string{"app": "d"}
		d := &appsv1.Deployment{ObjectMeta: r.child(""), Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "db:1"}}},
			},
		}}
		if err := r.keep(d, func() {}); err != nil {
			return err
		}
		r.result.RequeueAfter = 30 * time.Second
		status := map[bool]string{true: "True", false: "False"}[d.Status.ReadyReplicas > 0]
		if boasts && status == "False" {
			return nil
		}
		return r.report(map[string]any{"conditions": []any{map[string]any{"type": "Ready", "status": status}}})
	}
}

// quits gives up at the first error, and says so.
func quits(r *round) error {
	if phase, _, _ := unstructured.NestedString(r.db.Object, "status", "phase"); phase != "Failed" && good(r) != nil {
		return r.report(map[string]any{"phase": "Failed"})
	}
	return nil
}

// needs waits for the ConfigMap "a". One that forgets does not look again.
func needs(forgets bool) func(*round) error {
	return func(r *round) error {
		err := r.Get(r.ctx, client.ObjectKey{Namespace: r.db.GetNamespace(), Name: "a"}, &corev1.ConfigMap{})
		switch {
		case err == nil:
			return ready(r)
		case forgets:
			return nil
		}
		return err
	}
}

// discovers is wrong: it does not start unless every API group answers.
func discovers(mgr ctrl.Manager) error {
	if _, _, err := discovery.NewDiscoveryClientForConfigOrDie(mgr.GetConfig()).ServerGroupsAndResources(); err != nil {
		return err
	}
	return onDb(good)(mgr)
}

// lags is right but for its observedGeneration, which it writes only with some other change.
func lags(r *round) error {
	if r.number("status", "observedGeneration") == 0 {
		return ready(r)
	}
	return nil
}

// inOrder is wrong: one Db whose child cannot be made holds up all that sort after it.
func inOrder(r *round) error {
	all := &unstructured.UnstructuredList{Object: newDb().Object}
	if err := r.List(r.ctx, all); err != nil {
		return err
	}
	slices.SortFunc(all.Items, func(a, b unstructured.Unstructured) int { return cmp.Compare(a.GetNamespace(), b.GetNamespace()) })
	for i := range all.Items {
		if r.db = &all.Items[i]; r.db.GetDeletionTimestamp() == nil {
			if err := good(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// hosts keeps a workload that runs the image which the Db names, and is Ready while that has a ready pod.
func hosts(kind string) func(*round) error {
	return func(r *round) error {
		image, _, _ := unstructured.NestedString(r.db.Object, "spec", "image")
		labels := map[string]any{"app": "d"}
		workload := &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "apps/v1", "kind": kind, "metadata": map[string]any{"namespace": r.db.GetNamespace(), "name": r.db.GetName()},
			"spec": map[string]any{"replicas": r.number("spec", "size"), "selector": map[string]any{"matchLabels": labels}, "template": map[string]any{
				"metadata": map[string]any{"labels": labels},
				"spec":     map[string]any{"containers": []any{map[string]any{"name": "c", "image": cmp.Or(image, "db:1")}}},
			}},
		}}
		if err := ctrl.SetControllerReference(r.db, workload, r.Scheme()); err != nil {
			return err
		}
		if err := r.Apply(r.ctx, client.ApplyConfigurationFromUnstructured(workload), client.FieldOwner("hosts"), client.ForceOwnership); err != nil {
			return err
		}
		r.result.RequeueAfter = 30 * time.Second
		count, _, _ := unstructured.NestedInt64(workload.Object, "status", "readyReplicas")
		return r.report(map[string]any{"phase": map[bool]string{true: "Ready", false: "Waiting"}[count > 0]})
	}
}

// migrates runs a Job for each generation, which is right. One that repeats runs it again at each start, which is wrong.
func migrates(repeats bool) func(*round) error {
	return func(r *round) error {
		job := &batchv1.Job{ObjectMeta: r.child(fmt.Sprint("-", r.db.GetGeneration()))}
		if repeats && r.first && r.number("status", "observedGeneration") > 0 && time.Since(r.db.GetCreationTimestamp().Time) < time.Minute {
			job.Name += "-again"
		}
		return r.keep(job, func() {
			if job.UID == "" {
				job.Spec.Template.Spec = corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "c", Image: "migrate:1"}}}
			}
		})
	}
}

// asks is right: it goes on with a change only when it is told to.
func asks(r *round) error {
	if r.db.GetGeneration() > 1 {
		return r.report(map[string]any{"phase": "Paused", "observedGeneration": r.db.GetGeneration()})
	}
	return ready(r)
}

// strays lags, and is wrong besides: it never updates its child.
func strays(r *round) error {
	if r.number("status", "observedGeneration") == 0 {
		return setsOnce(r)
	}
	return nil
}

// litters is wrong: each member has a ConfigMap, which stays when the member goes.
func litters(r *round) error {
	for i := range r.number("spec", "size") {
		if err := r.keep(&corev1.ConfigMap{ObjectMeta: r.child(fmt.Sprint("-", i))}, func() {}); err != nil {
			return err
		}
	}
	return ready(r)
}

// rests is wrong as setsOnce is, and always says that it is paused.
func rests(r *round) error {
	if err := setsOnce(r); err != nil {
		return err
	}
	return r.report(map[string]any{"conditions": []any{map[string]any{"type": "Paused", "status": "True"}}})
}

// peeks is wrong: with no deadline, it reads two kinds that it did not watch at its start.
func peeks(r *round) error {
	if err := r.List(r.ctx, &corev1.ServiceList{}); err != nil {
		return err
	}
	if err := r.List(r.ctx, &corev1.PodList{}); err != nil {
		return err
	}
	return ready(r)
}
