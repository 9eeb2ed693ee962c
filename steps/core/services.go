package core

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/righting-harness/righting/internal/input/answers"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/vocab"
)

var serviceKinds = []plan.Kind{{
	Topic: "Clusters and services", Action: service{},
	Sentence: `a service {name:string} that answers {answer:string}`, Example: `a service "vault" that answers "ok"`,
	Doc: "Serves that text at every path of http://NAME/, behind the fault layer.",
}, {
	Topic: "Clusters and services", Action: fakeService{}, Sentence: `a service {name:string} that answers:`, Example: `a service "api.example.com" that answers:`,
	Doc: "The doc string is a YAML list of answers, each with any of method, path, times, status, headers and body. " +
		"A request gets the first that fits it, or else 404. A path may hold *, and a body that is a mapping or a list is sent as JSON.",
}, {
	Topic: "Clusters and services", Action: fakePods{},
	Sentence: `the pods labelled {labels:string} answer on port {port:int}:`, Example: `the pods labelled "app=db" answer on port 8000:`,
	Doc: `The same, for a main that calls running pods by their addresses or through a Service. To faults they are the service "app=db:8000".`,
}}

type service struct{ Name, Answer string }

func (a service) Check(s *vocab.Scope) error { return s.DeclareTarget(a.Name) }

func (a service) Do(w *world.World) error {
	return w.Targets.Serve(a.Name, http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(reply, a.Answer) // a caller that has left needs no answer
	}))
}

type fakeService struct {
	Name  string
	Block ref.Block
}

func (a fakeService) Check(s *vocab.Scope) error {
	_, err := answers.Parse(s.Scenario.File, a.Block)
	return errors.Join(err, s.DeclareTarget(a.Name))
}

func (a fakeService) Do(w *world.World) error { return w.Targets.Serve(a.Name, a.handler(w)) }

func (a fakeService) handler(w *world.World) http.Handler {
	list, _ := answers.Parse("", a.Block) // it has been checked
	return list.Handler(func(method, path string) {
		w.Note("the service %q has no answer to %s %s, and gave 404; add one: - {method: %[2]s, path: %[3]q, status: 200, body: {}}", a.Name, method, path)
	})
}

type fakePods struct {
	Labels string
	Port   int
	Block  ref.Block
}

func (a fakePods) service() fakeService {
	return fakeService{fmt.Sprintf("%s:%d", a.Labels, a.Port), a.Block}
}

func (a fakePods) Check(s *vocab.Scope) error {
	if _, err := labels.Parse(a.Labels); err != nil {
		return fmt.Errorf("%q is no label selector (%v); write it as app=db,role=primary", a.Labels, err)
	}
	if a.Port < 1 || a.Port > 65535 {
		return fmt.Errorf("there is no port %d; give one from 1 to 65535", a.Port)
	}
	return a.service().Check(s)
}

func (a fakePods) Do(w *world.World) error {
	pods, _ := labels.Parse(a.Labels) // it has been checked
	return w.Targets.ServePods(a.service().Name, pods, a.Port, a.service().handler(w))
}
