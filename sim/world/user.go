package world

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/judge"
	"github.com/righting-harness/righting/sim/predicate"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/ref/fieldpath"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/shipped"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/wire"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

// UserName is the scenario's name in the trace, and its field manager.
const UserName = "test"

// A real API server takes a moment to serve a new CRD, and tells nobody when its discovery does.
const (
	crdLimit = time.Minute
	crdPoll  = 20 * time.Millisecond
)

// User makes the scenario's own requests. They are traced, and no fault touches them.
type User struct {
	parts
	// Installing is set while what an operator ships is being applied. Any goroutine may read it.
	Installing atomic.Bool
	// Deleted are the objects that the user has deleted.
	Deleted []Deletion

	actor     *wire.Actor
	deadlines *judge.Deadlines
}

// Deletion is an object that the user deleted.
type Deletion struct {
	ref.Object
	UID     types.UID
	Created time.Time
	// Orphans says that its dependents were to stay.
	Orphans bool
}

// Refusal is an API server's answer to a request of the user's that it did not accept.
type Refusal struct {
	Code int32
	// Answer is the server's own message.
	Answer string
	*result.Failure
}

func (r Refusal) Unwrap() error { return r.Failure }

func isNotFound(err error) bool {
	r, _ := errors.AsType[Refusal](err)
	return r.Code == http.StatusNotFound
}

// Config reaches a cluster as the user.
func (u *User) Config(cluster string) (*rest.Config, error) {
	c, err := u.view.Cluster(cluster)
	if err != nil {
		return nil, err
	}
	return process.Config(UserName, userTransport{u, c.Name}), nil
}

func resourceOf(transport http.RoundTripper, kind backend.Kind, namespace string) dynamic.ResourceInterface {
	config := process.Config(UserName, nil)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	client, _ := dynamic.NewForConfigAndClient(config, &http.Client{Transport: transport}) // nothing in the config varies
	if !kind.Namespaced {
		return client.Resource(kind.Resource())
	}
	return client.Resource(kind.Resource()).Namespace(cmp.Or(namespace, ref.DefaultNamespace))
}

// request makes one call about an object, and says whose mistake its error is.
func (u *User) request(o ref.Object, call func(dynamic.ResourceInterface) error) error {
	c, err := u.view.Cluster(o.Cluster)
	if err != nil {
		return err
	}
	kind, err := c.Resolve(o.Kind)
	if err != nil {
		return err
	}
	return explain(c.Name, call(resourceOf(userTransport{u, c.Name}, kind, o.Namespace)))
}

func explain(cluster string, err error) error {
	if inner, unsent := errors.AsType[*url.Error](err); unsent {
		return fmt.Errorf("cluster %q: %w", cluster, inner.Err)
	}
	answer, refused := errors.AsType[*apierrors.StatusError](err)
	if !refused {
		return err
	}
	status := answer.Status()
	// An apply with a field that the schema lacks is answered with 500.
	if status.Code >= http.StatusInternalServerError && !strings.Contains(status.Message, "typed patch object") {
		return Refusal{status.Code, status.Message, result.Errorf(result.CheckHarness, "cluster %q answered: %s", cluster, status.Message)}
	}
	return Refusal{status.Code, status.Message, result.Errorf(result.CheckBadInput, "the API server refused it: %s; correct the step or the manifest", status.Message)}
}

// Apply applies namespaces and CRDs, waits until the new kinds are served, and then gives each other manifest to apply.
func (u *User) Apply(cluster string, manifests []ref.Manifest, apply func(cluster string, m ref.Manifest) error) error {
	var others []ref.Manifest
	for _, m := range manifests {
		if gvk := m.GroupVersionKind(); gvk != view.CRD && (gvk.Group != "" || gvk.Kind != "Namespace") {
			others = append(others, m)
		} else if err := u.ApplyOne(cluster, m); err != nil {
			return err
		}
	}
	if err := u.awaitKinds(cluster, view.DefinedKinds(manifests)); err != nil {
		return err
	}
	var late []ref.Manifest
	for _, m := range others {
		if u.awaits(cluster, m) {
			late = append(late, m)
		} else if err := apply(cluster, m); err != nil {
			return err
		}
	}
	for _, m := range late {
		if err := u.awaitOperatorsKind(cluster, m); err != nil {
			return err
		}
		if err := apply(cluster, m); err != nil {
			return err
		}
	}
	return nil
}

// awaits reports whether a manifest's kind is one that an operator may yet define.
func (u *User) awaits(cluster string, m ref.Manifest) bool {
	c, err := u.view.Cluster(cluster)
	if err != nil || !c.KindsMayCome {
		return false
	}
	kinds, _ := c.Served()
	_, served := kinds.Find(m.GroupVersionKind())
	return !served
}

// awaitOperatorsKind leaves it to the apply to say that a kind is unknown, unless a fault may be why it has not come.
func (u *User) awaitOperatorsKind(cluster string, m ref.Manifest) error {
	for start := time.Now(); u.awaits(cluster, m) && (u.wire.FaultState().Temporary || time.Now().Before(u.deadlines.Of(start, crdLimit))); {
		if _, err := u.run.Wait(crdLimit, func() bool { return !u.awaits(cluster, m) }); err != nil {
			return err
		}
	}
	if u.awaits(cluster, m) && u.faultBegun() {
		return result.Errorf(result.CheckConverges, "no controller has defined the kind %s, so %q cannot be applied", m.GetKind(), m.GetName())
	}
	return nil
}

