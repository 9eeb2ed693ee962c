package manager

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/recorder"

	"github.com/righting-harness/righting/sim/process"
)

// An Event is named after the nanosecond of its making, so of two at one virtual instant the second would be refused.
// These recorders make each Event a step, which has an instant of its own.

func (m *gatedManager) GetEventRecorder(name string) recorder.EventRecorder {
	return gatedRecorder{m.Manager.GetEventRecorder(name), m.life}
}

func (m *gatedManager) GetEventRecorderFor(name string) record.EventRecorder {
	return gatedOldRecorder{m.Manager.GetEventRecorderFor(name), m.life} //nolint:staticcheck // operators still use it
}

func parkEvent(l *process.Life, about runtime.Object, reason string) {
	l.Park("event " + objectKey(about) + " " + reason)
}

type gatedRecorder struct {
	inner recorder.EventRecorder
	life  *process.Life
}

func (r gatedRecorder) Eventf(about, related runtime.Object, sort, reason, action, note string, args ...any) {
	parkEvent(r.life, about, reason)
	r.inner.Eventf(about, related, sort, reason, action, note, args...)
}

func (r gatedRecorder) AnnotatedEventf(about, related runtime.Object, annotations map[string]string, sort, reason, action, note string, args ...any) {
	parkEvent(r.life, about, reason)
	r.inner.AnnotatedEventf(about, related, annotations, sort, reason, action, note, args...)
}

type gatedOldRecorder struct {
	inner record.EventRecorder
	life  *process.Life
}

func (r gatedOldRecorder) Event(about runtime.Object, sort, reason, message string) {
	parkEvent(r.life, about, reason)
	r.inner.Event(about, sort, reason, message)
}

func (r gatedOldRecorder) Eventf(about runtime.Object, sort, reason, format string, args ...any) {
	parkEvent(r.life, about, reason)
	r.inner.Eventf(about, sort, reason, format, args...)
}

func (r gatedOldRecorder) AnnotatedEventf(about runtime.Object, annotations map[string]string, sort, reason, format string, args ...any) {
	parkEvent(r.life, about, reason)
	r.inner.AnnotatedEventf(about, annotations, sort, reason, format, args...)
}
