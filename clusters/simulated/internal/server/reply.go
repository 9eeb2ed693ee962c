package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
)

// reply collects an answer. It is the http.ResponseWriter and the warning.Recorder of a request.
type reply struct {
	code   int
	header http.Header
	body   []byte
	stream io.ReadCloser
}

func newReply() *reply { return &reply{code: http.StatusOK, header: http.Header{}} }

func (r *reply) Header() http.Header  { return r.header }
func (r *reply) WriteHeader(code int) { r.code = code }

func (r *reply) Write(data []byte) (int, error) {
	r.body = append(r.body, data...)
	return len(data), nil
}

func (r *reply) AddWarning(agent, text string) {
	const miscellaneous = 299
	if header, err := utilnet.NewWarningHeader(miscellaneous, agent, text); err == nil && !slices.Contains(r.header["Warning"], header) {
		r.header.Add("Warning", header)
	}
}

// send answers with bytes that may be shared.
func (r *reply) send(code int, contentType string, body []byte) {
	r.code, r.body = code, body
	r.header.Set("Content-Type", contentType)
}

func (r *reply) fail(err error) {
	status := responsewriters.ErrorToAPIStatus(err)
	if status.Details != nil && status.Details.RetryAfterSeconds > 0 {
		r.header.Set("Retry-After", strconv.Itoa(int(status.Details.RetryAfterSeconds)))
	}
	r.send(int(status.Code), runtime.ContentTypeJSON, encode(status))
}

func (r *reply) response(req *http.Request) *http.Response {
	response := &http.Response{
		Status: strconv.Itoa(r.code) + " " + http.StatusText(r.code), StatusCode: r.code, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: r.header, Body: r.stream, ContentLength: -1, Request: req,
	}
	if r.stream == nil {
		response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(r.body)), int64(len(r.body))
	}
	return response
}

// orderCauses sorts the causes of a refusal, which Kubernetes' validation finds in map order.
func (r *reply) orderCauses() {
	var status metav1.Status
	if (r.code != http.StatusUnprocessableEntity && r.code != http.StatusConflict) ||
		json.Unmarshal(r.body, &status) != nil || status.Details == nil || len(status.Details.Causes) < 2 {
		return
	}
	causes := status.Details.Causes
	before := listCauses(causes)
	slices.SortFunc(causes, func(a, b metav1.StatusCause) int {
		return cmp.Or(cmp.Compare(sortingField(a), sortingField(b)), cmp.Compare(a.Message, b.Message))
	})
	status.Message = strings.Replace(status.Message, before, listCauses(causes), 1)
	r.body = encode(&status)
}

// sortingField puts last the note that some rules were not checked, which has no field.
func sortingField(cause metav1.StatusCause) string {
	if cause.Field == "<nil>" {
		return "\xff"
	}
	return cause.Field
}

func listCauses(causes []metav1.StatusCause) string {
	var texts []string
	for _, cause := range causes {
		if text := cause.Field + ": " + cause.Message; !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, ", ")
}

// encode is for the server's own values, which always have a JSON form.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	utilruntime.Must(err)
	return data
}
