package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/righting-harness/righting/sim/trace"
)

// refused is a request that gets an error, with the cause that the scenario gave, if any.
type refused struct {
	trace.Call
	actor    string
	resource schema.GroupResource
	cause    string
}

func (r refused) because(usual string) string { return cmp.Or(r.cause, usual) }

// serverErrors build each error as an API server does.
var serverErrors = map[int]func(refused) *apierrors.StatusError{
	http.StatusBadRequest: func(r refused) *apierrors.StatusError {
		return apierrors.NewBadRequest(r.because("the server rejected our request for an unknown reason"))
	},
	http.StatusUnauthorized: func(r refused) *apierrors.StatusError { return apierrors.NewUnauthorized(r.because("Unauthorized")) },
	http.StatusForbidden: func(r refused) *apierrors.StatusError {
		return apierrors.NewForbidden(r.resource, r.Name, errors.New(r.because(r.rbacMessage())))
	},
	http.StatusNotFound: func(r refused) *apierrors.StatusError {
		err := apierrors.NewNotFound(r.resource, r.Name)
		err.ErrStatus.Message = r.because(err.ErrStatus.Message)
		return err
	},
	// A refused create gets no AlreadyExists, which would be a lie.
	http.StatusConflict: func(r refused) *apierrors.StatusError {
		const modified = "the object has been modified; please apply your changes to the latest version and try again"
		return apierrors.NewConflict(r.resource, r.Name, errors.New(r.because(modified)))
	},
	http.StatusGone: func(r refused) *apierrors.StatusError {
		return apierrors.NewResourceExpired(r.because("too old resource version"))
	},
	http.StatusUnprocessableEntity: func(r refused) *apierrors.StatusError {
		problem := field.Forbidden(field.NewPath("spec"), r.because("this value is not allowed"))
		return apierrors.NewInvalid(schema.GroupKind{Group: r.resource.Group, Kind: r.Kind}, r.Name, field.ErrorList{problem})
	},
	http.StatusTooManyRequests: func(r refused) *apierrors.StatusError {
		return apierrors.NewTooManyRequests(r.because("Too many requests, please try again later."), 1)
	},
	http.StatusInternalServerError: func(r refused) *apierrors.StatusError {
		return apierrors.NewInternalError(errors.New(r.because("etcdserver: leader changed")))
	},
	http.StatusServiceUnavailable: func(r refused) *apierrors.StatusError {
		return apierrors.NewServiceUnavailable(r.because("the server is currently unable to handle the request"))
	},
	http.StatusGatewayTimeout: func(r refused) *apierrors.StatusError {
		return apierrors.NewTimeoutError(r.because("request did not complete within the allotted timeout"), 0)
	},
}

// rbacMessage is what RBAC says.
func (r refused) rbacMessage() string {
	resource, scope := r.resource.Resource, "at the cluster scope"
	if r.Subresource != "" {
		resource += "/" + r.Subresource
	}
	if r.Namespace != "" {
		scope = fmt.Sprintf("in the namespace %q", r.Namespace)
	}
	return fmt.Sprintf("User %q cannot %s resource %q in API group %q %s", r.actor, r.Verb, resource, r.resource.Group, scope)
}

// CanRefuseWith reports whether a Rule may have this Status.
func CanRefuseWith(code int) bool { return serverErrors[code] != nil }

func encodeStatus(err *apierrors.StatusError) []byte {
	status := err.Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	encoded, _ := json.Marshal(status) // a Status always encodes
	return encoded
}

// status is the Status that an API server would send.
func status(code int, call trace.Call) []byte {
	return encodeStatus(serverErrors[code](refused{Call: call}))
}

func refusal(code int, call trace.Call) *http.Response { return answer(code, status(code, call)) }

// refuse answers a request with a rule's error.
func (x *exchange) refuse(rule Rule) *http.Response {
	r := refused{Call: x.event.Call, actor: x.actor.Name, cause: rule.Message}
	if x.endpoint.KindOf == nil {
		x.event.Text = r.cause
		// Like a real service's, no two of its errors read the same.
		usual := fmt.Sprintf("%s (request %d)", http.StatusText(rule.Status), x.layer.serviceErrors.Add(1))
		response := answer(rule.Status, []byte(r.because(usual)))
		response.Header.Set("Content-Type", "text/plain; charset=utf-8")
		return response
	}
	info, _ := requestReader.NewRequestInfo(x.request) // it has been read once already
	r.resource = schema.GroupResource{Group: info.APIGroup, Resource: info.Resource}
	err := serverErrors[rule.Status](r)
	x.event.Text = err.Error()
	return answer(rule.Status, encodeStatus(err))
}

// answer has no Retry-After, even for a 429: client-go would retry by itself, and the controller see no fault.
func answer(code int, body []byte) *http.Response {
	return &http.Response{
		StatusCode: code, Status: fmt.Sprintf("%d %s", code, http.StatusText(code)), Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{"Content-Type": {"application/json"}},
		Body:   io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}
}
