package righting_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/righting-harness/righting"
)

// An example has no *testing.T of its own, so this runs it.
func TestTheExample(test *testing.T) {
	t = test
	Example()
}

func written(t *testing.T, scenarios string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.feature")
	if err := os.WriteFile(path, []byte("Feature: f\n"+scenarios), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func summary(results []righting.Result) string {
	var parts []string
	for _, r := range results {
		parts = append(parts, strings.TrimSpace(r.Name+" "+r.Verdict+" "+r.Check))
	}
	return strings.Join(parts, "; ")
}

func TestTheEnvironmentStandsForTheFlags(t *testing.T) {
	suite := righting.New()
	suite.Controller("greeter", righting.Controller{Setup: setupGreeter})
	suite.Defect("greeter/rude", "It is rude")
	suite.Check("it is polite", "it is polite", func(w *righting.World, _ righting.Args) error {
		if w.Defect("greeter/rude") {
			return errors.New("it is rude")
		}
		return nil
	})
	path := written(t, `
		@quick
		Scenario: one
			Given a cluster
			And the controller "greeter" is running
			Then it is polite
		@defect:greeter/rude
		Scenario: two
			Then it is polite`)
	first := suite.Results(t, path)
	if got := summary(first); got != "one passed; two failed step" {
		t.Errorf("got %s", got)
	}
	t.Setenv("RIGHTING_TAGS", "@quick")
	t.Setenv("RIGHTING_SEED", "2")
	if second := suite.Results(t, path); len(second) != 1 || second[0].TraceHash == first[0].TraceHash {
		t.Errorf("got %v after %v", second, first)
	}
	t.Setenv("RIGHTING_DEFECTS", "greeter/rude")
	if got := summary(suite.Results(t, path)); got != "one failed step" {
		t.Errorf("got %s", got)
	}
}

func TestAStepCanServeRunAndWrite(t *testing.T) {
	suite := righting.New()
	suite.Step("a program copies {string} into a ConfigMap", `a program copies "a" into a ConfigMap`, func(w *righting.World, a righting.Args) error {
		var fetched []byte
		serveErr := w.Serve("files", http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(reply, a.String(0)) }))
		program, runErr := w.Run("copier", func(_ context.Context, p *righting.Process) error {
			response, err := p.HTTPClient().Get("https://files/") //nolint:noctx // a kill ends it
			if err != nil {
				return err
			}
			fetched, err = io.ReadAll(response.Body)
			return errors.Join(err, response.Body.Close())
		})
		user, clientErr := w.Client("", scheme.Scheme)
		if err := errors.Join(serveErr, runErr, clientErr); err != nil {
			return err
		}
		if _, err := w.Wait(time.Minute, func() bool { ended, _ := program.Result(); return ended }); err != nil {
			return err
		}
		return user.Create(w.Context(), &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "copy"},
			Data:       map[string]string{"text": string(fetched)},
		})
	})
	results := suite.Results(t, written(t, `
		Scenario: copied
			Given a cluster
			When a program copies "words" into a ConfigMap
			Then ConfigMap "copy" has data {text: words}`))
	if got := summary(results); got != "copied passed" {
		t.Errorf("got %v", results)
	}
}
