package control

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/sched"
)

func TestWhenAKeyIsSynced(t *testing.T) {
	const ms = time.Millisecond
	for name, test := range map[string]struct {
		failures int
		do       func(l *Loop, q *Queue, stop func())
		want     []time.Duration
	}{
		"asked for twice during a sync, once more": {do: func(_ *Loop, q *Queue, _ func()) {
			q.Add("k")
			synctest.Wait()
			q.Add("k")
			q.Add("k")
		}, want: []time.Duration{0, 100 * ms}},
		"after failures, with back-off": {failures: 2, do: func(_ *Loop, q *Queue, _ func()) { q.Add("k") }, want: []time.Duration{0, 105 * ms, 215 * ms}},
		"at its earliest timer only": {do: func(_ *Loop, q *Queue, _ func()) {
			q.AddAfter("k", 2*time.Second)
			q.AddAfter("k", time.Second)
			q.AddAfter("k", 3*time.Second)
		}, want: []time.Duration{time.Second}},
		"not while frozen": {do: func(l *Loop, q *Queue, _ func()) {
			l.Freeze(true)
			q.AddAfter("k", ms)
			time.Sleep(time.Second)
			l.Freeze(false)
		}, want: []time.Duration{time.Second}},
		"not after the end": {do: func(_ *Loop, q *Queue, stop func()) {
			q.AddAfter("k", time.Second)
			stop()
			q.Add("k")
		}},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var mu sync.Mutex
			var got []time.Duration
			start, loop := time.Now(), NewLoop(ctx, sched.NewReal(), "main")
			test.do(loop, loop.Queue("q", func(context.Context, string) error {
				mu.Lock()
				got = append(got, time.Since(start))
				failed := len(got) <= test.failures
				mu.Unlock()
				if time.Sleep(100 * ms); failed {
					return errors.New("refused")
				}
				return nil
			}), stop)
			time.Sleep(time.Hour)
			mu.Lock()
			defer mu.Unlock()
			if !slices.Equal(got, test.want) {
				t.Errorf("%s: synced at %v, want %v", name, got, test.want)
			}
		})
	}
}

// On a real API server, the reply to a write and its watch event arrive in either order.
func TestRepliesAndEventsInAnyOrder(t *testing.T) {
	type arrival struct{ by, uid, version string }
	for name, test := range map[string]struct {
		arrivals []arrival
		want     []string
	}{
		"the reply first":                 {[]arrival{{"reply", "a", "1"}, {"event", "a", "1"}}, []string{"a1"}},
		"an older event after a reply":    {[]arrival{{"reply", "a", "2"}, {"event", "a", "1"}}, []string{"a2"}},
		"a late reply for a deleted one":  {[]arrival{{"event", "a", "1"}, {"deletion", "a", "2"}, {"reply", "a", "1"}}, []string{"a1", "gone"}},
		"the reply to the final deletion": {[]arrival{{"reply", "a", "2"}, {"deletion", "a", "2"}}, []string{"a2", "gone"}},
		"a successor before the deletion": {[]arrival{{"event", "a", "1"}, {"reply", "b", "3"}, {"deletion", "a", "2"}}, []string{"a1", "gone", "b3"}},
	} {
		var got []string
		cache, table := NewCache(nil, func(_, after *Entry) {
			if after == nil {
				got = append(got, "gone")
			} else {
				got = append(got, string(after.GetUID())+after.GetResourceVersion())
			}
		}), &table{}
		for _, a := range test.arrivals {
			o := &unstructured.Unstructured{}
			o.SetUID(types.UID(a.uid))
			o.SetResourceVersion(a.version)
			cache.store(table, backend.Change{Object: o, Deleted: a.by == "deletion"}, a.by != "reply")
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: told %v, want %v", name, got, test.want)
		}
	}
}
