package admit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/generic"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/utils/lru"

	"github.com/righting-harness/righting/clusters/simulated/internal/builtin"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
)

const (
	validatingPolicies = "validatingadmissionpolicies." + admissionv1.GroupName
	validatingBindings = "validatingadmissionpolicybindings." + admissionv1.GroupName
	mutatingPolicies   = "mutatingadmissionpolicies." + admissionv1.GroupName
	mutatingBindings   = "mutatingadmissionpolicybindings." + admissionv1.GroupName

	rememberedPolicies = 64
)

// covers returns how a policy sees a request that both it and its binding match, or nil.
func (c *Chain) covers(a admission.Attributes, policy, binding *admissionv1.MatchResources) *generic.WebhookInvocation {
	if r := c.Served().Find(a.GetResource()); r == nil || r.Form == nil || (binding != nil && c.selects(a, binding) == nil) {
		return nil // reviews are exempt
	}
	return c.selects(a, policy)
}

// selects asks of each rule whether a webhook with it would be called.
func (c *Chain) selects(a admission.Attributes, m *admissionv1.MatchResources) *generic.WebhookInvocation {
	first := func(rules []admissionv1.NamedRuleWithOperations) *generic.WebhookInvocation {
		for _, rule := range rules {
			hook := webhook.NewValidatingWebhookAccessor("", "", &admissionv1.ValidatingWebhook{Rules: []admissionv1.RuleWithOperations{rule.RuleWithOperations},
				MatchPolicy: m.MatchPolicy, NamespaceSelector: m.NamespaceSelector, ObjectSelector: m.ObjectSelector})
			// An error is a missing namespace, which lifecycle has refused, or an invalid selector, which validation has.
			if found, _ := c.applies(hook, a); found != nil && (len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, a.GetName())) {
				return found
			}
		}
		return nil
	}
	switch all := []string{"*"}; {
	case first(m.ExcludeResourceRules) != nil:
		return nil
	case len(m.ResourceRules) == 0:
		return first([]admissionv1.NamedRuleWithOperations{{RuleWithOperations: admissionv1.RuleWithOperations{
			Operations: []admissionv1.OperationType{admissionv1.OperationAll}, Rule: admissionv1.Rule{APIGroups: all, APIVersions: all, Resources: []string{"*/*"}},
		}}})
	}
	return first(m.ResourceRules)
}

func (c *Chain) mutateByPolicies(ctx context.Context, a admission.Attributes) error {
	for _, r := range c.DB.List(mutatingBindings, "") {
		binding := builtin.Shared[admissionv1.MutatingAdmissionPolicyBinding](r).Spec
		policy := builtin.Shared[admissionv1.MutatingAdmissionPolicy](c.DB.Get(mutatingPolicies, store.Key{Name: binding.PolicyName}))
		if policy != nil && c.covers(a, policy.Spec.MatchConstraints, binding.MatchResources) != nil {
			return resource.Unmodelled(ctx, "a write that the MutatingAdmissionPolicy "+policy.Name+" matches")
		}
	}
	return nil
}

func (c *Chain) validateByPolicies(ctx context.Context, a admission.Attributes, o admission.ObjectInterfaces) error {
	for _, r := range c.DB.List(validatingBindings, "") {
		binding := builtin.Shared[admissionv1.ValidatingAdmissionPolicyBinding](r)
		policy := builtin.Shared[admissionv1.ValidatingAdmissionPolicy](c.DB.Get(validatingPolicies, store.Key{Name: binding.Spec.PolicyName}))
		if policy == nil {
			continue
		}
		seen := c.covers(a, policy.Spec.MatchConstraints, binding.Spec.MatchResources)
		if seen == nil {
			continue
		}
		if policy.Spec.ParamKind != nil {
			return resource.Unmodelled(ctx, "the parameters of the ValidatingAdmissionPolicy "+policy.Name)
		}
		versioned, err := inVersion(a, seen.Kind, o)
		if err != nil {
			return apierrors.NewInternalError(err)
		}
		validator, err := compile(policy)
		if err != nil {
			return apierrors.NewInternalError(err)
		}
		var namespace *corev1.Namespace
		if a.GetResource().GroupResource() != namespaces {
			namespace = builtin.Decode[corev1.Namespace](c.namespace(a.GetNamespace()))
		}
		result := validator.Validate(ctx, seen.Resource, versioned, nil, namespace, celconfig.RuntimeCELCostBudget, resource.Authorizer{})
		if err := enforce(ctx, a, binding, result.Decisions); err != nil {
			return err
		}
	}
	return nil
}

