package builtin

import (
	"context"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/request"
)

// addUnstored answers access reviews. The other kinds that are never stored are not modelled.
func (s served) addUnstored() {
	switch s.kind.name {
	case "SubjectAccessReview", "LocalSubjectAccessReview", "SelfSubjectAccessReview":
		s.addAction("", s.GroupVersionKind, reviewAccess)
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