func (u *User) awaitKinds(cluster string, wanted backend.Kinds) error {
	c, err := u.view.Cluster(cluster)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(crdLimit); len(wanted) > 0; {
		served, err := c.Served()
		wanted = slices.DeleteFunc(wanted, func(k backend.Kind) bool {
			_, found := served.Find(k.GroupVersionKind)
			return found
		})
		if len(wanted) == 0 {
			break
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("cluster %q does not serve %s %v after its CRD was applied (last error: %v)", c.Name, wanted[0].Kind, crdLimit, err)
		}
		if err := u.run.Sleep(crdPoll); err != nil {
			return err
		}
	}
	return nil
}

// ApplyOne is a server-side apply with strict field validation, or a create if the server is to make up the name.
func (u *User) ApplyOne(cluster string, m ref.Manifest) error {
	c, err := u.view.Cluster(cluster)
	if err != nil {
		return err
	}
	kinds, err := c.Served()
	if err != nil {
		return err
	}
	kind, served := kinds.Find(m.GroupVersionKind())
	if !served {
		if _, builtin := view.BuiltinKinds().Find(m.GroupVersionKind()); builtin && u.traits().VirtualTime {
			return u.notModelled(m.GroupVersionKind().String())
		}
		return view.Unserved(m, kinds)
	}
	api := resourceOf(unread{userTransport{u, c.Name}}, kind, m.GetNamespace())
	if m.GetName() == "" {
		_, err = api.Create(u.run.Ctx, m.Unstructured, metav1.CreateOptions{FieldManager: UserName, FieldValidation: metav1.FieldValidationStrict})
	} else {
		ctx := u.run.Ctx
		if shipped.IsCRD(m) {
			ctx = wire.Abridged(ctx)
		}
		_, err = api.Patch(ctx, m.GetName(), types.ApplyPatchType, encode(m, u.Installing.Load()), strictly(new(true)))
	}
	if err = explain(c.Name, err); err != nil && m.File != "" && result.FailureOf(err).Check == result.CheckBadInput {
		return fmt.Errorf("%s:%d: %w", m.File, m.Line, err)
	}
	return err
}

func strictly(force *bool) metav1.PatchOptions {
	return metav1.PatchOptions{FieldManager: UserName, FieldValidation: metav1.FieldValidationStrict, Force: force}
}

// Get reads an object live.
func (u *User) Get(o ref.Object) (object *unstructured.Unstructured, err error) {
	err = u.request(o, func(api dynamic.ResourceInterface) (err error) {
		object, err = api.Get(u.run.Ctx, o.Name, metav1.GetOptions{})
		return err
	})
	return object, err
}

// Set changes one field by a merge patch, which no other writer's change can conflict with. A nil value removes it.
func (u *User) Set(o ref.Object, path fieldpath.Path, value any) error {
	live, err := u.Get(o)
	if err != nil {
		return err
	}
	changed, err := path.Set(live.DeepCopy().Object, value)
	if err != nil {
		return result.BadInput("%s cannot be changed so: %v", o, err)
	}
	patch, err := jsonpatch.CreateMergePatch([]byte(predicate.Encode(live.Object)), []byte(predicate.Encode(changed)))
	if err != nil {
		return err
	}
	send := func(subresources ...string) error {
		return u.request(o, func(api dynamic.ResourceInterface) error {
			_, err := api.Patch(u.run.Ctx, o.Name, types.MergePatchType, patch, strictly(nil), subresources...)
			return err
		})
	}
	if bytes.HasPrefix(patch, []byte(`{"status":`)) {
		if err := send("status"); !isNotFound(err) { // else the kind has no such subresource
			return err
		}
	}
	return send()
}

// Scale writes to the scale subresource.
func (u *User) Scale(o ref.Object, replicas int) error {
	return u.request(o, func(api dynamic.ResourceInterface) error {
		_, err := api.Patch(u.run.Ctx, o.Name, types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas), strictly(nil), "scale")
		return err
	})
}

// Delete deletes an object. After a fault, that may rightly be gone already.
func (u *User) Delete(o ref.Object, propagation metav1.DeletionPropagation) error {
	live, err := u.Get(o)
	if err == nil {
		u.Deleted = append(u.Deleted, Deletion{o, live.GetUID(), live.GetCreationTimestamp().Time, propagation == metav1.DeletePropagationOrphan})
		err = u.request(o, func(api dynamic.ResourceInterface) error {
			return api.Delete(u.run.Ctx, o.Name, metav1.DeleteOptions{PropagationPolicy: &propagation})
		})
	}
	if isNotFound(err) && (u.run.Retrying || u.deadlines.Lenient()) {
		return nil
	}
	return err
}

// DeleteAtOnce deletes exactly this object, with no grace period, and reports whether it did. Any goroutine may call it.
func (u *User) DeleteAtOnce(c *view.Cluster, object *unstructured.Unstructured) bool {
	kinds, _ := c.Served() // with no answer, the delete finds nothing
	kind, _ := kinds.Find(object.GroupVersionKind())
	return resourceOf(u.wire.Transport(u.actor, c.Name), kind, object.GetNamespace()).Delete(u.run.Ctx, object.GetName(), metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), PropagationPolicy: new(metav1.DeletePropagationBackground), Preconditions: metav1.NewUIDPreconditions(string(object.GetUID())),
	}) == nil
}
