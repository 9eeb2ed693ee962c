package resource

import (
	"context"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type reporterKey struct{}

// WithReporter names who is told when a request meets something that is not modelled.
func WithReporter(ctx context.Context, report func(what string)) context.Context {
	return context.WithValue(ctx, reporterKey{}, report)
}

// Unmodelled reports what was asked for, and returns the error that the request must end with.
func Unmodelled(ctx context.Context, what string) error {
	if report, _ := ctx.Value(reporterKey{}).(func(string)); report != nil {
		report(what)
	}
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status:  metav1.StatusFailure,
		Code:    http.StatusNotImplemented,
		Reason:  "NotImplemented",
		Message: "the sim backend does not model " + what + "; run this scenario with --backend envtest or --backend kind",
	}}
}
