package controllers

import (
	"context"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

type machineSpec struct{}

// After https://github.com/kubermatic/machine-controller/issues/447.
func machines(mgr manager.Manager, _ *http.Client, bug bool) error {
	leases, err := coordinationv1.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return err
	}
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: "default", Name: "machines"},
			Client:     leases,
			LockConfig: resourcelock.ResourceLockConfig{Identity: "operator"},
		},
		LeaseDuration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) {
				if err := runMachineWorkers(term, mgr); err != nil {
					mgr.GetLogger().Error(err, "The workers failed")
				}
			},
			OnStoppedLeading: func() { mgr.GetLogger().Info("No longer the leader") },
		},
	})
	if err != nil {
		return err
	}
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		// Run returns when the lease is lost. The process must then stand again, or exit.
		for elector.Run(ctx); ctx.Err() == nil && !bug; {
			elector.Run(ctx)
		}
		return nil
	}))
}

// runMachineWorkers reconciles Machines until term ends.
func runMachineWorkers(term context.Context, mgr manager.Manager) error {
	c := mgr.GetClient()
	workers, err := controller.NewUnmanaged("machine", controller.Options{
		SkipNameValidation: new(true),
		Logger:             mgr.GetLogger(),
		Reconciler: each(c, func(ctx context.Context, machine *object[machineSpec]) error {
			return machine.setPhase(ctx, c, "Running", "")
		}),
	})
	if err != nil {
		return err
	}
	if err := workers.Watch(source.Kind[client.Object](mgr.GetCache(), &object[machineSpec]{}, &handler.EnqueueRequestForObject{})); err != nil {
		return err
	}
	return workers.Start(term)
}
