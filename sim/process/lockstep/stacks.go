package lockstep

import (
	"strings"
	"sync"
	"time"

	"github.com/righting-harness/righting/sim/process"
)

// stacks holds those that a program has named, so as not to send one twice.
type stacks struct {
	code   ownCode
	mu     sync.Mutex
	byName map[string]*stack
}

type stack struct {
	text string
	// place is that of the controller's own code, or "".
	place func() string
}

func (s *stacks) define(name, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byName == nil {
		s.byName = map[string]*stack{}
	}
	s.byName[name] = s.stackOf(text)
}

func (s *stacks) stackOf(text string) *stack {
	return &stack{text, sync.OnceValue(func() string { return s.code.placeIn(text) })}
}

// find takes a name or, as on the real clock, a whole stack with | for each newline.
func (s *stacks) find(name string) *stack {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.byName[name]; known != nil {
		return known
	}
	return s.stackOf(strings.ReplaceAll(name, "|", "\n"))
}

// blocked returns nil for a worker that is in none of the controller's own code, and so in no reconcile.
func (s *stack) blocked(waited time.Duration) *process.Blocked {
	if s.place() == "" {
		return nil
	}
	return &process.Blocked{Since: time.Now().Add(-waited), Place: s.place(), Stack: s.text}
}
