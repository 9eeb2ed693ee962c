package validate

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	longestNote   = 1024
	longestReason = 128
)

func (p *problems) eventNamespace(regarding corev1.ObjectReference, matches bool) {
	if !matches {
		p.add(field.Invalid(field.NewPath("involvedObject", "namespace"), regarding.Namespace, "does not match event.namespace"))
	}
}

func (p *problems) coreEvent(e *corev1.Event) {
	if e.EventTime.IsZero() {
		p.eventNamespace(e.InvolvedObject, cmp.Or(e.InvolvedObject.Namespace, metav1.NamespaceDefault) == e.Namespace)
	}
}

// event names fields as the core API does, like the real server.
func (p *problems) event(e, old *eventsv1.Event) {
	at := field.NewPath
	p.eventNamespace(e.Regarding, e.Regarding.Namespace != "" || e.Namespace == metav1.NamespaceDefault || e.Namespace == metav1.NamespaceSystem)
	p.invalid(at("reportingController"), e.ReportingController, validation.IsQualifiedName(e.ReportingController))
	p.required(at("reportingInstance"), e.ReportingInstance)
	p.required(at("action"), e.Action)
	p.required(at("reason"), e.Reason)
	p.noLongerThan(at("action"), e.Action, longestReason)
	p.noLongerThan(at("reason"), e.Reason, longestReason)
	p.noLongerThan(at("message"), e.Note, longestNote)
	if old != nil {
		p.immutable(at("involvedObject"), e.Regarding, old.Regarding)
		p.immutable(at("reason"), e.Reason, old.Reason)
		p.immutable(at("message"), e.Note, old.Note)
		p.immutable(at("type"), e.Type, old.Type)
		p.immutable(at("action"), e.Action, old.Action)
		return
	}
	if e.EventTime.IsZero() {
		p.add(field.Required(at("eventTime"), ""))
	}
	if e.Type != corev1.EventTypeNormal && e.Type != corev1.EventTypeWarning {
		p.add(field.Invalid(at("type"), "", "has invalid value: "+e.Type))
	}
}

func (p *problems) noLongerThan(path *field.Path, text string, limit int) {
	if len(text) > limit {
		p.add(field.Invalid(path, "", fmt.Sprintf("can have at most %d characters", limit)))
	}
}
