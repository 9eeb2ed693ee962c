//go:build envtest

package fidelity

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/righting-harness/righting/clusters/envtest"
	"github.com/righting-harness/righting/clusters/simulated"
	_ "github.com/righting-harness/righting/clusters/simulated/upstream"
	"github.com/righting-harness/righting/sim/backend"
)

const (
	operationsVariable = "RIGHTING_FIDELITY_OPERATIONS"
	seedVariable       = "RIGHTING_SEED"
)

func numberFrom(t *testing.T, variable string, otherwise int) int {
	text := os.Getenv(variable)
	if text == "" {
		return otherwise
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		t.Fatalf("%s is %q: set it to a whole number above 0", variable, text)
	}
	return number
}

func start(t *testing.T, server backend.Backend) backend.APIServer {
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	cluster, err := server.NewCluster(t.Context(), backend.Spec{Name: "main"})
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard()) // Kubernetes' handlers log many of the mistakes that are made here on purpose
	m.Run()
}

func TestFidelity(t *testing.T) {
	hooks, genuine := serveWebhooks(t), start(t, envtest.New()).Transport()
	populate(t, genuine, hooks)
	newSim := func(t *testing.T) http.RoundTripper {
		sim := start(t, simulated.New()).Transport()
		populate(t, sim, hooks)
		return sim
	}
	sim, subjects := newSim(t), loadSubjects(t)

	t.Run("discovery", func(t *testing.T) {
		if differing := differingAt("", discover(t, genuine), discover(t, sim)); len(differing) > 0 {
			t.Error(strings.Join(differing, "\n"))
		}
	})

	seed, operations := numberFrom(t, seedVariable, 1), numberFrom(t, operationsVariable, len(subjects)*roundLength)
	transcripts := make([][]line, (operations+roundLength-1)/roundLength)
	t.Run("random", func(t *testing.T) {
		for number := range transcripts {
			r := round{subject: subjects[number%len(subjects)], seed: seed, number: number, length: roundLength}
			t.Run(fmt.Sprintf("%s-%d", r.kind.Kind, number), func(t *testing.T) {
				t.Parallel()
				transcripts[number] = r.play(t, genuine)
				if diff := difference(transcripts[number], r.play(t, sim)); diff != "" {
					t.Errorf("with %s=%d, %s\nthe round's writes:%s", seedVariable, seed, diff, story(transcripts[number]))
				}
			})
		}
	})
	compared := map[string]int{}
	for _, l := range slices.Concat(transcripts...) {
		compared[cmp.Or(l.Answer.Event, strconv.Itoa(l.Answer.Code))]++
	}
	t.Log("compared, by status code or type of watch event:", compared)

	t.Run("planted", func(t *testing.T) {
		deployments := subjects[slices.IndexFunc(subjects, func(s *subject) bool { return s.kind.Kind == "Deployment" })]
		r := round{subject: deployments, number: -1, length: 2 * roundLength}
		wanted := r.play(t, genuine)
		for name, plant := range plants {
			t.Run(name, func(t *testing.T) {
				plant.next = newSim(t)
				if diff := difference(wanted, r.play(t, plant)); (diff == "") != (name == "nothing") {
					t.Errorf("the difference found is %q", diff)
				}
			})
		}
	})
}

// A cluster with webhooks, like that of TestFidelity, remembers no write. So it is the measure of one that does.
func TestRememberingChangesNothing(t *testing.T) {
	for number, s := range loadSubjects(t) {
		r := round{subject: s, seed: numberFrom(t, seedVariable, 1), number: number, length: roundLength}
		play := func(first ...request) (transcript []line) {
			synctest.Test(t, func(t *testing.T) {
				sim := start(t, simulated.New()).Transport()
				define(t, sim)
				for _, each := range first {
					each.succeed(t, sim)
				}
				transcript = r.play(t, sim)
			})
			return transcript
		}
		wanted := play(post(admission+"validatingwebhookconfigurations", webhook("unused", "https://hooks.invalid", nil)))
		for _, transcript := range [][]line{play(), play(post("/api/v1/namespaces", parse("metadata: {name: shifts-versions}")))} {
			if diff := difference(wanted, transcript); diff != "" {
				t.Error(diff)
			}
		}
	}
}

// plants are faults that the comparison must notice, after a control that has none.
var plants = map[string]plant{
	"nothing":       {},
	"a status code": {code: http.StatusConflict},
	"a reason":      {from: `"reason":"AlreadyExists"`, to: `"reason":"Conflict"`},
	"a default":     {from: `"revisionHistoryLimit":10`, to: `"revisionHistoryLimit":11`},
	"a generation":  {from: `"generation":2`, to: `"generation":1`},
	"a watch event": {from: `"type":"DELETED"`, to: `"type":"MODIFIED"`},
}

// plant turns one status code into 400, or one text into another.
type plant struct {
	next     http.RoundTripper
	code     int
	from, to string
}

func (p plant) RoundTrip(req *http.Request) (*http.Response, error) {
	response, err := p.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == p.code {
		response.StatusCode = http.StatusBadRequest
	}
	if p.from != "" {
		response.Body = &replacing{ReadCloser: response.Body, replacer: strings.NewReplacer(p.from, p.to)}
	}
	return response, nil
}

// replacing relies on sim giving a whole answer or event to a read that has room for it.
type replacing struct {
	io.ReadCloser
	replacer *strings.Replacer
	unread   bytes.Buffer
}

func (r *replacing) Read(into []byte) (int, error) {
	if r.unread.Len() == 0 {
		chunk := make([]byte, 1<<17)
		n, err := r.ReadCloser.Read(chunk)
		if n == 0 {
			return 0, err
		}
		r.unread.WriteString(r.replacer.Replace(string(chunk[:n])))
	}
	return r.unread.Read(into)
}

// story lists the writes of a round that kube-apiserver took, from which a difference can be traced.
func story(transcript []line) string {
	var text strings.Builder
	for i, l := range transcript {
		if !strings.HasPrefix(l.Request, http.MethodGet) && l.Answer.Code/100 == 2 {
			fmt.Fprintf(&text, "\n%d: %s", i, l.Request)
		}
	}
	return text.String()
}
