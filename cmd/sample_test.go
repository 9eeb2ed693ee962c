package cmd_test

import (
	"context"
	"os"
	"sync"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/cmd"
	"github.com/righting-harness/righting/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m, func() { cmd.Main(cmd.Options{Suite: sample()}) }) }

func TestScripts(t *testing.T) { clitest.Scripts(t) }

// sample is a user's registration: one controller, with bugs that can be switched on.
func sample() *righting.Suite {
	s := righting.New()
	s.Defect("copier/gives-up", "An error is dropped, so nothing tries again")
	s.Defect("copier/copies-once", "A copy is never updated")
	s.Defect("copier/panics", "An error makes a goroutine panic")
	s.Defect("copier/dies", "An error kills the whole process")
	s.Defect("copier/flaky", "The first server error in a process is dropped")
	s.Step("the copier is running", "the copier is running", func(w *righting.World, _ righting.Args) error {
		onError := func(err error) error { return err }
		switch {
		case w.Defect("copier/gives-up"):
			onError = func(error) error { return nil }
		case w.Defect("copier/panics"):
			onError = func(error) error {
				go func() { panic("hunter2") }()
				select {}
			}
		case w.Defect("copier/dies"):
			onError = func(error) error { return syscall.Kill(os.Getpid(), syscall.SIGKILL) }
		case w.Defect("copier/flaky"):
			onError = func(err error) error {
				if apierrors.IsInternalError(err) { // a run without faults may meet a conflict
					firstError.Do(func() { err = nil })
				}
				return err
			}
		}
		once := w.Defect("copier/copies-once")
		return w.Start("copier", righting.Controller{Setup: func(mgr ctrl.Manager) error {
			c := &copier{Client: mgr.GetClient(), once: once, onError: onError}
			return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Owns(&corev1.ConfigMap{}).Complete(reconcile.AsReconciler(c.Client, c))
		}})
	})
	return s
}

var firstError sync.Once

// copier keeps a copy of each ConfigMap named "source".
type copier struct {
	client.Client
	once    bool
	onError func(error) error
}

func (c *copier) Reconcile(ctx context.Context, source *corev1.ConfigMap) (reconcile.Result, error) {
	if source.Name != "source" {
		return reconcile.Result{}, nil
	}
	duplicate := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: source.Namespace, Name: "copy"}}
	_, err := controllerutil.CreateOrUpdate(ctx, c, duplicate, func() error {
		if !c.once || duplicate.Data == nil {
			duplicate.Data = source.Data
		}
		return controllerutil.SetControllerReference(source, duplicate, c.Scheme())
	})
	if err != nil {
		err = c.onError(err)
	}
	return reconcile.Result{}, err
}
