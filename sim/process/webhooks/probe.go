package webhooks

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/righting-harness/righting/sim/process/loopback"
)

const (
	probeName  = "probe.righting.invalid"
	probePath  = "/" + probeName
	probePause = 10 * time.Millisecond
	probeLimit = time.Minute
)

// AwaitConfigured returns once a real API server calls the admission webhooks that it has been given. It learns of
// them a moment late, and in order: so they are in force once a later one, which refuses a dry run, is.
func AwaitConfigured(ctx context.Context, api http.RoundTripper, router loopback.Server) error {
	for _, plural := range []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"} {
		meta := metav1.ObjectMeta{Name: probeName, Labels: map[string]string{probeName: plural}}
		collection := "/apis/admissionregistration.k8s.io/v1/" + plural
		if answer, err := send(ctx, api, http.MethodPost, collection, probe(meta, router)); err != nil {
			return fmt.Errorf("adding a probe of the webhooks: %w: %s", err, answer)
		}
		err := wait.PollUntilContextTimeout(ctx, probePause, probeLimit, true, func(ctx context.Context) (bool, error) {
			answer, err := send(ctx, api, http.MethodPost, "/api/v1/namespaces/default/configmaps?dryRun=All", corev1.ConfigMap{ObjectMeta: meta})
			return err != nil && strings.Contains(answer, "failed calling webhook"), nil
		})
		_, removal := send(ctx, api, http.MethodDelete, collection+"/"+probeName, metav1.DeleteOptions{})
		if err := errors.Join(err, removal); err != nil {
			return fmt.Errorf("waiting for the API server to call its %s: %w", plural, err)
		}
	}
	return nil
}

// probe has only the fields that mutating and validating configurations share.
func probe(meta metav1.ObjectMeta, router loopback.Server) admissionv1.ValidatingWebhookConfiguration {
	return admissionv1.ValidatingWebhookConfiguration{ObjectMeta: meta, Webhooks: []admissionv1.ValidatingWebhook{{
		Name:           probeName,
		ClientConfig:   admissionv1.WebhookClientConfig{URL: new(router.URL + probePath), CABundle: router.CA},
		ObjectSelector: &metav1.LabelSelector{MatchLabels: meta.Labels},
		Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.Create},
			Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"configmaps"}},
		}},
		SideEffects: new(admissionv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
	}}}
}

func send(ctx context.Context, api http.RoundTripper, method, path string, object any) (answer string, err error) {
	body, err := json.Marshal(object)
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://cluster.invalid"+path, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := api.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if body, err = io.ReadAll(response.Body); err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = errors.New(response.Status)
	}
	return string(body), err
}
