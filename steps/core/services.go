package core

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/righting-harness/righting/internal/input/answers"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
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
}, {
	Topic: "Clusters and services", Action: fakeExec{}, Sentence: `the pods labelled {labels:string} answer an exec:`, Example: `the pods labelled "app=db" answer an exec:`,
	Doc: "For a main in virtual time. Each answer has any of command, times, stdout, stderr and exitCode. A command is its words with spaces between them, " +
		`and may hold *. To faults they are the service "app=db:exec".`,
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

func checkSelector(text string) error {
	if _, err := labels.Parse(text); err != nil {
		return fmt.Errorf("%q is no label selector (%v); write it as app=db,role=primary", text, err)
	}
	return nil
}

func (a fakePods) Check(s *vocab.Scope) error {
	if a.Port < 1 || a.Port > 65535 {
		return fmt.Errorf("there is no port %d; give one from 1 to 65535", a.Port)
	}
	return errors.Join(checkSelector(a.Labels), a.service().Check(s))
}

func (a fakePods) Do(w *world.World) error {
	pods, _ := labels.Parse(a.Labels) // it has been checked
	return w.Targets.ServePods(a.service().Name, pods, a.Port, a.service().handler(w))
}

type fakeExec struct {
	Labels string
	Block  ref.Block
}

func (a fakeExec) name() string { return a.Labels + ":exec" }

func (a fakeExec) Check(s *vocab.Scope) error {
	_, err := answers.ParseCommands(s.Scenario.File, a.Block)
	return errors.Join(err, checkSelector(a.Labels), s.DeclareTarget(a.name()))
}

func (a fakeExec) Do(w *world.World) error {
	if !w.Sched.Virtual() {
		return result.Errorf(result.CheckUnsupported, "it answers an exec, which only a main in virtual time can be given")
	}
	pods, _ := labels.Parse(a.Labels) // both have been checked
	list, _ := answers.ParseCommands("", a.Block)
	return w.Targets.ServePods(a.name(), pods, process.ExecPort, list.Handler(func(_, path string) {
		w.Note(`the service %q has no answer to a command, and gave the exit code 127; add one: - {command: %q, stdout: ""}`, a.name(), path[1:])
	}))
}
