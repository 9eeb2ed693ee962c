package controllers

import (
	"context"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

type backupSpec struct{}

// After https://github.com/velero-io/velero/issues/3852.
func backups(mgr manager.Manager, _ *http.Client, bug bool) error {
	c := mgr.GetClient()
	sync := func(ctx context.Context, backup *object[backupSpec]) error {
		// A backup is made within one reconcile, so one that is found in progress has lost its worker. If it is
		// only the cache that is behind, this write meets a conflict.
		if backup.Status.Phase == "InProgress" && !bug {
			return backup.setPhase(ctx, c, "Failed", "the backup was interrupted")
		}
		if backup.Status.Phase != "" {
			return nil
		}
		if err := backup.setPhase(ctx, c, "InProgress", ""); err != nil {
			return err
		}
		if err := c.Create(ctx, &corev1.ConfigMap{ObjectMeta: backup.child(backup.Name + "-archive")}); err != nil {
			return backup.setPhase(ctx, c, "Failed", err.Error())
		}
		// The work is done, whoever has changed the object meanwhile.
		return c.Status().Patch(ctx, backup, client.RawPatch(client.Merge.Type(), []byte(`{"status":{"phase":"Completed"}}`)))
	}
	return builder.ControllerManagedBy(mgr).For(&object[backupSpec]{}).Complete(each(c, sync))
}
