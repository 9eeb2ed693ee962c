package builtin

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/registry/rest"
)

var (
	coreEventFields = eventFields("involvedObject", "reportingComponent")
	newEventFields  = eventFields("regarding", "reportingController")
)

func eventFields(subject, reporter string) map[string]resource.Field {
	paths := []string{"reason", "type", reporter}
	for _, name := range []string{"kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath"} {
		paths = append(paths, subject+"."+name)
	}
	fields := resource.Fields(paths...)
	if subject == "involvedObject" {
		fields["source"] = resource.Field{Paths: []string{"source.component", reporter}}
	}
	return fields
}

// events keeps both of two Events that are recorded at one instant. A recorder names an Event after the time in
// nanoseconds, which tells them apart on any clock but a virtual one.
type events struct{ resource.Registry }

func (e events) Create(ctx context.Context, obj runtime.Object, admit rest.ValidateObjectFunc, options *metav1.CreateOptions) (runtime.Object, error) {
	event := obj.(metav1.Object)
	name := event.GetName()
	for n := 1; ; n++ {
		created, err := e.Registry.Create(ctx, obj, admit, options)
		if !apierrors.IsAlreadyExists(err) {
			return created, err
		}
		first := store.From(ctx).Get(store.Events, store.Key{Namespace: event.GetNamespace(), Name: name})
		if first == nil || (!first.Written.Equal(time.Now()) && !namedAfter(name, first.Written)) {
			return nil, err
		}
		event.SetName(name + "." + strconv.Itoa(n))
	}
}

// namedAfter reports whether a recorder made the name at the very instant when it was stored.
func namedAfter(name string, written time.Time) bool {
	return strings.HasSuffix(name, "."+strconv.FormatInt(written.UnixNano(), 16))
}

// addEventConversions is for a webhook that asks for the other API. Each side keeps its kind.
func addEventConversions(s *runtime.Scheme) error {
	return errors.Join(
		s.AddConversionFunc(&eventsv1.Event{}, &corev1.Event{}, func(from, to any, _ conversion.Scope) error {
			converted := toCoreEvent(from.(*eventsv1.Event))
			converted.TypeMeta = to.(*corev1.Event).TypeMeta
			*to.(*corev1.Event) = *converted
			return nil
		}),
		s.AddConversionFunc(&corev1.Event{}, &eventsv1.Event{}, func(from, to any, _ conversion.Scope) error {
			converted := fromCoreEvent(from.(*corev1.Event))
			converted.TypeMeta = to.(*eventsv1.Event).TypeMeta
			*to.(*eventsv1.Event) = converted
			return nil
		}))
}

func toCoreEvent(e *eventsv1.Event) *corev1.Event {
	core := &corev1.Event{
		ObjectMeta: e.ObjectMeta, InvolvedObject: e.Regarding, Related: e.Related, Reason: e.Reason, Message: e.Note,
		Type: e.Type, Action: e.Action, EventTime: e.EventTime,
		ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		Source: e.DeprecatedSource, Count: e.DeprecatedCount,
		FirstTimestamp: e.DeprecatedFirstTimestamp, LastTimestamp: e.DeprecatedLastTimestamp,
	}
	core.Series = (*corev1.EventSeries)(e.Series)
	return core
}

func fromCoreEvent(e *corev1.Event) eventsv1.Event {
	return eventsv1.Event{
		ObjectMeta: e.ObjectMeta, Regarding: e.InvolvedObject, Related: e.Related, Reason: e.Reason, Note: e.Message,
		Type: e.Type, Action: e.Action, EventTime: e.EventTime, Series: (*eventsv1.EventSeries)(e.Series),
		ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		DeprecatedSource: e.Source, DeprecatedCount: e.Count,
		DeprecatedFirstTimestamp: e.FirstTimestamp, DeprecatedLastTimestamp: e.LastTimestamp,
	}
}