var codeOfReason = map[metav1.StatusReason]int32{
	metav1.StatusReasonForbidden: http.StatusForbidden, metav1.StatusReasonUnauthorized: http.StatusUnauthorized,
	metav1.StatusReasonRequestEntityTooLarge: http.StatusRequestEntityTooLarge, metav1.StatusReasonInvalid: http.StatusUnprocessableEntity,
}

func enforce(ctx context.Context, a admission.Attributes, binding *admissionv1.ValidatingAdmissionPolicyBinding, decisions []validating.PolicyDecision) error {
	who := fmt.Sprintf("ValidatingAdmissionPolicy '%s' with binding '%s'", binding.Spec.PolicyName, binding.Name)
	for _, decision := range decisions {
		switch actions := binding.Spec.ValidationActions; {
		case decision.Action != validating.ActionDeny:
		case slices.Contains(actions, admissionv1.Warn):
			warning.AddWarning(ctx, "", "Validation failed for "+who+": "+decision.Message)
		case slices.Contains(actions, admissionv1.Deny):
			message := who + " denied request: " + decision.Message
			err := admission.NewForbidden(a, errors.New(message))
			if refusal, isStatus := errors.AsType[*apierrors.StatusError](err); isStatus {
				status := &refusal.ErrStatus
				status.Reason = cmp.Or(decision.Reason, metav1.StatusReasonInvalid)
				status.Code, status.Details.Causes = codeOfReason[status.Reason], []metav1.StatusCause{{Message: message}}
			}
			return err
		}
	}
	return nil
}

var validators = lru.New(rememberedPolicies)

func compile(policy *admissionv1.ValidatingAdmissionPolicy) (validating.Validator, error) {
	spec := &policy.Spec
	key, err := spec.Marshal()
	if known, found := validators.Get(string(key)); found && err == nil {
		return known.(validating.Validator), nil
	}
	compiler, err := cel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return nil, err
	}
	var variables []cel.NamedExpressionAccessor
	for _, v := range spec.Variables {
		variables = append(variables, &validating.Variable{Name: v.Name, Expression: v.Expression})
	}
	declared := cel.OptionalVariableDeclarations{HasAuthorizer: true}
	compiler.CompileAndStoreVariables(variables, declared, environment.StoredExpressions)
	program := func(expressions []cel.ExpressionAccessor) cel.ConditionEvaluator {
		return compiler.CompileCondition(expressions, declared, environment.StoredExpressions)
	}
	var conditions, checks []cel.ExpressionAccessor
	for i := range spec.MatchConditions {
		conditions = append(conditions, (*matchconditions.MatchCondition)(&spec.MatchConditions[i]))
	}
	messages := make([]cel.ExpressionAccessor, len(spec.Validations))
	for i, v := range spec.Validations {
		checks = append(checks, &validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason})
		if v.MessageExpression != "" {
			messages[i] = &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
		}
	}
	matcher := matchconditions.NewMatcher(program(conditions), spec.FailurePolicy, "policy", "validate", policy.Name)
	validator := validating.NewValidator(program(checks), matcher, program(nil), program(messages), spec.FailurePolicy, nil)
	validators.Add(string(key), validator)
	return validator, nil
}
