package apitest

import (
	"bytes"
	"fmt"
	"io"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/sim/backend"
)

// inBubble plays in a new cluster, which has had so many other writes, on a clock that starts at the same time.
func inBubble(t *testing.T, writes int, play func(api)) {
	synctest.Test(t, func(t *testing.T) {
		a := newAPIWith(t, backend.Spec{Name: t.Name(), Webhooks: &hooks{}}).withWidgets()
		for range writes {
			a.want(201, "POST", namespaces, "metadata: {generateName: other-}")
		}
		play(a)
	})
}

func TestARememberedUpdateIsStoredAndWatchedLikeTheFirst(t *testing.T) {
	for path, body := range map[string]string{widgets: widget("a", "{}"), deployments: named("a", "spec: "+deploymentSpec)} {
		var first string
		for writes := range 3 {
			inBubble(t, writes, func(a api) {
				created := a.want(201, "POST", path, body).version()
				w := a.watch(t.Context(), path+"?watch=true&resourceVersion="+created)
				change := `{metadata: {resourceVersion: "` + created + `"}, spec: {replicas: 2, misspelt: 1}}`
				updated := a.want(200, "MERGE", path+"/a", change).has("metadata.resourceVersion", a.want(200, "GET", path, "").version())
				w.next("MODIFIED", "a").has("object", fmt.Sprint(updated.tree))
				a.want(409, "MERGE", path+"/a", change)
				a.want(200, "MERGE", path+"/a", "spec: {replicas: 2}").has("metadata.resourceVersion", updated.version())
				delete(updated.tree["metadata"].(map[string]any), "resourceVersion")
				if got := fmt.Sprint(updated.tree, updated.warnings); writes == 0 {
					first = got
				} else if got != first {
					t.Errorf("got %s, and at first %s", got, first)
				}
			})
		}
	}
}

func TestARememberedAnswerHasTheSameBytes(t *testing.T) {
	var runs [2][]byte
	for i := range runs {
		inBubble(t, 0, func(a api) {
			for _, write := range [][3]string{
				{"APPLY", definitions + "/others.example.com?fieldManager=m", strings.NewReplacer("widget", "other", "Widget", "Other").Replace(widgetDefinition)},
				{"POST", widgets, widget("a", "{}")},
				{"MERGE", widgets + "/a", "spec: {replicas: 2}"},
			} {
				body, err := io.ReadAll(a.open(t.Context(), write[0], write[1], write[2]).Body)
				if runs[i] = append(runs[i], body...); err != nil || bytes.Contains(body, []byte("Failure")) {
					t.Fatalf("%s: %v", body, err)
				}
			}
		})
	}
	if !bytes.Equal(runs[0], runs[1]) {
		t.Errorf("at first %s, and then %s", runs[0], runs[1])
	}
}

func TestAWriteIsNotRememberedIntoOtherCircumstances(t *testing.T) {
	const claims, classes = namespaces + "/default/persistentvolumeclaims", "/apis/storage.k8s.io/v1/storageclasses"
	var firstVersion string
	for name, play := range map[string]func(a api, round int){
		"a later time": func(a api, round int) {
			time.Sleep(time.Duration(round) * time.Second)
			a.want(200, "MERGE", widgets+"/a", "spec: {replicas: 2}").has("metadata.managedFields.0.time", time.Now().UTC().Format(time.RFC3339))
		},
		"a version that is now stale": func(a api, round int) {
			if round == 0 {
				firstVersion = a.want(200, "GET", widgets+"/a", "").version()
			}
			a.want([]int{200, 409}[round], "MERGE", widgets+"/a", `{metadata: {resourceVersion: "`+firstVersion+`"}, spec: {replicas: 2}}`)
		},
		"a version as content": func(a api, _ int) {
			version := a.want(200, "GET", widgets+"/a", "").version()
			a.want(200, "MERGE", widgets+"/a", `spec: {extra: {resourceVersion: "`+version+`"}}`).has("spec.extra.resourceVersion", version)
		},
		"a webhook": func(a api, round int) {
			if round == 1 {
				a.want(201, "POST", validatingHooks, hook("refuse", ""))
			}
			a.want([]int{200, 403}[round], "MERGE", widgets+"/a", "spec: {replicas: 2}")
		},
		"another schema": func(a api, round int) {
			a.want(200, "JSONPATCH", definitions+"/widgets.example.com",
				fmt.Sprintf("[{op: add, path: /spec/versions/1/schema/openAPIV3Schema/properties/spec/properties/replicas/maximum, value: %d}]", 2-round))
			a.want([]int{200, 422}[round], "MERGE", widgets+"/a", "spec: {replicas: 2}")
		},
		"a namespace that is going": func(a api, round int) {
			if a.want(201, "POST", namespaces, named("team", "")); round == 1 {
				a.want(200, "DELETE", namespaces+"/team", "")
			}
			a.want([]int{201, 403}[round], "POST", namespaces+"/team/configmaps", named("a", ""))
		},
		"a name that is taken, and then free again": func(a api, _ int) {
			uid := a.want(201, "POST", configMaps, named("a", "")).at("metadata.uid")
			a.want(409, "POST", configMaps, named("a", ""))
			a.want(200, "DELETE", configMaps+"/a", "")
			if a.want(201, "POST", configMaps, named("a", "")).at("metadata.uid") == uid {
				a.t.Error("a new object has the UID of the old")
			}
		},
		"another object": func(a api, round int) {
			a.want(201, "POST", classes, named("c", fmt.Sprint("provisioner: p, allowVolumeExpansion: ", round == 0)))
			a.want(201, "POST", claims, named("a", "spec: {storageClassName: c, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"))
			a.want(200, "MERGE", claims+"/a/status", "status: {phase: Bound}")
			a.want([]int{200, 403}[round], "MERGE", claims+"/a", "spec: {resources: {requests: {storage: 2Gi}}}")
		},
	} {
		t.Run(name, func(t *testing.T) {
			for round := range 2 {
				inBubble(t, round, func(a api) {
					a.want(201, "POST", widgets, widget("a", "{}"))
					play(a, round)
				})
			}
		})
	}
}

// BenchmarkCluster is the price of each cluster after the first, with one definition applied as a scenario applies it.
func BenchmarkCluster(b *testing.B) {
	for name, definition := range map[string]string{"small definition": string(toJSON(b, widgetDefinition)), "huge definition": hugeDefinition(b)} {
		start := func(b *testing.B) {
			cluster, err := simulated.New().NewCluster(b.Context(), backend.Spec{})
			if err != nil {
				b.Fatal(err)
			}
			req := httptest.NewRequestWithContext(b.Context(), "PATCH", applyWidgets, strings.NewReader(definition))
			req.Header.Set("Content-Type", patchTypes["APPLY"])
			if response, err := cluster.Transport().RoundTrip(req); err != nil || response.StatusCode != 201 {
				b.Fatal(response, err)
			}
		}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			start(b)
			for b.Loop() {
				start(b)
			}
		})
	}
}
