// Package hook posts reviews to admission and conversion webhooks.
//
// It is internal to Righting: its exports are no promise.
package hook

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
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// largestAnswer leaves room for the conversion of a long list.
const largestAnswer = 64 << 20

type transportKey struct{}

// WithTransport names what carries a cluster's calls in place of the network, if anything.
func WithTransport(ctx context.Context, transport http.RoundTripper) context.Context {
	return context.WithValue(ctx, transportKey{}, transport)
}

// Reachable is false for a Service, in a cluster that has only the network.
func Reachable(ctx context.Context, target admissionv1.WebhookClientConfig) bool {
	return target.Service == nil || ctx.Value(transportKey{}) != nil
}

// Post sends a review, and decodes what comes back into answer.
func Post(ctx context.Context, target admissionv1.WebhookClientConfig, timeout time.Duration, review, answer runtime.Object) error {
	body, err := json.Marshal(review)
	if err != nil {
		return err
	}
	transport, err := transportOf(ctx, target.CABundle)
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
	decoder := json.NewDecoder(io.LimitReader(response.Body, largestAnswer))
	if response.StatusCode/100 == 2 {
		return decoder.Decode(answer)
	}
	var status metav1.Status
	if decoder.Decode(&status) == nil && status.Message != "" {
		return errors.New(status.Message)
	}
	return fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}

func address(target admissionv1.WebhookClientConfig) string {
	if s := target.Service; s != nil {
		return fmt.Sprintf("https://%s.%s.svc:%d%s", s.Name, s.Namespace, *s.Port, ptr.Deref(s.Path, "/"))
	}
	return *target.URL
}

// transportOf keeps no connection, so that a closed cluster leaves nothing behind.
func transportOf(ctx context.Context, caBundle []byte) (http.RoundTripper, error) {
	if transport, given := ctx.Value(transportKey{}).(http.RoundTripper); given {
		return transport, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(caBundle) > 0 {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(caBundle) {
			return nil, errors.New("unable to load root certificates: caBundle holds no PEM certificate")
		}
	}
	return &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}, nil
}
