package wire

import (
	"bytes"
	"context"
	"net/http"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/go-logr/logr"
	jsoniter "github.com/json-iterator/go"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/righting-harness/righting/sim/sched"
	"github.com/righting-harness/righting/sim/trace"
)

var requestReader = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

var serviceVerbs = map[string]string{
	http.MethodPost: "create", http.MethodPut: "update", http.MethodPatch: "patch", http.MethodDelete: "delete",
}

// readCall reads a request as verb, kind and name. A cluster's discovery has no verb.
func readCall(target string, e Endpoint, req *http.Request, body []byte) trace.Call {
	call := trace.Call{Target: target}
	if e.KindOf == nil {
		call.Name = req.URL.Path
		if call.Verb = serviceVerbs[req.Method]; call.Verb == "" {
			call.Verb = "get"
		}
		return call
	}
	info, err := requestReader.NewRequestInfo(req)
	if err != nil || !info.IsResourceRequest {
		return call
	}
	call.Verb, call.Name, call.Subresource = info.Verb, info.Name, info.Subresource
	call.Kind = e.KindOf(info.APIGroup, info.Resource)
	call.StreamingList = call.Verb == "watch" && req.URL.Query().Get("sendInitialEvents") == "true"
	if info.Resource != "namespaces" {
		call.Namespace = info.Namespace
	}
	if call.Verb == "create" && call.Name == "" {
		if meta := metadataOf(body); meta.Name != "" {
			call.Name = meta.Name
		} else {
			call.Name = meta.GenerateName
		}
	}
	return call
}

var protobufMagic = []byte("k8s\x00")

// metadataOf reads the names in an object. What it cannot read, the server will refuse.
func metadataOf(body []byte) metav1.ObjectMeta {
	if encoded, isProtobuf := bytes.CutPrefix(body, protobufMagic); isProtobuf {
		var envelope kruntime.Unknown
		var object metav1.PartialObjectMetadata
		if envelope.Unmarshal(encoded) == nil {
			_ = object.Unmarshal(envelope.Raw)
		}
		return object.ObjectMeta
	}
	var object struct {
		Metadata struct{ Name, GenerateName string }
	}
	_ = jsoniter.Unmarshal(body, &object)
	return metav1.ObjectMeta{Name: object.Metadata.Name, GenerateName: object.Metadata.GenerateName}
}

// Caller is a log sink that knows which reconcile it belongs to.
type Caller interface{ Caller() string }

// CallerOf names the reconcile that ctx belongs to, or returns "".
func CallerOf(ctx context.Context) string {
	if logger, err := logr.FromContext(ctx); err == nil {
		if sink, knows := logger.GetSink().(Caller); knows {
			return sink.Caller()
		}
	}
	return ""
}

// schedulingKey tells a request from every other that could be waiting with it, by nothing that is random.
func schedulingKey(a *Actor, call trace.Call, req *http.Request, body []byte) string {
	var key strings.Builder
	for _, part := range []string{a.Name, strconv.Itoa(a.Life), CallerOf(req.Context()), call.Target, req.Method, req.URL.Path, req.Header.Get("Accept")} {
		key.WriteString(part)
		key.WriteByte(' ')
	}
	for parameter := range strings.SplitSeq(req.URL.RawQuery, "&") {
		if !strings.HasPrefix(parameter, "timeout") {
			key.WriteString(parameter)
		}
	}
	key.WriteString(strconv.FormatUint(uint64(call.Checksum(body)), 16))
	return key.String()
}

type callSiteKey struct{}

// WithCallSite is for a request that was made in another process.
func WithCallSite(ctx context.Context, site func() string) context.Context {
	return context.WithValue(ctx, callSiteKey{}, site)
}

// callSite is the file and line of the controller code that made the current request.
func callSite(ctx context.Context) string {
	if site, given := ctx.Value(callSiteKey{}).(func() string); given {
		return site()
	}
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for {
		frame, more := frames.Next()
		if sched.IsUserCode(frame.Function) {
			return filepath.Base(frame.File) + ":" + strconv.Itoa(frame.Line)
		}
		if !more {
			return ""
		}
	}
}

// wantJSON returns a copy of req that asks for plain JSON, which the layer can read.
func wantJSON(ctx context.Context, req *http.Request) *http.Request {
	req = req.WithContext(ctx)
	accept := req.Header.Get("Accept")
	if strings.Contains(accept, "kubernetes.protobuf") || strings.Contains(accept, "cbor") || req.Header.Get("Accept-Encoding") != "" {
		req.Header = req.Header.Clone()
		req.Header.Del("Accept-Encoding")
		req.Header.Set("Accept", binaryTypes.Replace(accept))
	}
	return req
}

var binaryTypes = strings.NewReplacer(
	"application/vnd.kubernetes.protobuf", "application/json", "application/cbor-seq", "application/json", "application/cbor", "application/json")
