package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/righting-harness/righting/sim/trace"
)

var reasons = map[int]metav1.StatusReason{
	http.StatusBadRequest:          metav1.StatusReasonBadRequest,
	http.StatusUnauthorized:        metav1.StatusReasonUnauthorized,
	http.StatusForbidden:           metav1.StatusReasonForbidden,
	http.StatusNotFound:            metav1.StatusReasonNotFound,
	http.StatusConflict:            metav1.StatusReasonConflict,
	http.StatusGone:                metav1.StatusReasonExpired,
	http.StatusUnprocessableEntity: metav1.StatusReasonInvalid,
	http.StatusTooManyRequests:     metav1.StatusReasonTooManyRequests,
	http.StatusInternalServerError: metav1.StatusReasonInternalError,
	http.StatusServiceUnavailable:  metav1.StatusReasonServiceUnavailable,
	http.StatusGatewayTimeout:      metav1.StatusReasonTimeout,
}

// CanRefuseWith reports whether a Rule may have this Status.
func CanRefuseWith(code int) bool { return reasons[code] != "" }

// status is the Status that an API server would send. A refused create gets no AlreadyExists, which would be a lie.
func status(code int, call trace.Call) []byte {
	encoded, _ := json.Marshal(metav1.Status{ // a Status always encodes
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: int32(code), Reason: reasons[code],
		Message: fmt.Sprintf("%s %s: %s (injected)", call.Verb, call.Subject(), http.StatusText(code)),
		Details: &metav1.StatusDetails{Kind: call.Kind, Name: call.Name},
	})
	return encoded
}

// refusal has no Retry-After, even for a 429: client-go would retry by itself, and the controller see no fault.
func refusal(code int, call trace.Call) *http.Response {
	body := status(code, call)
	return &http.Response{
		StatusCode: code, Status: fmt.Sprintf("%d %s", code, http.StatusText(code)), Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{"Content-Type": {"application/json"}},
		Body:   io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}
}
