//go:build envtest

package fidelity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const roundLength = 50

// round is a run of operations on a few objects of one kind. No round depends on another.
type round struct {
	*subject
	seed, number, length int
}

// line is one entry of a transcript. Only answers are compared.
type line struct {
	Request, Remark string
	Answer          answer
}

// player plays a round on one server. Its choices depend on the seed and on the answers so far.
type player struct {
	round
	t      *testing.T
	server http.RoundTripper
	random *rand.Rand
	// scope is the namespace, and starts the name of every object.
	scope  string
	object tree
	// history holds the states that each name has had, and present says whether the last one still stands.
	history map[string][]tree
	present map[string]bool
	// moments are the resourceVersions of earlier lists.
	moments    []string
	normaliser *normaliser
	transcript []line
}

func (r round) play(t *testing.T, server http.RoundTripper) []line {
	p := &player{round: r, t: t, server: server, random: rand.New(rand.NewPCG(uint64(r.seed), uint64(r.number))),
		scope: fmt.Sprintf("r%dx", r.number), history: map[string][]tree{}, present: map[string]bool{}, normaliser: newNormaliser()}
	p.object = parse("%s", bytes.ReplaceAll(encode(r.Object), []byte("ROUND"), []byte(p.scope)))
	post("/api/v1/namespaces", parse("metadata: {name: %s}", p.scope)).succeed(t, server)
	post("/api/v1/namespaces/"+p.scope+"/serviceaccounts", parse("metadata: {name: default}")).succeed(t, server)
	since := textAt(get(p.path("")).succeed(t, server), "metadata", "resourceVersion")
	p.moments = []string{since}
	watches := []request{
		get(p.path("")).with("watch=true&resourceVersion=" + since),
		get(p.alias.Path(p.scope, "")).with("watch=true&labelSelector=colour%3Dred&resourceVersion=" + since),
	}
	var streams []*json.Decoder
	for _, w := range watches {
		response := w.open(t, server)
		defer func() { _ = response.Body.Close() }()
		streams = append(streams, json.NewDecoder(response.Body))
	}
	for range r.length {
		p.operate()
	}
	last := p.scope + "-last"
	patch(types.ApplyYAMLPatchType, p.path(last), merged(p.object, parse("metadata: {name: %s, labels: {colour: red}}", last))).with("fieldManager=end").succeed(t, server)
	for i, stream := range streams {
		p.drain(watches[i], stream, last)
	}
	return p.transcript
}

func (p *player) path(name string) string { return p.kind.Path(p.scope, name) }

// record returns the answer as it came.
func (p *player) record(r request) answer {
	got := r.send(p.t, p.server)
	normal := p.normaliser.answer(got)
	p.transcript = append(p.transcript, line{r.String(), fmt.Sprint(got.Code, " ", textAt(got.Body, "message")), normal})
	return got
}

// look records what an operation has left of an object.
func (p *player) look(name string) {
	got := p.record(get(p.path(name)))
	if p.present[name] = got.Code == http.StatusOK; !p.present[name] {
		return
	}
	states := p.history[name]
	if len(states) > 0 && p.normaliser.version(states[len(states)-1]) == p.normaliser.version(got.Body) {
		states = states[:len(states)-1]
	}
	p.history[name] = append(states, got.Body)
	p.normaliser.latest[textAt(got.Body, "metadata", "uid")] = got.Body
}

type event struct {
	Type   string
	Object tree
}

func (p *player) next(watch request, stream *json.Decoder) (e event) {
	if err := stream.Decode(&e); err != nil || e.Type == "ERROR" {
		p.t.Fatalf("%s: %v %v", watch, err, e.Object)
	}
	return e
}

func (p *player) recordEvent(watch request, e event) {
	p.transcript = append(p.transcript, line{Request: watch.String(), Answer: p.normaliser.answer(answer{Event: e.Type, Body: e.Object})})
}

// streamList records the events that stand for a list, with the bookmark that ends them.
func (p *player) streamList(name string) {
	watch := get(p.path("")).with("watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true&fieldSelector=metadata.name%3D" + name)
	response := watch.open(p.t, p.server)
	defer func() { _ = response.Body.Close() }()
	for stream := json.NewDecoder(response.Body); ; {
		e := p.next(watch, stream)
		if e.Type == "BOOKMARK" {
			p.recordEvent(watch, event{e.Type, tree{"kind": e.Object["kind"], "end": textAt(e.Object, "metadata", "annotations", metav1.InitialEventsAnnotationKey)}})
			return
		}
		p.recordEvent(watch, e)
	}
}

// drain records a watch's events up to the creation of the last object.
func (p *player) drain(watch request, stream *json.Decoder, last string) {
	told := map[string]bool{}
	for {
		event := p.next(watch, stream)
		name := textAt(event.Object, "metadata", "name")
		if name == last {
			return
		}
		if !strings.HasPrefix(name, p.scope+"-") {
			continue
		}
		version := p.normaliser.version(event.Object)
		if event.Type == "MODIFIED" && told[version] && p.normaliser.onlyRestamped(event.Object) {
			continue
		}
		told[version] = true
		p.recordEvent(watch, event)
	}
}
