package remote

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/backend"
)

const acceptMetadata = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"

// Sync implements backend.Cluster. The API has no way to ask a watch how far it has come, so Sync lists each kind and
// waits until the subscription agrees. An object that came and went in the last instant shows in no list, and may
// be told just after Sync returns.
func (s *Server) Sync(ctx context.Context, kinds []backend.Kind) error {
	s.calls.RLock()
	defer s.calls.RUnlock()
	var feeds []*feed
	s.mu.Lock()
	for _, kind := range kinds {
		if f, subscribed := s.feeds[kind.Resource()]; subscribed && !s.suspended {
			feeds = append(feeds, f)
		}
	}
	s.mu.Unlock()
	return s.catchUpAll(ctx, feeds)
}

func (s *Server) catchUpAll(ctx context.Context, feeds []*feed) error {
	if s.life.Err() != nil {
		return context.Cause(s.life)
	}
	ctx, cancel := s.bound(ctx)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	for _, f := range feeds {
		group.Go(func() error { return s.catchUp(ctx, f) })
	}
	return group.Wait()
}

func (s *Server) catchUp(ctx context.Context, f *feed) error {
	var list metav1.PartialObjectMetadataList
	err := retry(ctx, transient, func() (err error) {
		list, err = fetch[metav1.PartialObjectMetadataList](ctx, s, f.kind.Path("", ""), acceptMetadata)
		return err
	})
	// A kind whose definition was removed has no objects.
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("listing %s: %w", f.kind.Plural, err)
	}
	for {
		f.mu.Lock()
		done, advanced := f.covers(&list), f.advanced
		f.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return fmt.Errorf("watching %s: %w", f.kind.Plural, context.Cause(ctx))
		}
	}
}

// covers says whether the feed has told of every write and every deletion that a list shows.
func (f *feed) covers(list *metav1.PartialObjectMetadataList) bool {
	if !f.listed {
		return false
	}
	if at := revision(list.ResourceVersion); at != 0 && f.revision >= at {
		return true
	}
	present := make(map[types.UID]bool, len(list.Items))
	for _, item := range list.Items {
		if revision(item.ResourceVersion) > f.revision {
			return false
		}
		present[item.UID] = true
	}
	for uid := range f.objects {
		if !present[uid] {
			return false
		}
	}
	return true
}
