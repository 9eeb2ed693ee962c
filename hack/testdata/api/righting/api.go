// Package righting declares what the root package offered at the last release.
package righting

import (
	"context"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// incomparable marks a struct that could not be compared with ==.
type incomparable [0]func()

var ErrKilled error

func BadInput(err error) error { panic(0) }
func State[T any](w *World) *T { panic(0) }

type Args struct{ _ incomparable }

func (a Args) DocString() string            { panic(0) }
func (a Args) Duration(i int) time.Duration { panic(0) }
func (a Args) Int(i int) int                { panic(0) }
func (a Args) String(i int) string          { panic(0) }
func (a Args) Table() [][]string            { panic(0) }

type Controller struct {
	Options func() manager.Options
	Setup   func(manager.Manager) error
	Cluster string
	Home    string
}

type Datastore struct {
	Address                  string
	User, Password, Database string
	URL                      string
}

type Process struct{ _ int }

func ProcessOf(mgr manager.Manager) *Process                                     { panic(0) }
func (p *Process) Alive() context.Context                                        { panic(0) }
func (p *Process) Config(cluster string) *rest.Config                            { panic(0) }
func (p *Process) Dial(ctx context.Context, _, address string) (net.Conn, error) { panic(0) }
func (p *Process) HTTPClient() *http.Client                                      { panic(0) }
func (p *Process) Logger() logr.Logger                                           { panic(0) }

type Program struct{ _ int }

func (p *Program) Result() (ended bool, err error) { panic(0) }

type Result struct {
	Name           string
	Verdict        string
	Check, Message string
	TraceHash      string
}

type Suite struct{ _ incomparable }

func New() *Suite                                                              { panic(0) }
func (s *Suite) Check(pattern, example string, holds func(*World, Args) error) { panic(0) }
func (s *Suite) Controller(name string, c Controller)                          { panic(0) }
func (s *Suite) Defect(name, description string)                               { panic(0) }
func (s *Suite) Predicate(pattern, example string, holds func(*unstructured.Unstructured, Args) error) {
	panic(0)
}
func (s *Suite) Results(t *testing.T, paths ...string) []Result             { panic(0) }
func (s *Suite) Step(pattern, example string, act func(*World, Args) error) { panic(0) }
func (s *Suite) Test(t *testing.T, paths ...string)                         { panic(0) }

type World struct{ _ incomparable }

func (w *World) AddClusters(nodes int, names ...string) error                         { panic(0) }
func (w *World) Always(guarantee string, holds func() error)                          { panic(0) }
func (w *World) Apply(cluster string, manifests []byte) error                         { panic(0) }
func (w *World) Client(cluster string, scheme *runtime.Scheme) (client.Client, error) { panic(0) }
func (w *World) Context() context.Context                                             { panic(0) }
func (w *World) Datastore(name string) (Datastore, error)                             { panic(0) }
func (w *World) Defect(name string) bool                                              { panic(0) }
func (w *World) Fault(description string) (fired func())                              { panic(0) }
func (w *World) Get(cluster, kind, name string) *unstructured.Unstructured            { panic(0) }
func (w *World) List(cluster, kind string) []*unstructured.Unstructured               { panic(0) }
func (w *World) OfflineFor(cluster string) time.Duration                              { panic(0) }
func (w *World) Run(name string, main func(context.Context, *Process) error) (*Program, error) {
	panic(0)
}
func (w *World) Secret(value string)                                  { panic(0) }
func (w *World) Serve(name string, handler http.Handler) error        { panic(0) }
func (w *World) Start(name string, c Controller) error                { panic(0) }
func (w *World) Wait(d time.Duration, done func() bool) (bool, error) { panic(0) }
