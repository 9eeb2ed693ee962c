package admit

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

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
	"k8s.io/utils/ptr"
)

// call returns the hook's patch, its refusal, or an ErrCallingWebhook if it gave no proper answer.
func (c *Chain) call(ctx context.Context, invocation *generic.WebhookInvocation, a *admission.VersionedAttributes) (jsonpatch.Patch, error) {
	hook := invocation.Webhook
	if c.Transport == nil && hook.GetClientConfig().Service != nil {
		return nil, resource.Unmodelled(ctx, "reaching the webhook "+hook.GetName()+" through a Service")
	}
	failed := func(what string, err error) error {
		return &webhookutil.ErrCallingWebhook{WebhookName: hook.GetName(), Reason: fmt.Errorf("%s: %w", what, err)}
	}
	uid, review, answer, err := request.CreateAdmissionObjects(a, invocation)
	if err != nil {
		return nil, failed("could not create admission objects", err)
	}
	if err := c.post(ctx, hook.GetClientConfig(), time.Duration(*hook.GetTimeoutSeconds())*time.Second, review, answer); err != nil {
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

func (c *Chain) post(ctx context.Context, target admissionv1.WebhookClientConfig, timeout time.Duration, review, answer runtime.Object) error {
	kinds, _, err := reviewScheme().ObjectKinds(review)
	if err != nil {
		return err
	}
	review.GetObjectKind().SetGroupVersionKind(kinds[0])
	body, err := json.Marshal(review)
	if err != nil {
		return err
	}
	transport, err := c.transport(target.CABundle)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address(target)+"?timeout="+timeout.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", runtime.ContentTypeJSON)
	req.Header.Set("Accept", runtime.ContentTypeJSON)
	response, err := transport.RoundTrip(req)
	if err != nil {
		return &url.Error{Op: "Post", URL: req.URL.String(), Err: err}
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 != 2 {
		return errors.New("it answered " + strconv.Itoa(response.StatusCode) + " " + http.StatusText(response.StatusCode))
	}
	return json.NewDecoder(io.LimitReader(response.Body, 2*resource.MaxBodyBytes)).Decode(answer)
}

func address(target admissionv1.WebhookClientConfig) string {
	if s := target.Service; s != nil {
		return fmt.Sprintf("https://%s.%s.svc:%d%s", s.Name, s.Namespace, *s.Port, ptr.Deref(s.Path, "/"))
	}
	return *target.URL
}

// transport keeps no connection, so that a closed cluster leaves nothing behind.
func (c *Chain) transport(caBundle []byte) (http.RoundTripper, error) {
	if c.Transport != nil {
		return c.Transport, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(caBundle) > 0 {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(caBundle) {
			return nil, errors.New("unable to load root certificates: caBundle holds no PEM certificate")
		}
	}
	return &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}, nil
}
