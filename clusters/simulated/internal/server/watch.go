package server

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strconv"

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

// watch ignores timeoutSeconds, which clients draw at random.
func (c *call) watch(ctx context.Context) error {
	q, err := c.query()
	if err != nil {
		return err
	}
	after, err := storage.APIObjectVersioner{}.ParseResourceVersion(q.ResourceVersion)
	if err != nil {
		return apierrors.NewBadRequest("invalid resource version: " + err.Error())
	}
	s := &stream{ctx: c.request.Context(), view: c.view(), selector: q.selector}
	table := c.resource.Form.Table()
	if initial := ptr.Deref(q.SendInitialEvents, after == 0); initial || after == 0 {
		records, now, err := c.db.ListAt(table, c.namespace(), 0)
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
		c.reply.send(http.StatusOK, runtime.ContentTypeJSON, frame(watch.Error, encode(responsewriters.ErrorToAPIStatus(err))))
		return nil
	}
	c.reply.send(http.StatusOK, runtime.ContentTypeJSON, nil)
	c.reply.stream = s
	return nil
}

// stream is the body of a watch: one line of JSON for each event.
type stream struct {
	ctx      context.Context
	view     view
	selector resource.Selector
	changes  *store.Watch
	unread   []byte
}

func frame(event watch.EventType, object []byte) []byte {
	return slices.Concat([]byte(`{"type":"`+event+`","object":`), object, []byte("}\n"))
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
		if event, r := s.judge(change); r != nil {
			object, err := s.view.object(s.ctx, r)
			if err != nil {
				return 0, err
			}
			s.unread = frame(event, object)
		}
	}
	n := copy(into, s.unread)
	s.unread = s.unread[n:]
	return n, nil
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
	s.changes.Stop()
	return nil
}
