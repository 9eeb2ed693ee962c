package controllers

import (
	"context"
	"net/http"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// duplicateRemote creates an alert in a service that picks its ID, and keeps the ID in its status. The buggy form
// creates another whenever the status has none. The correct one first looks for an alert with its tag.
func duplicateRemote(e *Env, mgr ctrl.Manager) error {
	sync := func(ctx context.Context, a *Alert) (_ time.Duration, err error) {
		if !deleting(a) {
			if err := e.addFinalizer(ctx, a); err != nil {
				return 0, err
			}
		}
		id := a.Status.ID
		if id == "" && !e.Buggy {
			if id, err = e.call(ctx, http.MethodGet, "/alerts", "", "Tag", string(a.UID)); err != nil {
				return 0, err
			}
		}
		switch {
		case deleting(a):
			if id != "" {
				if _, err := e.call(ctx, http.MethodDelete, "/alerts/"+id, ""); err != nil {
					return 0, err
				}
			}
			return 0, e.removeFinalizer(ctx, a)
		case id == "":
			id, err = e.call(ctx, http.MethodPost, "/alerts", a.Spec.Value, "Tag", string(a.UID))
		default:
			_, err = e.call(ctx, http.MethodPut, "/alerts/"+id, a.Spec.Value)
		}
		a.Status.ID = id
		setReady(a, err == nil, "RemoteError")
		return 0, err
	}
	return ctrl.NewControllerManagedBy(mgr).For(&Alert{}).WithEventFilter(predicate.GenerationChangedPredicate{}).Complete(each(e, sync))
}
