package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/righting-harness/righting/sim/backend"
)

var pods = backend.Kind{GroupVersionKind: schema.GroupVersionKind{Version: "v1", Kind: "Pod"}, Plural: "pods"}

// scripted is an API server whose lists and watches the test writes, so that they can disagree.
type scripted struct {
	*testing.T
	*Server

	mu      sync.Mutex
	list    string
	down    bool
	watch   *io.PipeWriter
	resumed string
	told    []string
}

// pod takes "name@revision". A trailing ' makes another object of the same name.
func pod(spec string) string {
	uid, revision, _ := strings.Cut(spec, "@")
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": %q, "uid": %q, "resourceVersion": %q}}`,
		strings.TrimSuffix(uid, "'"), uid, revision)
}

func subscribe(t *testing.T, at int, objects ...string) *scripted {
	s := &scripted{T: t}
	s.setList(at, objects...)
	var err error
	s.Server, err = Connect(&rest.Config{Host: "http://127.0.0.1", WrapTransport: func(http.RoundTripper) http.RoundTripper { return s }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Disconnect(ErrClosed) })
	err = s.Subscribe(t.Context(), pods, func(change backend.Change) {
		s.mu.Lock()
		defer s.mu.Unlock()
		sign := map[bool]string{true: "-"}[change.Deleted]
		s.told = append(s.told, sign+change.Object.GetName()+"@"+change.Object.GetResourceVersion())
	})
	if err != nil {
		t.Fatal(err)
	}
	s.expect(objects...)
	synctest.Wait()
	return s
}

func (s *scripted) RoundTrip(request *http.Request) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.down {
		return nil, errors.New("connection refused")
	}
	body := io.NopCloser(strings.NewReader(s.list))
	if request.URL.Query().Has("watch") {
		events, watch := io.Pipe()
		context.AfterFunc(request.Context(), func() { _ = watch.Close() })
		body, s.watch, s.resumed = events, watch, request.URL.Query().Get("resourceVersion")
	}
	return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
}

func (s *scripted) setList(at int, objects ...string) {
	var items []string
	for _, spec := range objects {
		items = append(items, pod(spec))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = fmt.Sprintf(`{"apiVersion": "v1", "kind": "PodList", "metadata": {"resourceVersion": "%d"}, "items": [%s]}`, at, strings.Join(items, ","))
}

func (s *scripted) setDown(down bool) {
	s.mu.Lock()
	s.down = down
	s.watch.CloseWithError(errors.New("connection reset"))
	s.mu.Unlock()
	time.Sleep(time.Second)
}

func (s *scripted) send(event, object string) {
	s.mu.Lock()
	watch := s.watch
	s.mu.Unlock()
	if _, err := fmt.Fprintf(watch, `{"type": %q, "object": %s}`, event, object); err != nil {
		s.Fatal(err)
	}
	time.Sleep(time.Second)
}

func (s *scripted) expect(want ...string) {
	s.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.told, want) {
		s.Errorf("the subscriber was told %q, want %q", s.told, want)
	}
	s.told = nil
}

func TestSyncWaitsForTheWatch(t *testing.T) {
	for _, test := range []struct {
		event, object string
		list          []string
	}{
		{"ADDED", "b@6", []string{"a@1", "b@6"}},
		{"MODIFIED", "a@6", []string{"a@6"}},
		{"DELETED", "a@6", nil},
	} {
		t.Run(test.event, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := subscribe(t, 5, "a@1")
				s.setList(9, test.list...)
				synced := make(chan error, 1)
				go func() { synced <- s.Sync(t.Context(), []backend.Kind{pods}) }()
				if time.Sleep(time.Second); len(synced) > 0 {
					t.Fatalf("Sync returned %v before the change was told", <-synced)
				}
				s.send(test.event, pod(test.object))
				if err := <-synced; err != nil {
					t.Error(err)
				}
			})
		})
	}
}

func TestAWatchResumesWhereAnOutageBrokeIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := subscribe(t, 5, "a@1")
		s.send("MODIFIED", pod("a@6"))
		s.send("BOOKMARK", pod("@8"))
		s.setDown(true)
		s.setList(20, "a@20")
		s.setDown(false)
		s.send("MODIFIED", pod("a@15"))
		s.expect("a@6", "a@15")
		if s.resumed != "8" {
			t.Errorf("the watch resumed at %s, want the bookmark's 8", s.resumed)
		}
	})
}

func TestAnExpiredWatchTellsTheDifference(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := subscribe(t, 5, "same@1", "changed@2", "gone@3", "replaced@4")
		s.setList(20, "changed@12", "new@10", "replaced'@11", "same@1")
		s.send("ERROR", `{"apiVersion": "v1", "kind": "Status", "code": 410, "reason": "Expired"}`)
		s.expect("-gone@6", "-replaced@6", "new@10", "replaced@11", "changed@12")
	})
}

func TestSyncSaysWhyItFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := subscribe(t, 5)
		s.setDown(true)
		if err := s.Sync(t.Context(), []backend.Kind{pods}); err == nil || !strings.Contains(err.Error(), "connection refused") {
			t.Errorf("got %v, want the last refusal", err)
		}
		died := errors.New("the server died")
		time.AfterFunc(time.Second, func() { s.Disconnect(died) })
		if err := s.Sync(t.Context(), []backend.Kind{pods}); !errors.Is(err, died) {
			t.Errorf("got %v, want %v", err, died)
		}
	})
}
