package routes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// TestMain makes the test binary the operator's command too.
func TestMain(m *testing.M) {
	if os.Getenv("OPERATOR_CERT_DIR") == "" {
		os.Exit(m.Run())
	}
	if err := runOperator(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runOperator() error {
	port, err := strconv.Atoi(os.Getenv("OPERATOR_WEBHOOK_PORT"))
	if err != nil {
		return err
	}
	o := options(os.Getenv("OPERATOR_ELECTS") != "")
	o.Metrics, o.LeaderElectionNamespace = metricsserver.Options{BindAddress: "0"}, "ops"
	o.WebhookServer = webhook.NewServer(webhook.Options{Host: "127.0.0.1", Port: port, CertDir: os.Getenv("OPERATOR_CERT_DIR")})
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), o)
	if err == nil {
		err = setup(mgr)
	}
	if err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}

func options(elects bool) manager.Options {
	return manager.Options{
		Scheme: scheme.Scheme, LeaderElection: elects, LeaderElectionID: "echo",
		LeaseDuration: new(3 * time.Second), RenewDeadline: new(2 * time.Second), RetryPeriod: new(200 * time.Millisecond),
	}
}

// setup makes an operator that copies a ConfigMap's "say" to its "said", and then to a Secret if it has "whisper".
func setup(mgr manager.Manager) error {
	c := mgr.GetClient()
	echo := reconcile.AsReconciler(c, objectFunc(func(ctx context.Context, m *corev1.ConfigMap) error {
		if m.Data["say"] == m.Data["said"] {
			return nil
		}
		if m.Data["whisper"] != "" {
			secret := &corev1.Secret{}
			secret.Namespace, secret.Name = m.Namespace, m.Name
			if err := client.IgnoreAlreadyExists(c.Create(ctx, secret)); err != nil {
				return err
			}
		}
		m.Data["said"] = m.Data["say"]
		return c.Update(ctx, m)
	}))
	return errors.Join(
		ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(echo),
		ctrl.NewWebhookManagedBy(mgr, &corev1.ConfigMap{}).WithDefaulter(manners{}).WithValidator(manners{}).Complete(),
	)
}

type objectFunc func(context.Context, *corev1.ConfigMap) error

func (f objectFunc) Reconcile(ctx context.Context, m *corev1.ConfigMap) (reconcile.Result, error) {
	return reconcile.Result{}, f(ctx, m)
}

// manners says hello by default, and refuses shouting.
type manners struct{}

func (manners) Default(_ context.Context, m *corev1.ConfigMap) error {
	if m.Data == nil {
		m.Data = map[string]string{"say": "hello"}
	}
	return nil
}

func (manners) ValidateCreate(_ context.Context, m *corev1.ConfigMap) (admission.Warnings, error) {
	if strings.HasSuffix(m.Data["say"], "!") {
		return nil, errors.New("do not shout")
	}
	return nil, nil
}

func (manners) ValidateUpdate(context.Context, *corev1.ConfigMap, *corev1.ConfigMap) (admission.Warnings, error) {
	return nil, nil
}

func (manners) ValidateDelete(context.Context, *corev1.ConfigMap) (admission.Warnings, error) {
	return nil, nil
}
