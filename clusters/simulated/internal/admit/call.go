package admit

import (
	"context"
	"fmt"
	"sync"
	"time"

	hooks "github.com/righting-harness/righting/clusters/simulated/internal/hook"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	reviewv1 "k8s.io/api/admission/v1"
	reviewv1beta1 "k8s.io/api/admission/v1beta1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	webhookerrors "k8s.io/apiserver/pkg/admission/plugin/webhook/errors"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/generic"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/request"
	webhookutil "k8s.io/apiserver/pkg/util/webhook"
	"k8s.io/apiserver/pkg/warning"
)

// call returns the hook's patch, its refusal, or an ErrCallingWebhook if it gave no proper answer.
func (c *Chain) call(ctx context.Context, invocation *generic.WebhookInvocation, a *admission.VersionedAttributes) (jsonpatch.Patch, error) {
	hook := invocation.Webhook
	if !hooks.Reachable(ctx, hook.GetClientConfig()) {
		return nil, resource.Unmodelled(ctx, "reaching the webhook "+hook.GetName()+" through a Service")
	}
	failed := func(what string, err error) error {
		return &webhookutil.ErrCallingWebhook{WebhookName: hook.GetName(), Reason: fmt.Errorf("%s: %w", what, err)}
	}
	uid, review, answer, err := request.CreateAdmissionObjects(a, invocation)
	if err != nil {
		return nil, failed("could not create admission objects", err)
	}
	if err := post(ctx, hook.GetClientConfig(), time.Duration(*hook.GetTimeoutSeconds())*time.Second, review, answer); err != nil {
		return nil, failed("failed to call webhook", err)
	}
	_, mutating := hook.GetMutatingWebhook()
	result, err := request.VerifyAdmissionResponse(uid, mutating, answer)
	if err != nil {
		return nil, failed("received invalid webhook response", err)
	}
	for _, text := range result.Warnings {
		warning.AddWarning(ctx, "", text)
	}
	if !result.Allowed {
		return nil, webhookerrors.ToStatusErr(hook.GetName(), result.Result)
	}
	if len(result.Patch) == 0 || !mutating {
		return nil, nil
	}
	patch, err := jsonpatch.DecodePatch(result.Patch)
	if err != nil {
		return nil, failed("received undecodable patch in webhook response", err)
	}
	return patch, nil
}

var reviewScheme = sync.OnceValue(func() *runtime.Scheme {
	s := runtime.NewScheme()
	s.AddKnownTypes(reviewv1.SchemeGroupVersion, &reviewv1.AdmissionReview{})
	s.AddKnownTypes(reviewv1beta1.SchemeGroupVersion, &reviewv1beta1.AdmissionReview{})
	return s
})

func post(ctx context.Context, target admissionv1.WebhookClientConfig, timeout time.Duration, review, answer runtime.Object) error {
	kinds, _, err := reviewScheme().ObjectKinds(review)
	if err != nil {
		return err
	}
	review.GetObjectKind().SetGroupVersionKind(kinds[0])
	return hooks.Post(ctx, target, timeout, review, answer)
}
