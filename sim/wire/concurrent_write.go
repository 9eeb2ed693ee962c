package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	jsoniter "github.com/json-iterator/go"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kruntime "k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/righting-harness/righting/sim/trace"
)

const (
	// ConcurrentWriteAnnotation is the annotation that a concurrent write changes.
	ConcurrentWriteAnnotation = "righting.test/changed-by-someone-else"
	concurrentWriter          = "someone else"
)

// isConditional reports whether a write names the resourceVersion that it expects, and so can meet a conflict.
func isConditional(call trace.Call, body []byte) bool {
	if call.Kind == "" || (call.Verb != "update" && call.Verb != "patch" && call.Verb != "delete") {
		return false
	}
	if encoded, isProtobuf := bytes.CutPrefix(body, protobufMagic); isProtobuf {
		if call.Verb != "delete" {
			return metadataOf(body).ResourceVersion != ""
		}
		var envelope kruntime.Unknown
		var options metav1.DeleteOptions
		return envelope.Unmarshal(encoded) == nil && options.Unmarshal(envelope.Raw) == nil &&
			options.Preconditions != nil && options.Preconditions.ResourceVersion != nil
	}
	if !bytes.Contains(body, []byte("resourceVersion")) {
		return false
	}
	var object struct {
		Metadata, Preconditions struct{ ResourceVersion string }
	}
	if jsoniter.Unmarshal(body, &object) != nil {
		type operation struct{ Path string }
		var patch []operation
		if json.Unmarshal(body, &patch) == nil {
			return slices.Contains(patch, operation{"/metadata/resourceVersion"})
		}
		_ = yaml.Unmarshal(body, &object) // an apply may be YAML; what is neither, the server will refuse
	}
	return object.Metadata.ResourceVersion != "" || object.Preconditions.ResourceVersion != ""
}

// concurrentWrite has someone else annotate the object that the request is about, and reports whether the server took that.
func (x *exchange) concurrentWrite() bool {
	l, address := x.layer, *x.request.URL
	address.RawPath, address.RawQuery = "", "fieldManager=someone-else"
	if x.event.Subresource != "" {
		address.Path = strings.TrimSuffix(address.Path, "/"+x.event.Subresource)
	}
	patch := fmt.Sprintf(`{"metadata":{"annotations":{%q:"%d"}}}`, ConcurrentWriteAnnotation, l.concurrentWrites.Add(1))
	request, err := http.NewRequestWithContext(l.ctx, http.MethodPatch, address.String(), strings.NewReader(patch))
	if err != nil {
		return false
	}
	request.Header.Set("Content-Type", "application/merge-patch+json")
	request.Header.Set("Accept", "application/json")
	response, err := l.Transport(l.Connect(&Actor{Name: concurrentWriter, Role: trace.Scenario}), x.event.Target).RoundTrip(request)
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return response.StatusCode < http.StatusMultipleChoices
}

// conflict is the answer to a request that must fail with 409. One that can have a real conflict gets it.
func (x *exchange) conflict(rule Rule) (*http.Response, error) {
	switch {
	case !x.event.Conditional:
	case rule.Count == 0:
		x.concurrentWriteAtEnd(rule.Fault)
	case x.concurrentWrite() && rule.Message == "":
		return x.send()
	}
	return x.refuse(rule), nil
}

// concurrentWriteAtEnd makes the one concurrent write of a lasting conflict, as it ends. A write for each refusal would wake the
// controller past its back-off, and make a hot loop of it.
func (x *exchange) concurrentWriteAtEnd(f *Fault) {
	l := x.layer
	key := fmt.Sprint("rival of fault ", f.number, " at ", x.event.Target, " ", x.event.Subject())
	if _, waiting := l.pendingConcurrentWrites.LoadOrStore(key, true); waiting {
		return
	}
	late := *x
	go func() {
		for {
			l.mu.Lock()
			lasts, changed := f.active, l.changed
			l.mu.Unlock()
			if !lasts {
				break
			}
			select {
			case <-changed:
			case <-l.ctx.Done():
				return
			}
		}
		if l.sched.Park(l.ctx, key) == nil {
			late.concurrentWrite()
		}
	}()
}
