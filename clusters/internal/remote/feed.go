package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/righting-harness/righting/sim/backend"
)

// feed follows one kind by list and watch, for all of its subscribers.
type feed struct {
	kind backend.Kind

	mu          sync.Mutex
	objects     map[types.UID]*unstructured.Unstructured
	subscribers []func(backend.Change)
	listed      bool
	told        uint64
	// revision is the resourceVersion up to which every change has been told.
	revision uint64
	// advanced is closed and replaced whenever the fields above change.
	advanced chan struct{}
}

// Subscribe implements backend.Cluster. A subscription outlives outages, and the removal of its kind's definition.
func (s *Server) Subscribe(ctx context.Context, kind backend.Kind, notify func(backend.Change)) error {
	ctx, cancel := s.bound(ctx)
	defer cancel()
	s.calls.RLock()
	defer s.calls.RUnlock()
	f := s.follow(kind)
	if !s.suspended {
		if err := s.catchUp(ctx, f); err != nil {
			return err
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, object := range slices.SortedFunc(maps.Values(f.objects), byRevision) {
		notify(backend.Change{Object: object})
	}
	f.subscribers = append(f.subscribers, notify)
	return nil
}

// follow returns the feed of a kind, and starts it if it is new.
func (s *Server) follow(kind backend.Kind) *feed {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, found := s.feeds[kind.Resource()]
	if !found {
		f = &feed{kind: kind, objects: map[types.UID]*unstructured.Unstructured{}, advanced: make(chan struct{})}
		s.feeds[kind.Resource()] = f
		if s.life.Err() == nil {
			s.running.Go(func() { s.run(f) })
		}
	}
	return f
}

// run resumes a broken watch where it stopped, so that an outage loses nothing. It lists again only when the server
// has forgotten that point.
func (s *Server) run(f *feed) {
	mustList := true
	for {
		if mustList {
			mustList = s.list(f) != nil
		}
		if !mustList {
			err := s.watch(f)
			mustList = err != nil && (!transient(err) || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge))
		}
		if !sleep(s.life, retryEvery) {
			return
		}
	}
}

func (s *Server) list(f *feed) error {
	list, err := fetch[unstructured.UnstructuredList](s.life, s, f.kind.Path("", ""), acceptJSON)
	if err == nil || apierrors.IsNotFound(err) {
		f.replace(list.Items, revision(list.GetResourceVersion()))
	}
	return err
}

func (s *Server) watch(f *feed) error {
	// Only this goroutine writes f.revision.
	path := fmt.Sprintf("%s?watch=true&allowWatchBookmarks=true&resourceVersion=%d", f.kind.Path("", ""), f.revision)
	body, err := s.open(s.life, path, acceptJSON)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	for events := json.NewDecoder(body); ; {
		var event struct {
			Type   watch.EventType
			Object *unstructured.Unstructured
		}
		switch err := events.Decode(&event); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case event.Type == watch.Error:
			return apierrors.FromObject(event.Object)
		}
		f.mu.Lock()
		if event.Type != watch.Bookmark {
			f.tell(backend.Change{Object: event.Object, Deleted: event.Type == watch.Deleted})
		}
		f.advance(revision(event.Object.GetResourceVersion()))
		f.mu.Unlock()
	}
}

// replace tells the difference between what is known and a fresh list, which was taken at a revision.
func (f *feed) replace(items []unstructured.Unstructured, at uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	gone := maps.Clone(f.objects)
	var changed []*unstructured.Unstructured
	for i := range items {
		item := &items[i]
		if known := gone[item.GetUID()]; known == nil || known.GetResourceVersion() != item.GetResourceVersion() {
			changed = append(changed, item)
		}
		delete(gone, item.GetUID())
	}
	// The time of a missed deletion is unknown. The earliest possible one keeps it ahead of a successor of the same name.
	for _, object := range slices.SortedFunc(maps.Values(gone), byRevision) {
		last := object.DeepCopy()
		last.SetResourceVersion(strconv.FormatUint(f.revision+1, 10))
		f.tell(backend.Change{Object: last, Deleted: true})
	}
	slices.SortFunc(changed, byRevision)
	for _, object := range changed {
		f.tell(backend.Change{Object: object})
	}
	f.listed = true
	f.advance(at)
}

func (f *feed) tell(change backend.Change) {
	f.told++
	if change.Deleted {
		delete(f.objects, change.Object.GetUID())
	} else {
		f.objects[change.Object.GetUID()] = change.Object
	}
	for _, notify := range f.subscribers {
		notify(change)
	}
}

func (f *feed) advance(to uint64) {
	f.revision = max(f.revision, to)
	close(f.advanced)
	f.advanced = make(chan struct{})
}

// revision reads a resourceVersion, which kube-apiserver takes from one counter. None reads as 0.
func revision(resourceVersion string) uint64 {
	number, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return number
}

func byRevision(a, b *unstructured.Unstructured) int {
	return cmp.Compare(revision(a.GetResourceVersion()), revision(b.GetResourceVersion()))
}
