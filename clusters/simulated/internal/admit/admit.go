// Package admit is the admission chain: those of the real server's default plugins that controllers meet, and then
// the cluster's webhooks.
//
// It is internal to Righting: its exports are no promise.
package admit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/righting-harness/righting/clusters/simulated/internal/builtin"
	"github.com/righting-harness/righting/clusters/simulated/internal/catalog"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/utils/ptr"
)

// Chain admits the writes to one cluster.
type Chain struct {
	DB *store.DB
	// Served returns what the cluster serves now.
	Served func() *catalog.Catalog
	// Terminating reports whether the definition of a table's objects is being deleted.
	Terminating func(table string) bool

	mutating, validating atomic.Pointer[webhooks]
}

// Handles implements admission.Interface.
func (*Chain) Handles(admission.Operation) bool { return true }

// Admit implements admission.MutationInterface.
func (c *Chain) Admit(ctx context.Context, a admission.Attributes, o admission.ObjectInterfaces) error {
	if err := c.lifecycle(a); err != nil {
		return err
	}
	if a.GetOperation() == admission.Create && a.GetSubresource() == "" {
		if err := c.complete(a); err != nil {
			return err
		}
	}
	if pod, isPod := a.GetObject().(*corev1.Pod); isPod && a.GetOperation() == admission.Update && a.GetSubresource() == "" {
		keepCompletions(&pod.Spec, &a.GetOldObject().(*corev1.Pod).Spec)
	}
	if err := c.mutateByPolicies(ctx, a); err != nil {
		return err
	}
	if err := c.mutate(ctx, a, o); err != nil {
		return err
	}
	return escalation(ctx, a)
}

// Validate implements admission.ValidationInterface.
func (c *Chain) Validate(ctx context.Context, a admission.Attributes, o admission.ObjectInterfaces) error {
	if err := c.resize(a); err != nil {
		return err
	}
	if err := c.checkLimits(a); err != nil {
		return err
	}
	if err := c.checkSecurity(ctx, a); err != nil {
		return err
	}
	if err := c.validateByPolicies(ctx, a, o); err != nil {
		return err
	}
	if err := c.validate(ctx, a, o); err != nil {
		return err
	}
	return c.charge(a)
}

// MayTreat reports whether the cluster has objects through which admission may treat a write of a resource otherwise.
// It goes by the name alone, since a webhook may get a request that was made to another group.
func (c *Chain) MayTreat(plural, subresource string) bool {
	names := func(pattern string) bool {
		resource, part, _ := strings.Cut(pattern, "/")
		return (resource == plural || resource == "*") && (part == subresource || part == "*")
	}
	for _, hook := range slices.Concat(c.hooks(mutatingConfigurations, &c.mutating), c.hooks(validatingConfigurations, &c.validating)) {
		for _, rule := range hook.GetRules() {
			if slices.ContainsFunc(rule.Resources, names) {
				return true
			}
		}
	}
	return c.DB.Changed(validatingBindings)+c.DB.Changed(mutatingBindings)+c.DB.Changed(quotas) > 0
}

var (
	namespaces            = corev1.Resource("namespaces")
	undeletableNamespaces = []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}
)

func (c *Chain) namespace(name string) *store.Record {
	return c.DB.Get(namespaces.Resource, store.Key{Name: name})
}

// OfCreation spells all that the default plugins consult for a new object, but for what is FromAccount. It reports false if they
// might refuse any, or consult more.
func (c *Chain) OfCreation(table, namespace string) (consulted string, welcome bool) {
	ns := builtin.Shared[corev1.Namespace](c.namespace(namespace))
	if c.Terminating(table) || namespace != "" && (ns == nil || ns.Status.Phase == corev1.NamespaceTerminating) {
		return "", false
	}
	if table != "pods" || ns == nil {
		return "", true
	}
	for _, r := range c.DB.List(priorityClasses, "") {
		class := builtin.Shared[schedulingv1.PriorityClass](r)
		consulted += fmt.Sprintln(class.Name, class.Value, class.GlobalDefault, ptr.Deref(class.PreemptionPolicy, ""))
	}
	return consulted, c.DB.Changed(limitRanges)+c.DB.Changed(runtimeClasses) == 0 && ns.Labels[podSecurityLabel] == ""
}

// lifecycle keeps new objects out of a namespace or a definition that is missing or going.
func (c *Chain) lifecycle(a admission.Attributes) error {
	target := a.GetResource().GroupResource()
	switch {
	case target == namespaces && a.GetOperation() == admission.Delete && slices.Contains(undeletableNamespaces, a.GetName()):
		return apierrors.NewForbidden(namespaces, a.GetName(), errors.New("this namespace may not be deleted"))
	case a.GetOperation() != admission.Create:
		return nil
	case c.Terminating(target.String()):
		return apierrors.NewForbidden(target, a.GetName(), errors.New("create not allowed while custom resource definition is terminating"))
	case target == namespaces || a.GetNamespace() == "" || target.Resource == "localsubjectaccessreviews":
		return nil
	}
	ns := builtin.Decode[corev1.Namespace](c.namespace(a.GetNamespace()))
	if ns == nil {
		return apierrors.NewNotFound(namespaces, a.GetNamespace())
	}
	if ns.Status.Phase != corev1.NamespaceTerminating {
		return nil
	}
	err := admission.NewForbidden(a, fmt.Errorf("unable to create new content in namespace %s because it is being terminated", ns.Name))
	if status, isStatus := errors.AsType[*apierrors.StatusError](err); isStatus {
		status.ErrStatus.Details.Causes = []metav1.StatusCause{
			{Type: corev1.NamespaceTerminatingCause, Message: "namespace " + ns.Name + " is being terminated", Field: "metadata.namespace"},
		}
	}
	return err
}
