package builtin

import (
	"context"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/request"
)

// addUnstored answers reviews. The other kinds that are never stored are not modelled.
func (s served) addUnstored() {
	switch s.kind.name {
	case "SubjectAccessReview", "LocalSubjectAccessReview", "SelfSubjectAccessReview":
		s.addAction("", s.GroupVersionKind, reviewAccess)
	case "SelfSubjectRulesReview":
		s.addAction("", s.GroupVersionKind, reviewRules)
	case "SelfSubjectReview":
		s.addAction("", s.GroupVersionKind, reviewSelf)
	case "TokenReview":
		s.addAction("", s.GroupVersionKind, reviewToken)
	default:
		s.Unmodelled = s.Plural
		s.Endpoints = []resource.Endpoint{{Kind: s.GroupVersionKind, Verbs: resource.CreateVerb}}
	}
}

func reviewAccess(ctx context.Context, _ string, obj runtime.Object, _ *metav1.CreateOptions) (runtime.Object, error) {
	var asked authorizationv1.SubjectAccessReviewSpec
	var status *authorizationv1.SubjectAccessReviewStatus
	switch review := obj.(type) {
	case *authorizationv1.SubjectAccessReview:
		asked, status = review.Spec, &review.Status
	case *authorizationv1.LocalSubjectAccessReview:
		asked, status = review.Spec, &review.Status
	case *authorizationv1.SelfSubjectAccessReview:
		self, _ := request.UserFrom(ctx)
		asked.User, asked.Groups, status = self.GetName(), self.GetGroups(), &review.Status
		asked.ResourceAttributes, asked.NonResourceAttributes = review.Spec.ResourceAttributes, review.Spec.NonResourceAttributes
	}
	if (asked.ResourceAttributes == nil) == (asked.NonResourceAttributes == nil) {
		return nil, apierrors.NewInvalid(obj.GetObjectKind().GroupVersionKind().GroupKind(), "", field.ErrorList{
			field.Invalid(field.NewPath("spec", "resourceAttributes"), asked.ResourceAttributes, "exactly one of nonResourceAttributes or resourceAttributes must be specified"),
		})
	}
	attributes := authorizer.AttributesRecord{User: &user.DefaultInfo{Name: asked.User, Groups: asked.Groups}}
	if a := asked.ResourceAttributes; a != nil {
		attributes.ResourceRequest, attributes.Verb, attributes.Namespace, attributes.Name = true, a.Verb, a.Namespace, a.Name
		attributes.APIGroup, attributes.Resource, attributes.Subresource = a.Group, a.Resource, a.Subresource
	} else if a := asked.NonResourceAttributes; a != nil {
		attributes.Verb, attributes.Path = a.Verb, a.Path
	}
	decision, reason, err := resource.Authorizer{}.Authorize(ctx, attributes)
	*status = authorizationv1.SubjectAccessReviewStatus{Allowed: decision == authorizer.DecisionAllow, Reason: reason}
	return obj, err
}

func reviewSelf(ctx context.Context, _ string, obj runtime.Object, _ *metav1.CreateOptions) (runtime.Object, error) {
	self, _ := request.UserFrom(ctx)
	review := obj.(*authenticationv1.SelfSubjectReview)
	review.CreationTimestamp = metav1.Now()
	review.Status.UserInfo = authenticationv1.UserInfo{Username: self.GetName(), UID: self.GetUID(), Groups: self.GetGroups()}
	return review, nil
}

func reviewRules(ctx context.Context, _ string, obj runtime.Object, _ *metav1.CreateOptions) (runtime.Object, error) {
	self, _ := request.UserFrom(ctx)
	review := obj.(*authorizationv1.SelfSubjectRulesReview)
	if review.Spec.Namespace == "" {
		return nil, apierrors.NewBadRequest("no namespace on request")
	}
	held, err := resource.JudgeOf(ctx).Rules(ctx, self, review.Spec.Namespace)
	var status authorizationv1.SubjectRulesReviewStatus
	for _, rule := range held {
		if len(rule.NonResourceURLs) > 0 {
			status.NonResourceRules = append(status.NonResourceRules, authorizationv1.NonResourceRule{Verbs: rule.Verbs, NonResourceURLs: rule.NonResourceURLs})
		} else {
			status.ResourceRules = append(status.ResourceRules,
				authorizationv1.ResourceRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames})
		}
	}
	review.Status = status
	return review, err
}
