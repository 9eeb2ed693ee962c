//go:build mains && linux

package mains

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/process/lockstep"
)

var build = sync.OnceValues(func() (lockstep.Binary, error) {
	dir, err := filepath.Abs(".")
	if err != nil {
		return lockstep.Binary{}, err
	}
	return lockstep.Main{Dir: dir, Package: "./operator"}.Build(context.Background(), func(string) {})
})

// operatorAs is a righting.yaml in which actor is ./operator, running one of its controllers.
func operatorAs(t testing.TB, actor, controller string, bug bool, args ...string) config.File {
	t.Helper()
	binary, err := build()
	if err != nil || binary.NoVirtualTime != "" {
		t.Fatal(err, binary.NoVirtualTime)
	}
	return config.File{Path: config.Name, Controllers: map[string]config.Controller{actor: {
		Main: "./operator", Binary: binary, Args: args, Env: map[string]string{"CONTROLLER": controller, "BUG": fmt.Sprint(bug)},
	}}}
}

// story is a run's trace as text.
func story(o plan.Outcome) string {
	var text strings.Builder
	for _, e := range o.Trace.Events {
		fmt.Fprintln(&text, e.At, e.Actor, e.Life, e.Describe(), e.Status, e.Source)
	}
	return text.String()
}

// ending is enough of a story to see why a test failed.
func ending(o plan.Outcome) string {
	text := story(o)
	return text[max(0, len(text)-3000):]
}
