package server

import (
	"cmp"
	"context"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/utils/ptr"
)

// An informer draws the timeout of each watch at random from this range, so honouring it would keep a run from
// replaying. It then goes on where it was, so nothing is lost.
const leastInformerTimeout, mostInformerTimeout = 300, 600

func (c *call) watch(ctx context.Context) error {
	q, err := c.query()
	if err != nil {
		return err
	}
	after, err := storage.APIObjectVersioner{}.ParseResourceVersion(q.ResourceVersion)
	if err != nil {
		return apierrors.NewBadRequest("invalid resource version: " + err.Error())
	}
	s := &stream{ctx: c.request.Context(), cluster: ctx, view: c.view(), selector: q.selector}
	table := c.resource.Form.Table()
	if initial := ptr.Deref(q.SendInitialEvents, after == 0); initial || after == 0 {
		records, now, err := c.db.ListAt(table, c.namespace(), 0)
		if err == nil && initial {
			records, err = resource.Show(ctx, c.resource.Form, records...)
		}
		if err != nil {
			return err
		}
		if after = max(after, now); initial && after == now {
			if err := s.begin(ctx, q.selected(records), now, q.SendInitialEvents != nil && q.AllowWatchBookmarks); err != nil {
				return err
			}
		}
	}
	// As on the real server, a revision that cannot be served is told in the stream.
	if s.changes, err = c.db.Watch(table, c.namespace(), after); err != nil {
		c.reply.send(http.StatusOK, runtime.ContentTypeJSON, errorFrame(err))
		return nil
	}
	if seconds := ptr.Deref(q.TimeoutSeconds, 0); seconds > 0 && (seconds < leastInformerTimeout || seconds > mostInformerTimeout) && seconds < math.MaxInt32 {
		s.timeout = time.AfterFunc(time.Duration(seconds)*time.Second, s.changes.End)
	}
	c.reply.send(http.StatusOK, runtime.ContentTypeJSON, nil)
	c.reply.stream = s
	return nil
}

// stream is the body of a watch: one line of JSON for each event.
type stream struct {
	ctx context.Context
	// cluster is the context in which the request was served, which its caller cannot cancel.
	cluster  context.Context
	timeout  *time.Timer
	view     view
	selector resource.Selector
	changes  *store.Watch
	unread   []byte
}

func frame(event watch.EventType, object []byte) []byte {
	return slices.Concat([]byte(`{"type":"`+event+`","object":`), object, []byte("}\n"))
}

func errorFrame(err error) []byte {
	return frame(watch.Error, encode(responsewriters.ErrorToAPIStatus(err)))
}

// begin queues the present state, and for a streaming list the bookmark that ends it.
func (s *stream) begin(ctx context.Context, records []*store.Record, revision uint64, bookmark bool) error {
	for _, r := range records {
		object, err := s.view.object(ctx, r)
		if err != nil {
			return err
		}
		s.unread = append(s.unread, frame(watch.Added, object)...)
	}
	if bookmark {
		meta := metav1.ObjectMeta{ResourceVersion: strconv.FormatUint(revision, 10), Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"}}
		s.unread = append(s.unread, frame(watch.Bookmark, encode(stub[metav1.ObjectMeta]{s.view.itemType(), meta}))...)
	}
	return nil
}

func (s *stream) Read(into []byte) (int, error) {
	for len(s.unread) == 0 {
		s.unread = nil
		change, open := s.changes.Next(s.ctx)
		if !open {
			s.changes.Stop()
			if err := s.ctx.Err(); err != nil {
				return 0, err
			}
			return 0, io.EOF
		}
		var err error
		if s.unread, err = s.render(change); err != nil {
			s.changes.Stop()
			s.unread = errorFrame(err)
		}
	}
	n := copy(into, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// render returns nothing for a change that the selector hides.
func (s *stream) render(change store.Change) ([]byte, error) {
	if s.selector.ReadsContent() {
		shown, err := resource.Show(s.cluster, s.view.resource.Form, cmp.Or(change.Before, change.After), change.After)
		if err != nil {
			return nil, err
		}
		if change.After = shown[1]; change.Before != nil {
			change.Before = shown[0]
		}
	}
	event, r := s.judge(change)
	if r == nil {
		return nil, nil
	}
	object, err := s.view.object(s.cluster, r)
	return frame(event, object), err
}

// judge says how a change looks through the selector. The record is nil if it cannot be seen at all.
func (s *stream) judge(change store.Change) (watch.EventType, *store.Record) {
	was, is := change.Before != nil && s.selector.Matches(change.Before), !change.Deleted && s.selector.Matches(change.After)
	switch {
	case was && is:
		return watch.Modified, change.After
	case is:
		return watch.Added, change.After
	case was && change.Deleted:
		return watch.Deleted, change.After
	case was:
		return watch.Deleted, change.Before.At(change.After.Revision)
	}
	return "", nil
}

func (s *stream) Close() error {
	if s.timeout != nil {
		s.timeout.Stop()
	}
	s.changes.Stop()
	return nil
}
