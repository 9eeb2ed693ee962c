package apitest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/righting-harness/righting/sim/backend"
)

func TestAStreamingListEndsWithABookmark(t *testing.T) {
	a := newAPI(t)
	a.want(201, "POST", configMaps, named("b", ""))
	version := a.want(201, "POST", configMaps, named("a", "")).version()
	w := a.watch(t.Context(), configMaps+"?watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true")
	a.want(200, "DELETE", configMaps+"/a", "")
	w.next("ADDED", "a")
	w.next("ADDED", "b")
	w.next("BOOKMARK", "").has("object.kind", "ConfigMap").has("object.metadata.resourceVersion", version).
		has("object.metadata.annotations", "map[k8s.io/initial-events-end:true]")
	w.next("DELETED", "a").has("object.metadata.resourceVersion", a.want(200, "GET", configMaps, "").version())
}

func TestObjectsEnterAndLeaveASelector(t *testing.T) {
	a := newAPI(t).withWidgets()
	byLabel := a.watch(t.Context(), widgets+"?watch=true&labelSelector=colour%3Dred")
	byField := a.watch(t.Context(), widgets+"?watch=true&fieldSelector=spec.colour%3Dred")
	a.want(201, "POST", widgets, widget("a", "{}"))
	var last string
	for i, colour := range []string{"red", "red", "blue"} {
		last = a.want(200, "MERGE", widgets+"/a", fmt.Sprintf("{metadata: {labels: {colour: %s}}, spec: {colour: %[1]s, replicas: %d}}", colour, i)).version()
	}
	for _, w := range []watcher{byLabel, byField} {
		w.next("ADDED", "a").has("object.spec.replicas", "0")
		w.next("MODIFIED", "a")
		w.next("DELETED", "a").has("object.spec.colour", "red").has("object.metadata.resourceVersion", last)
	}
	a.want(400, "GET", widgets+"?fieldSelector=spec.tier%3Dx", "").says("field label not supported: spec.tier")
}

func TestThePastCanBeListedAndWatchedUntilItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAPI(t)
		a.want(201, "POST", configMaps, named("gone", ""))
		old := a.want(201, "POST", configMaps, named("a", "data: {k: old}")).version()
		a.want(200, "DELETE", configMaps+"/gone", "")
		a.want(201, "POST", configMaps, named("later", ""))
		for i := range 101 {
			a.want(200, "MERGE", configMaps+"/a", fmt.Sprintf("{data: {k: v%d}}", i))
		}
		exact, resumed := configMaps+"?resourceVersionMatch=Exact&resourceVersion="+old, configMaps+"?watch=true&resourceVersion="+old
		a.want(200, "GET", exact, "").has("items.*.metadata.name", "a gone").has("items.0.data.k", "old").has("metadata.resourceVersion", old)
		a.watch(t.Context(), resumed).next("DELETED", "gone")

		time.Sleep(time.Hour)
		a.want(200, "DELETE", configMaps+"/later", "")
		a.want(410, "GET", exact, "").has("reason", "Expired")
		a.watch(t.Context(), resumed).next("ERROR", "").has("object.code", "410")
	})
}

func TestPagesShowOneMoment(t *testing.T) {
	a := newAPI(t)
	for _, name := range []string{"c", "a", "b"} {
		a.want(201, "POST", configMaps, named(name, ""))
	}
	first := a.want(200, "GET", configMaps+"?limit=2", "").has("items.*.metadata.name", "a b").has("metadata.remainingItemCount", "1")
	a.want(200, "DELETE", configMaps+"/c", "")
	a.want(201, "POST", configMaps, named("d", ""))
	a.want(200, "GET", configMaps+"?limit=2&continue="+url.QueryEscape(first.at("metadata.continue")), "").
		has("items.*.metadata.name", "c").has("metadata.continue", "").has("metadata.resourceVersion", first.version())
}

func TestMetadataOnly(t *testing.T) {
	const accept = "application/vnd.kubernetes.protobuf;as=%s;g=meta.k8s.io;v=v1,application/json;as=%[1]s;g=meta.k8s.io;v=v1,application/json"
	a := newAPI(t)
	one, many := a.with("Accept", fmt.Sprintf(accept, "PartialObjectMetadata")), a.with("Accept", fmt.Sprintf(accept, "PartialObjectMetadataList"))
	a.want(201, "POST", configMaps, named("a", "data: {k: v}"))
	one.want(200, "GET", configMaps+"/a", "").has("kind", "PartialObjectMetadata").has("data", "")
	one.want(200, "MERGE", configMaps+"/a", "{data: {k: w}}").has("kind", "PartialObjectMetadata").has("data", "")
	many.want(200, "GET", configMaps, "").has("kind", "PartialObjectMetadataList").has("items.0.metadata.name", "a").has("items.0.data", "")
	one.watch(t.Context(), configMaps+"?watch=true").next("ADDED", "a").has("object.kind", "PartialObjectMetadata").has("object.data", "")
}

func TestAWatchBlocksDurablyUntilItIsEnded(t *testing.T) {
	for how, want := range map[string]error{"body": io.EOF, "cluster": io.EOF, "context": context.Canceled} {
		synctest.Test(t, func(t *testing.T) {
			a := newAPI(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			w, ended := a.watch(ctx, configMaps+"?watch=true&timeoutSeconds=300"), make(chan error, 1)
			go func() {
				_, err := w.read()
				ended <- err
			}()
			time.Sleep(time.Hour)
			if len(ended) > 0 {
				t.Fatal("the watch ended by itself")
			}
			map[string]func(){"body": func() { _ = w.body.Close() }, "cluster": a.close, "context": cancel}[how]()
			if err := <-ended; !errors.Is(err, want) {
				t.Errorf("ending the %s gave %v, want %v", how, err, want)
			}
		})
	}
}

func TestSubscribersSeeEveryChangeInsideTheWrite(t *testing.T) {
	a := newAPI(t).withWidgets()
	a.want(201, "POST", widgets, widget("a", "{}"))
	kinds, err := a.cluster.Kinds(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var seen []string
	for _, kind := range kinds {
		if !kind.Watchable {
			continue
		}
		if err := a.cluster.Subscribe(t.Context(), kind, func(c backend.Change) {
			if c.Object.GetAPIVersion() == "example.com/v1" {
				seen = append(seen, fmt.Sprint(c.Object.Object["spec"], c.Deleted))
			}
		}); err != nil {
			t.Fatal(err)
		}
	}
	a.want(200, "JSONPATCH", definitions+"/widgets.example.com", `[{op: add, path: /spec/versions/1/schema/openAPIV3Schema/properties/spec/properties/added, value: {type: string}}]`)
	a.want(200, "MERGE", widgets+"/a", "{spec: {added: x}}")
	a.want(200, "DELETE", widgets+"/a", "")
	const want = "[map[max:10 replicas:1] false map[added:x max:10 replicas:1] false map[added:x max:10 replicas:1] true]"
	if got := fmt.Sprint(seen); got != want || len(*a.unmodelled) > 0 {
		t.Errorf("saw %s, want %s; unmodelled: %q", got, want, *a.unmodelled)
	}
}
