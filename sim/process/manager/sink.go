package manager

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/righting-harness/righting/sim/process"

	"github.com/go-logr/logr"
)

// A manager has no hook around Reconcile but its log, so these lines of controller-runtime's are the hook.
// The tests of hangs, panics and back-off pin them.
const (
	reconcileLevel  = 5
	logBegins       = "Reconciling"
	logSucceeds     = "Reconcile successful"
	logRequeues     = "Reconcile done, requeueing"
	logFails        = "Reconciler error"
	logPanics       = "Observed a panic"
	logWorkersStart = "Starting workers"
)

// chatter is what every manager logs, and no failure is explained by.
var chatter = []string{"Starting ", "Stopping ", "Shutdown signal", "All workers finished", "Wait completed", "Caches populated"}

// identifying keys say which reconcile a line is from, which its prefix already does.
var identifying = []string{"controller", "controllerGroup", "controllerKind", "namespace", "name", "reconcileID"}

// Logger writes to the trace, as a life.
func Logger(life *process.Life) logr.Logger { return logr.New(&sink{life: life}) }

// sink is a process's logger. It writes to the trace, and follows reconciles.
type sink struct {
	life                        *process.Life
	controller, namespace, name string
	values                      []any
	// reconcile is set in the logger that controller-runtime makes for one reconcile, and in those made from it.
	reconcile *process.Reconcile
	// own is set in that logger alone.
	own bool
}

func (*sink) Init(logr.RuntimeInfo) {}

func (s *sink) Enabled(level int) bool { return level <= 1 || level == reconcileLevel && s.own }

func (s *sink) WithName(string) logr.LogSink { return s }

// Caller implements wire.Caller.
func (s *sink) Caller() string {
	if s.reconcile != nil {
		return s.reconcile.Subject
	}
	return s.controller
}

func (s *sink) WithValues(pairs ...any) logr.LogSink {
	child := *s
	child.own = false
	for i := 0; i+1 < len(pairs); i += 2 {
		key, _ := pairs[i].(string)
		text, _ := pairs[i+1].(string)
		switch {
		case s.reconcile != nil:
			child.values = append(slices.Clip(child.values), pairs[i], pairs[i+1])
		case key == "controller":
			child.controller = text
		case key == "namespace":
			child.namespace = text
		case key == "name":
			child.name = text
		case key == "reconcileID":
			object := strings.TrimPrefix(child.namespace+"/"+child.name, "/")
			child.reconcile, child.own = s.life.NewReconcile(child.controller+" "+object), true
		}
	}
	return &child
}

func (s *sink) Info(level int, message string, pairs ...any) {
	switch {
	case level == reconcileLevel && message == logBegins:
		s.reconcile.Begin()
	case level == reconcileLevel && message == logSucceeds:
		s.reconcile.End("", nil)
	case level == reconcileLevel && strings.HasPrefix(message, logRequeues):
		s.reconcile.End(strings.TrimPrefix(message, "Reconcile done, "), nil)
	case level == reconcileLevel:
	case message == logWorkersStart:
		s.life.ExpectWorkers(1)
	case s.reconcile == nil && slices.ContainsFunc(chatter, func(prefix string) bool { return strings.HasPrefix(message, prefix) }):
	default:
		s.log(message, pairs)
	}
}

func (s *sink) Error(err error, message string, pairs ...any) {
	if message == logPanics && len(pairs) > 1 {
		s.life.Panicked(pairs[1], string(debug.Stack()))
		return
	}
	if message == logFails && s.own {
		if errors.Is(err, reconcile.TerminalError(nil)) {
			defer s.reconcile.End("", process.Terminal{Err: err})
		} else {
			defer s.reconcile.End("", err)
		}
	}
	if err != nil {
		message += ": " + err.Error()
	}
	s.log(message, pairs)
}

func (s *sink) log(message string, pairs []any) {
	var line strings.Builder
	if caller := s.Caller(); caller != "" {
		line.WriteString(caller + ": ")
	}
	line.WriteString(message)
	for _, list := range [][]any{s.values, pairs} {
		for i := 0; i+1 < len(list); i += 2 {
			if key, _ := list[i].(string); !slices.Contains(identifying, key) {
				fmt.Fprintf(&line, " %s=%s", key, printable(list[i+1]))
			}
		}
	}
	s.life.Log(line.String())
}

// printable shows bytes as text, where the redaction of secrets can see them.
func printable(value any) string {
	switch v := value.(type) {
	case []byte:
		return string(v)
	case map[string][]byte:
		return fmt.Sprintf("%s", v)
	}
	return fmt.Sprint(value)
}
