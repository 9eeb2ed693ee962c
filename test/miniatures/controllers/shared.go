// Package controllers holds the miniatures themselves. They import nothing of the harness, so they can be linked into
// a test or built as a program.
package controllers

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// ByName has the miniatures by the names of their files in testdata.
var ByName = map[string]func(*Env, ctrl.Manager) error{
	"unrecorded-member": unrecordedMember,
	"blocked-informer":  blockedInformer,
	"failed-pod":        failedPod,
	"cleanup-job":       cleanupJob,
	"second-secret":     secondSecret,
	"lost-restart":      lostRestart,
	"duplicate-remote":  duplicateRemote,
	"trusted-hash":      trustedHash,
}

// Env is what a miniature is given.
type Env struct {
	Buggy bool
	// HTTP reaches Backend, the URL of a system outside Kubernetes.
	HTTP    *http.Client
	Backend string

	client.Client
	live client.Reader
}

// NewEnv returns the Env of a miniature that runs in mgr.
func NewEnv(mgr ctrl.Manager, outside *http.Client, buggy bool) *Env {
	return &Env{Buggy: buggy, HTTP: outside, Backend: "http://backend", Client: mgr.GetClient(), live: mgr.GetAPIReader()}
}

const (
	prefix     = "miniatures.righting.test/"
	finalizer  = prefix + "cleanup"
	ownerLabel = prefix + "owner"
)

// each calls sync with the object, and then saves its status if that has changed. It skips an object that is being
// deleted, unless that has the finalizer.
func each[Spec any](e *Env, sync func(context.Context, *Object[Spec]) (time.Duration, error)) reconcile.Func {
	return func(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
		o := &Object[Spec]{}
		if err := e.Get(ctx, req.NamespacedName, o); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		if deleting(o) && !controllerutil.ContainsFinalizer(o, finalizer) {
			return ctrl.Result{}, nil
		}
		before := o.DeepCopy().Status
		again, err := sync(ctx, o)
		if !equality.Semantic.DeepEqual(before, o.Status) {
			if err := e.Status().Update(ctx, o); client.IgnoreNotFound(err) != nil {
				return ctrl.Result{}, err
			}
		}
		if err != nil {
			return ctrl.Result{}, err
		}
		return ctrl.Result{RequeueAfter: again}, nil
	}
}

// setReady sets the condition Ready. The reason is for when it is False.
func setReady[Spec any](o *Object[Spec], ready bool, reason string) {
	c := metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, Reason: reason, ObservedGeneration: o.Generation}
	if ready {
		c.Status, c.Reason = metav1.ConditionTrue, "Reconciled"
	}
	meta.SetStatusCondition(&o.Status.Conditions, c)
	o.Status.ObservedGeneration = o.Generation
}

func deleting(o client.Object) bool { return o.GetDeletionTimestamp() != nil }

func (e *Env) addFinalizer(ctx context.Context, o client.Object) error {
	if !controllerutil.AddFinalizer(o, finalizer) {
		return nil
	}
	return e.Update(ctx, o)
}

func (e *Env) removeFinalizer(ctx context.Context, o client.Object) error {
	controllerutil.RemoveFinalizer(o, finalizer)
	return client.IgnoreNotFound(e.Update(ctx, o))
}

func labelsOf(owner client.Object) map[string]string {
	return map[string]string{ownerLabel: owner.GetName()}
}

// childMeta names a child after its owner.
func childMeta(owner client.Object, suffix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: owner.GetNamespace(), Name: owner.GetName() + suffix, Labels: labelsOf(owner)}
}

func (e *Env) createChild(ctx context.Context, owner, child client.Object) error {
	if err := ctrl.SetControllerReference(owner, child, e.Scheme()); err != nil {
		return err
	}
	return e.Create(ctx, child)
}

// ensure reads the child into its argument, or creates it if it is missing.
func (e *Env) ensure(ctx context.Context, owner, child client.Object) error {
	err := e.Get(ctx, client.ObjectKeyFromObject(child), child)
	if apierrors.IsNotFound(err) {
		return e.createChild(ctx, owner, child)
	}
	return err
}

// remove deletes the very object that was read, and no successor of the same name.
func (e *Env) remove(ctx context.Context, o client.Object, options ...client.DeleteOption) error {
	options = append(options, client.Preconditions{UID: new(o.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	return client.IgnoreNotFound(e.Delete(ctx, o, options...))
}

func podsOf(ctx context.Context, from client.Reader, owner client.Object) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := from.List(ctx, &pods, client.InNamespace(owner.GetNamespace()), client.MatchingLabels(labelsOf(owner)))
	return pods.Items, err
}

func podSpec(image string) corev1.PodSpec {
	return corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: image}}}
}

func newPod(owner client.Object, suffix, image string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: childMeta(owner, suffix), Spec: podSpec(image)}
}

func podReady(pod *corev1.Pod) bool {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady {
			return c.Status == corev1.ConditionTrue && pod.Status.Phase == corev1.PodRunning && !deleting(pod)
		}
	}
	return false
}

func template(owner client.Object, image string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labelsOf(owner)}, Spec: podSpec(image)}
}

func selector(owner client.Object) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: labelsOf(owner)}
}

// deploy keeps a Deployment that mounts the Secrets, and reports whether it has rolled out.
func (e *Env) deploy(ctx context.Context, owner client.Object, w Workload, secrets ...string) (bool, error) {
	d := &appsv1.Deployment{ObjectMeta: childMeta(owner, "")}
	_, err := ctrl.CreateOrUpdate(ctx, e, d, func() error {
		if d.Spec.Selector == nil {
			d.Spec.Selector, d.Spec.Template = selector(owner), template(owner, w.Image)
		}
		pod := &d.Spec.Template.Spec
		d.Spec.Replicas, pod.Containers[0].Image, pod.Volumes, pod.Containers[0].VolumeMounts = &w.Replicas, w.Image, nil, nil
		for _, name := range secrets {
			source := corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name, DefaultMode: new(int32(0o644))}}
			pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
			pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: name, MountPath: "/etc/" + name})
		}
		return ctrl.SetControllerReference(owner, d, e.Scheme())
	})
	return err == nil && rolledOut(d), err
}

func rolledOut(d *appsv1.Deployment) bool {
	s, want := d.Status, *d.Spec.Replicas
	return s.ObservedGeneration == d.Generation && s.Replicas == want && s.UpdatedReplicas == want && s.AvailableReplicas == want
}

// call makes a request of the backend, with headers given as pairs, and returns the body of a 200.
func (e *Env) call(ctx context.Context, method, path, body string, headers ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(e.Backend, "/")+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := e.HTTP.Do(req)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s %s: %s", method, path, resp.Status)
	}
	answer, err := io.ReadAll(resp.Body)
	return string(answer), err
}
