package admit

import (
	"context"
	"errors"
	"reflect"
	"strconv"
	"sync/atomic"

	"github.com/righting-harness/righting/clusters/simulated/internal/builtin"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook"
	webhookutil "k8s.io/apiserver/pkg/util/webhook"
)

const (
	mutatingConfigurations   = "mutatingwebhookconfigurations." + admissionv1.GroupName
	validatingConfigurations = "validatingwebhookconfigurations." + admissionv1.GroupName
)

// webhooks are the hooks of one table of configurations, as of a revision.
type webhooks struct {
	revision uint64
	hooks    []webhook.WebhookAccessor
}

func (c *Chain) hooks(table string, cache *atomic.Pointer[webhooks]) []webhook.WebhookAccessor {
	revision := c.DB.Changed(table)
	if known := cache.Load(); known != nil && known.revision == revision {
		return known.hooks
	}
	current := &webhooks{revision: revision}
	for _, r := range c.DB.List(table, "") {
		current.hooks = append(current.hooks, accessors(table, r)...)
	}
	cache.Store(current)
	return current.hooks
}

func accessors(table string, r *store.Record) (hooks []webhook.WebhookAccessor) {
	if table == mutatingConfigurations {
		for i, hook := range builtin.Decode[admissionv1.MutatingWebhookConfiguration](r).Webhooks {
			hooks = append(hooks, webhook.NewMutatingWebhookAccessor(r.Name+"/"+strconv.Itoa(i), r.Name, &hook))
		}
		return hooks
	}
	for i, hook := range builtin.Decode[admissionv1.ValidatingWebhookConfiguration](r).Webhooks {
		hooks = append(hooks, webhook.NewValidatingWebhookAccessor(r.Name+"/"+strconv.Itoa(i), r.Name, &hook))
	}
	return hooks
}

// validate calls the hooks one after another, where the real server calls them at once.
func (c *Chain) validate(ctx context.Context, a admission.Attributes, o admission.ObjectInterfaces) error {
	for _, hook := range c.hooks(validatingConfigurations, &c.validating) {
		if _, _, err := c.invoke(ctx, hook, a, o); err != nil {
			return err
		}
	}
	return nil
}

// mutate makes a second round for the hooks that ask for one, if the object changed after they saw it.
func (c *Chain) mutate(ctx context.Context, a admission.Attributes, o admission.ObjectInterfaces) error {
	hooks := c.hooks(mutatingConfigurations, &c.mutating)
	called, stale := make([]bool, len(hooks)), make([]bool, len(hooks))
	for round := range 2 {
		for i, hook := range hooks {
			if spec, _ := hook.GetMutatingWebhook(); round > 0 && (!stale[i] || *spec.ReinvocationPolicy != admissionv1.IfNeededReinvocationPolicy) {
				continue
			}
			matched, changed, err := c.invoke(ctx, hook, a, o)
			if err != nil {
				return err
			}
			for earlier := range hooks {
				stale[earlier] = stale[earlier] || (changed && called[earlier])
			}
			called[i], stale[i] = matched, false
		}
	}
	return nil
}

// invoke calls a hook if it applies, and patches the request's object with its answer.
func (c *Chain) invoke(ctx context.Context, hook webhook.WebhookAccessor, a admission.Attributes, o admission.ObjectInterfaces) (matched, changed bool, err error) {
	invocation, versioned, err := c.match(ctx, hook, a, o)
	if invocation == nil {
		return false, false, err
	}
	patch, err := c.call(ctx, invocation, versioned)
	if failure, failed := errors.AsType[*webhookutil.ErrCallingWebhook](err); failed {
		if *hook.GetFailurePolicy() == admissionv1.Ignore {
			return true, false, nil
		}
		return true, false, apierrors.NewInternalError(failure)
	}
	if err != nil || len(patch) == 0 {
		return true, false, err
	}
	if changed, err = applyPatch(patch, versioned, o); err != nil {
		err = apierrors.NewInternalError(err)
	}
	return true, changed, err
}

func applyPatch(patch jsonpatch.Patch, a *admission.VersionedAttributes, o admission.ObjectInterfaces) (changed bool, err error) {
	before := a.VersionedObject.Object()
	if before == nil {
		return false, errors.New("an admission webhook attempted to modify the object, which is not supported for this operation")
	}
	data, err := json.Marshal(before)
	if err != nil {
		return false, err
	}
	if data, err = patch.Apply(data); err != nil {
		return false, err
	}
	after, err := o.GetObjectCreater().New(a.VersionedKind)
	if err != nil {
		return false, err
	}
	if err := json.Unmarshal(data, after); err != nil {
		return false, err
	}
	changed = !equality.Semantic.DeepEqual(before, after)
	o.GetObjectDefaulter().Default(after)
	return changed, replace(a.Attributes.GetObject(), after, o)
}

// replace writes the patched object over the request's, which may be in another version.
func replace(original, patched runtime.Object, o admission.ObjectInterfaces) error {
	if reflect.TypeOf(original) != reflect.TypeOf(patched) {
		return o.GetObjectConvertor().Convert(patched, original, nil)
	}
	if _, isCustom := patched.(runtime.Unstructured); isCustom {
		var err error
		if patched, err = o.GetObjectConvertor().ConvertToVersion(patched, original.GetObjectKind().GroupVersionKind().GroupVersion()); err != nil {
			return err
		}
	}
	patched.GetObjectKind().SetGroupVersionKind(original.GetObjectKind().GroupVersionKind())
	reflect.ValueOf(original).Elem().Set(reflect.ValueOf(patched).Elem())
	return nil
}
