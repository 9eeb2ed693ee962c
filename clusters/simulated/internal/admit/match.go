package admit

import (
	"context"
	"slices"
	"sync"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/webhook"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/generic"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/object"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/apiserver/pkg/cel/environment"
)

var conditionCompiler = sync.OnceValue(func() cel.ConditionCompiler {
	return cel.NewConditionCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
})

// match returns a nil invocation if the hook does not apply. Otherwise it also returns the request in the version
// that the hook wants.
func (c *Chain) match(ctx context.Context, hook webhook.WebhookAccessor, a admission.Attributes, o admission.ObjectInterfaces) (*generic.WebhookInvocation, *admission.VersionedAttributes, error) {
	invocation, err := c.applies(hook, a)
	if invocation == nil {
		return nil, nil, err
	}
	if what := c.Served().Find(invocation.Resource).Unmodelled; what != "" {
		return nil, nil, resource.Unmodelled(ctx, what)
	}
	versioned, err := inVersion(a, invocation.Kind, o)
	if err != nil {
		return nil, nil, apierrors.NewInternalError(err)
	}
	if len(hook.GetMatchConditions()) > 0 {
		result := hook.GetCompiledMatcher(conditionCompiler()).Match(ctx, versioned, nil, resource.Authorizer{})
		if result.Error != nil {
			return nil, nil, apierrors.NewForbidden(a.GetResource().GroupResource(), a.GetName(), result.Error)
		}
		if !result.Matches {
			return nil, nil, nil
		}
	}
	return invocation, versioned, nil
}

// applies judges by the hook's rules and selectors.
func (c *Chain) applies(hook webhook.WebhookAccessor, a admission.Attributes) (*generic.WebhookInvocation, error) {
	if a.GetResource().Group == admissionv1.GroupName {
		return nil, nil // or a broken webhook could never be removed
	}
	invocation := c.matchRules(hook, a)
	if invocation == nil {
		return nil, nil
	}
	if selected, err := c.matchNamespace(hook, a); !selected {
		return nil, err
	}
	if selected, err := (&object.Matcher{}).MatchObjectSelector(hook, a); err != nil {
		return nil, err
	} else if !selected {
		return nil, nil
	}
	return invocation, nil
}

func inVersion(a admission.Attributes, kind schema.GroupVersionKind, o admission.ObjectInterfaces) (*admission.VersionedAttributes, error) {
	target := runtime.NewMultiGroupVersioner(kind.GroupVersion(), a.GetKind().GroupKind()) // Events are in two groups
	var objects [2]runtime.Object
	for i, obj := range []runtime.Object{a.GetObject(), a.GetOldObject()} {
		if obj == nil {
			continue
		}
		var err error
		if objects[i], err = o.GetObjectConvertor().ConvertToVersion(obj, target); err != nil {
			return nil, err
		}
	}
	return &admission.VersionedAttributes{Attributes: a, VersionedKind: kind,
		VersionedObject: admission.NewLazyObject(objects[0]), VersionedOldObject: admission.NewLazyObject(objects[1])}, nil
}

// asResource is a request as if it had been made to another version.
type asResource struct {
	admission.Attributes
	resource schema.GroupVersionResource
}

func (a asResource) GetResource() schema.GroupVersionResource { return a.resource }

func (c *Chain) matchRules(hook webhook.WebhookAccessor, a admission.Attributes) *generic.WebhookInvocation {
	matches := func(a admission.Attributes) bool {
		return slices.ContainsFunc(hook.GetRules(), func(rule admissionv1.RuleWithOperations) bool {
			return (&rules.Matcher{Rule: rule, Attr: a}).Matches()
		})
	}
	if matches(a) {
		return &generic.WebhookInvocation{Webhook: hook, Resource: a.GetResource(), Subresource: a.GetSubresource(), Kind: a.GetKind()}
	}
	if *hook.GetMatchPolicy() != admissionv1.Equivalent {
		return nil
	}
	for _, other := range c.Served().Versions(a.GetResource()) {
		if endpoint, served := other.Endpoint(a.GetSubresource()); served && matches(asResource{a, other.Resource()}) {
			return &generic.WebhookInvocation{Webhook: hook, Resource: other.Resource(), Subresource: a.GetSubresource(), Kind: endpoint.Kind}
		}
	}
	return nil
}

func (c *Chain) matchNamespace(hook webhook.WebhookAccessor, a admission.Attributes) (bool, error) {
	selector, err := hook.GetParsedNamespaceSelector()
	if err != nil {
		return false, apierrors.NewInternalError(err)
	}
	isNamespace := a.GetResource().GroupResource() == namespaces
	if selector.Empty() || (a.GetNamespace() == "" && !isNamespace) {
		return true, nil
	}
	if written, isWritten := a.GetObject().(metav1.Object); isNamespace && isWritten && a.GetSubresource() == "" {
		return selector.Matches(labels.Set(written.GetLabels())), nil
	}
	ns := c.namespace(a.GetNamespace())
	if ns == nil {
		return false, apierrors.NewNotFound(namespaces, a.GetNamespace())
	}
	return selector.Matches(labels.Set(ns.Labels)), nil
}
