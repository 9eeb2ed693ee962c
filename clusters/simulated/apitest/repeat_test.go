package apitest

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/rest"

	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/sched"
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
				{"POST", pods, "{metadata: {generateName: a-}, spec: {containers: [{name: c, image: i}]}}"},
				{"POST", pods, "{metadata: {generateName: a-}, spec: {containers: [{name: c, image: i}]}}"},
				{"POST", pods, fmt.Sprintf("{metadata: {generateName: a-}, spec: {containers: [{name: c, image: i}]}}%*s", i, "")},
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
	var generated [2]string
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
		"a webhook for a subresource": func(a api, round int) {
			if round == 1 {
				a.want(201, "POST", validatingHooks, hook("refuse", ""))
				name := a.want(200, "GET", validatingHooks, "").at("items.0.metadata.name")
				a.want(200, "JSONPATCH", validatingHooks+"/"+name, `[{op: replace, path: /webhooks/0/rules/0/resources, value: ["*/status"]}]`)
			}
			a.want([]int{200, 403}[round], "MERGE", widgets+"/a/status", "status: {replicas: 2}")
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
		"a pod's service account": func(a api, round int) {
			a.want(201, "POST", namespaces+"/default/serviceaccounts", named("s", fmt.Sprintf("imagePullSecrets: [{name: p%d}]", round)))
			a.want(201, "POST", pods, named("a", "spec: {serviceAccountName: s, containers: [{name: c, image: i}]}")).has("spec.imagePullSecrets.0.name", fmt.Sprint("p", round))
		},
		"a service account that is missing": func(a api, round int) {
			if round == 0 {
				a.want(201, "POST", namespaces+"/default/serviceaccounts", named("s", ""))
			}
			a.want([]int{201, 403}[round], "POST", pods, named("a", "spec: {serviceAccountName: s, containers: [{name: c, image: i}]}"))
		},
		"a pod's priority": func(a api, round int) {
			a.want(201, "POST", "/apis/scheduling.k8s.io/v1/priorityclasses", named("p", fmt.Sprint("globalDefault: true, value: ", round+1)))
			a.want(201, "POST", pods, named("a", "spec: {containers: [{name: c, image: i}]}")).has("spec.priority", fmt.Sprint(round+1))
		},
		"a generated name that another has had": func(a api, round int) {
			if round == 1 {
				a.want(200, "DELETE", configMaps+"/"+a.want(201, "POST", configMaps, "{metadata: {generateName: a-}, data: {other: x}}").at("metadata.name"), "")
			}
			if generated[round] = a.want(201, "POST", configMaps, "metadata: {generateName: a-}").at("metadata.name"); generated[0] == generated[1] {
				a.t.Error("a name was generated twice")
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

// atRandomTimes makes the same writes at times that a seed draws, and returns all that was answered, stored and watched.
func atRandomTimes(t *testing.T, seed uint64) (seen []string) {
	const secrets, leases = namespaces + "/default/secrets", "/apis/coordination.k8s.io/v1/namespaces/default/leases"
	random := rand.New(rand.NewPCG(seed, 0))
	inBubble(t, int(seed%3), func(a api) {
		t := a.t
		for _, kind := range []backend.Kind{{GroupVersionKind: widgetKind, Plural: "widgets"}, {GroupVersionKind: deploymentKind, Plural: "deployments"}} {
			if err := a.cluster.Subscribe(t.Context(), kind, func(c backend.Change) { seen = append(seen, fmt.Sprint(c.Object)) }); err != nil {
				t.Fatal(err)
			}
		}
		pause := func() time.Time {
			time.Sleep(time.Duration(random.IntN(2)) * time.Duration(random.Int64N(int64(time.Hour))))
			return time.Now().UTC()
		}
		write := func(method, path, body string) {
			now := pause()
			body = strings.NewReplacer("NOW", now.Format(time.RFC3339), "MICRO", now.Format(metav1.RFC3339Micro), "NANO", now.Format(time.RFC3339Nano),
				"ABROAD", now.In(time.FixedZone("", 3600)).Format(time.RFC3339)).Replace(body)
			pause()
			answer, err := io.ReadAll(a.open(t.Context(), method, path, body).Body)
			if seen = append(seen, string(answer)); err != nil || bytes.Contains(answer, []byte("Failure")) {
				t.Fatalf("%s: %v", answer, err)
			}
		}
		write("POST", widgets, widget("a", `{parts: [{name: "NOW"}], extra: {"at NOW": "MICRO"}}`))
		write("MERGE", widgets+"/a/status", `status: {phase: "since NANO"}`)
		write("MERGE", widgets+"/a", `spec: {extra: {again: "NOW"}}`)
		write("MERGE", widgets+"/a", `spec: {extra: {again: "NOW"}}`)
		write("POST", deployments, `{metadata: {name: a, annotations: {at: "MICRO"}}, spec: `+deploymentSpec+"}")
		write("MERGE", deployments+"/a/status", `status: {conditions: [{type: A, status: "True", lastUpdateTime: "MICRO", lastTransitionTime: "NOW"}]}`)
		write("MERGE", deployments+"/a/status", `status: {conditions: [{type: A, status: "True", lastUpdateTime: "ABROAD"}]}`)
		write("POST", secrets, named("a", `stringData: {at: "NOW"}`))
		write("MERGE", secrets+"/a", `metadata: {labels: {a: b}}`)
		write("POST", leases, named("a", `spec: {renewTime: "MICRO"}`))

		config := &rest.Config{Host: "http://cluster", QPS: -1, Transport: a.cluster.Transport(), ContentConfig: rest.ContentConfig{ContentType: runtime.ContentTypeProtobuf}}
		client := appsclient.NewForConfigOrDie(config).Deployments("default")
		live, err := client.Get(t.Context(), "a", metav1.GetOptions{})
		if err != nil {
			t.Fatal(err)
		}
		live.Status.Conditions[0].LastUpdateTime.Time = pause()
		if _, err := client.UpdateStatus(t.Context(), live, metav1.UpdateOptions{}); err != nil {
			t.Fatal(err)
		}
		if _, err := client.UpdateStatus(t.Context(), live, metav1.UpdateOptions{}); err != nil {
			seen = append(seen, err.Error())
		}
		// A dry run shows what is stored, and not what was remembered of its JSON.
		for _, path := range []string{widgets, deployments, secrets, leases} {
			write("MERGE", path+"/a?dryRun=All", "{}")
		}
	})
	return seen
}

func TestAWriteIsRememberedIntoOtherTimes(t *testing.T) {
	for seed := range uint64(60) {
		t.Setenv(sched.NoShortcuts, "")
		quick := atRandomTimes(t, seed)
		t.Setenv(sched.NoShortcuts, "1")
		for i, want := range atRandomTimes(t, seed) {
			if quick[i] != want {
				t.Fatalf("with seed %d, got\n%s\nand without short cuts\n%s", seed, quick[i], want)
			}
		}
	}
}

func TestARuleAboutTimesJudgesEveryWrite(t *testing.T) {
	const schema = `{type: object, x-kubernetes-validations: [{rule: "self.to - self.from < duration('1m')"}],
		properties: {from: {type: string, format: date-time}, to: {type: string, format: date-time}}}`
	for round, to := range []string{"00:30", "02:00"} {
		inBubble(t, 0, func(a api) {
			a.want(200, "JSONPATCH", definitions+"/widgets.example.com",
				"[{op: add, path: /spec/versions/1/schema/openAPIV3Schema/properties/spec/properties/span, value: "+strings.ReplaceAll(schema, "\t", " ")+"}]")
			a.want([]int{201, 422}[round], "POST", widgets, widget("a", `{span: {from: "2000-01-01T00:00:10Z", to: "2000-01-01T00:`+to+`Z"}}`))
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
