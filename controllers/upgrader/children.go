package upgrader

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting/controllers/upgrader/api"
)

// children is how an Operation handles its groups, and a group its tasks.
//
// A child is created paused, recorded in its parent's status, and only then released. So a child that is not on
// record has never run, and can be made again; and one that is on record and gone may have run, and must not be.
// A crash between any two of those writes costs nothing.
type children struct {
	client client.Client
	live   client.Reader
}

func childrenOf(mgr manager.Manager) children {
	return children{client: mgr.GetClient(), live: mgr.GetAPIReader()}
}

// start creates, records and releases a child. It saves the parent's status, with whatever else has changed there.
func (c children) start(ctx context.Context, parent, child client.Object, record func()) error {
	// A parent that is out of date waits for its event. The child of one that is gone would be collected, which would
	// wake the parent to make it again, without end.
	latest := parent.DeepCopyObject().(client.Object)
	err := c.live.Get(ctx, client.ObjectKeyFromObject(parent), latest)
	if err != nil || latest.GetResourceVersion() != parent.GetResourceVersion() {
		return client.IgnoreNotFound(err)
	}
	if err := c.createOnce(ctx, parent, child); err != nil {
		return fmt.Errorf("creating %s: %w", child.GetName(), err)
	}
	record()
	if err := c.saveStatus(ctx, parent); err != nil {
		return err
	}
	return c.release(ctx, child)
}

// createOnce takes up the child that an earlier pass created and failed to record, if there is one.
func (c children) createOnce(ctx context.Context, parent, child client.Object) error {
	err := c.client.Get(ctx, client.ObjectKeyFromObject(child), child)
	if err == nil && !metav1.IsControlledBy(child, parent) {
		return errors.New("the name is still in use by a child of a deleted parent")
	}
	if !apierrors.IsNotFound(err) {
		return err
	}
	if err := controllerutil.SetControllerReference(parent, child, c.client.Scheme()); err != nil {
		return err
	}
	return c.client.Create(ctx, child)
}

// release unpauses a child, unless it has changed since it was read.
func (c children) release(ctx context.Context, child client.Object) error {
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q},"spec":{"paused":null}}`, child.GetResourceVersion())
	if err := c.client.Patch(ctx, child, client.RawPatch(types.MergePatchType, patch)); err != nil {
		return fmt.Errorf("releasing %s: %w", child.GetName(), err)
	}
	return nil
}

// errNotCached asks for another look. No event will tell of a child that is deleted before the cache has seen it.
var errNotCached = errors.New("the cache has not seen the child yet")

// find reads a recorded child from the cache. Only the API server can say that it is gone.
func (c children) find(ctx context.Context, name string, uid types.UID, child client.Object) (found bool, err error) {
	readFrom := func(reader client.Reader) (bool, error) {
		if err := reader.Get(ctx, client.ObjectKey{Name: name}, child); err != nil {
			return false, client.IgnoreNotFound(err)
		}
		return child.GetUID() == uid, nil
	}
	if found, err := readFrom(c.client); found || err != nil {
		return found, err
	}
	if found, err = readFrom(c.live); found {
		return false, errNotCached
	}
	return false, err
}

// saveStatus fails if the object was read from a cache that is behind, so nothing is released on a stale record.
func (c children) saveStatus(ctx context.Context, object client.Object) error {
	if err := c.client.Status().Update(ctx, object); err != nil {
		return fmt.Errorf("saving the status of %s: %w", object.GetName(), err)
	}
	return nil
}

func outcomeUnknown(kind, name string) api.Outcome {
	return api.Outcome{Phase: api.Failed, Reason: api.OutcomeUnknown, Message: fmt.Sprintf(
		"%s %s was deleted before its result was recorded; a retry may repeat commands that it had completed", kind, name)}
}
