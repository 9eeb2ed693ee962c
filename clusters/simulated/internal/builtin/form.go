package builtin

import (
	"bytes"
	"encoding/json"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// message is a built-in object as protobuf sees it.
type message interface {
	metav1.Object
	runtime.Object
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// Message is a pointer to a built-in object.
type Message[T any] interface {
	*T
	message
}

// packed is an object in protobuf, as etcd holds it. That rounds timestamps and drops empty lists as the real
// server does.
type packed []byte

func (p packed) Equal(other store.Body) bool { return bytes.Equal(p, other.(packed)) }

func (p packed) Exceeds(size int) bool { return len(p) > size }

func (p packed) Protobuf() []byte { return p }

func (p packed) Moved(shift store.Shift) store.Body {
	return packed(shift.Move(store.Encoded{Data: bytes.Clone(p), Protobuf: true}))
}

type form struct {
	kind  schema.GroupVersionKind
	table string
}

func (f *form) Table() string { return f.table }

func (f *form) Pack(obj runtime.Object) (store.Body, error) {
	// The real server applies defaults on every read. It stores a new claim with no phase, so any update changes it.
	if claim, isClaim := obj.(*corev1.PersistentVolumeClaim); !isClaim || claim.Status.Phase != "" {
		applyDefaults(obj)
	}
	switch other := obj.(type) {
	case *eventsv1.Event:
		obj = toCoreEvent(other)
	case *autoscalingv1.HorizontalPodAutoscaler:
		obj = &autoscalingv2.HorizontalPodAutoscaler{}
		if err := scheme().Convert(other, obj, nil); err != nil {
			return nil, err
		}
		applyDefaults(obj)
	}
	data, err := obj.(message).Marshal()
	return packed(data), err
}

func (f *form) Unpack(r *store.Record, into runtime.Object) {
	switch other := into.(type) {
	case *eventsv1.Event:
		*other = fromCoreEvent(Decode[corev1.Event](r))
	case *autoscalingv1.HorizontalPodAutoscaler:
		utilruntime.Must(scheme().Convert(Decode[autoscalingv2.HorizontalPodAutoscaler](r), other, nil))
	case *appsv1.StatefulSet, *corev1.PersistentVolumeClaim: // some of their defaults are not stored
		decode(r, into.(message))
		applyDefaults(into)
	default:
		decode(r, into.(message))
	}
	into.GetObjectKind().SetGroupVersionKind(f.kind)
}

func (f *form) object(r *store.Record) runtime.Object {
	obj := newObject(f.kind)
	f.Unpack(r, obj)
	hideTrafficPolicy(obj)
	return obj
}

func (f *form) JSON(r *store.Record) []byte {
	data, err := json.Marshal(f.object(r))
	utilruntime.Must(err)
	return data
}

func (f *form) Tree(r *store.Record) map[string]any {
	tree, err := runtime.DefaultUnstructuredConverter.ToUnstructured(f.object(r))
	utilruntime.Must(err)
	return tree
}

func decode(r *store.Record, into message) {
	utilruntime.Must(into.Unmarshal(r.Body.(packed))) // these are bytes that Pack made
	into.SetResourceVersion(r.Version())
}

// Decode returns the caller's own copy of a stored built-in object, or nil for a nil record.
func Decode[T any, P Message[T]](r *store.Record) P {
	if r == nil {
		return nil
	}
	obj := P(new(T))
	decode(r, obj)
	return obj
}

// Shared is Decode for a caller that changes nothing. It decodes each record once.
func Shared[T any, P Message[T]](r *store.Record) P {
	if r == nil {
		return nil
	}
	if r.Decoded.Load() == nil {
		r.Decoded.Store(Decode[T, P](r))
	}
	return r.Decoded.Load().(P)
}

// Replace stores the server's own change to a built-in object, unless another write came first.
func Replace[T any, P Message[T]](db *store.DB, table string, before *store.Record, obj P) bool {
	after, err := resource.Pack(&form{table: table}, obj)
	utilruntime.Must(err) // it was decoded from protobuf
	return db.Swap(table, before, after)
}
