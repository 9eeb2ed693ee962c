package wire_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/righting-harness/righting/sim/trace"
	"github.com/righting-harness/righting/sim/wire"
)

func protobuf(t *testing.T, message interface{ Marshal() ([]byte, error) }) string {
	raw, err := message.Marshal()
	if err == nil {
		raw, err = (&runtime.Unknown{Raw: raw}).Marshal()
	}
	if err != nil {
		t.Fatal(err)
	}
	return "k8s\x00" + string(raw)
}

func TestHowRequestsAreRead(t *testing.T) {
	pod := func(verb, name, subresource string) trace.Call {
		return trace.Call{Target: "main", Verb: verb, Kind: "Pod", Namespace: "shop", Name: name, Subresource: subresource}
	}
	named := protobuf(t, &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: "a"}})
	for request, want := range map[string]trace.Call{
		get:                           pod("get", "a", ""),
		"GET " + pods:                 pod("list", "", ""),
		watch:                         pod("watch", "", ""),
		streamingList:                 {Target: "main", Verb: "watch", Kind: "Pod", Namespace: "shop", StreamingList: true},
		create:                        pod("create", "a", ""),
		"POST " + pods + " " + named:  pod("create", "a", ""),
		"POST " + pods + "/a/binding": pod("create", "a", "binding"),
		update:                        pod("update", "a", ""),
		"PATCH " + pods + "/a/status": pod("patch", "a", "status"),
		"DELETE " + pods + "/a":       pod("delete", "a", ""),
		"DELETE " + pods:              pod("deletecollection", "", ""),

		"GET http://main/api/v1/namespaces/shop":    {Target: "main", Verb: "get", Kind: "Namespace", Name: "shop"},
		"GET http://edge/apis/a.io/v1/widgets/blue": {Target: "edge", Verb: "get", Kind: "Widget", Name: "blue"},
		"HEAD http://vault:8200/keys":               {Target: "vault", Verb: "get", Name: "/keys"},
		"POST http://vault/keys":                    {Target: "vault", Verb: "create", Name: "/keys"},
	} {
		run(t, want.Verb, func(f *fixture) {
			f.send(request)
			equal(f, request, f.lastEvent().Call, want)
		})
	}
}

func TestWhichWritesAreConditional(t *testing.T) {
	const put, patch, remove = "PUT " + pods + "/a ", "PATCH " + pods + "/a ", "DELETE " + pods + "/a "
	const versioned = `{"metadata":{"resourceVersion":"7"}}`
	for request, want := range map[string]bool{
		put + versioned:                                                  true,
		put + `{"spec":{"resourceVersion":"7"}}`:                         false,
		patch + "metadata:\n  resourceVersion: '7'":                      true,
		patch + `[{"op":"test","path":"/metadata/resourceVersion"}]`:     true,
		patch + `[{"op":"add","path":"/spec/source/resourceVersion"}]`:   false,
		remove + `{"preconditions":{"resourceVersion":"7"}}`:             true,
		"POST " + pods + " " + versioned:                                 false,
		"PUT http://vault/keys " + versioned:                             false,
		remove + protobuf(t, metav1.NewRVDeletionPrecondition("7")):      true,
		remove + protobuf(t, metav1.NewPreconditionDeleteOptions("uid")): false,
		put + protobuf(t, &metav1.PartialObjectMetadata{}):               false,

		put + protobuf(t, &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "7"}}): true,
	} {
		run(t, fmt.Sprint(want), func(f *fixture) {
			f.send(request)
			equal(f, request, f.lastEvent().Conditional, want)
		})
	}
}

func TestWhatIsRecordedOfAReply(t *testing.T) {
	type record struct {
		status                    int
		asked, name, text, object string
		created                   bool
	}
	for request, want := range map[string]record{
		get:                            {status: 200, asked: "a", name: "a"},
		"PUT " + pods + "/a {}":        {status: 200, asked: "a", name: "a", object: "{}"},
		"PATCH " + pods + "/new {}":    {status: 201, asked: "new", name: "new", object: "{}", created: true},
		"POST " + pods + "/a/token {}": {status: 201, asked: "a", name: "a", object: "{}"},
		"PUT " + pods + "/missing {}":  {status: 404, asked: "missing", name: "missing", text: "it is missing"},

		"PUT " + pods + "/a?dryRun=All {}":                     {status: 200, asked: "a", name: "a", text: "dry run"},
		"POST " + pods + ` {"metadata":{"generateName":"a-"}}`: {status: 201, asked: "a-", name: "a-x7", object: `{"metadata":{"name":"a-x7"}}`, created: true},
	} {
		run(t, want.name, func(f *fixture) {
			r, e := f.send(request), f.lastEvent()
			equal(f, request, record{e.Status, f.observed[0].Asked, e.Name, e.Text, string(e.Object), e.Created}, want)
			contains(f, r.body.String(), want.object)
			equal(f, "events in the trace", len(f.recorder.File().Events), 1)
		})
	}
}

func TestSecretsInRequestsAreRedacted(t *testing.T) {
	const secrets, value = "http://main/api/v1/namespaces/shop/secrets", "Zq8-hunter2-Xw"
	for name, request := range map[string]string{
		"a Secret that was refused": "PUT " + secrets + `/missing {"stringData":{"key":"` + value + `"}}`,
		"a password":                "PUT " + pods + `/a {"spec":{"password":"` + value + `"}}`,
		"a token":                   "POST " + pods + `/a/token {"status":{"token":"` + value + `"}}`,
	} {
		run(t, name, func(f *fixture) {
			f.send(request)
			equal(f, "shown", strings.Contains(f.recorder.Secrets.Redact("it is "+value), value), false)
		})
	}
}

func TestServersAreAskedForPlainJSON(t *testing.T) {
	for accept, want := range map[string]string{
		"application/vnd.kubernetes.protobuf;as=Table": "application/json;as=Table",
		"application/cbor-seq":                         "application/json",
		"application/yaml":                             "application/yaml",
	} {
		run(t, accept, func(f *fixture) {
			f.send(get, "Accept: "+accept)
			f.send(get, "Accept-Encoding: gzip")
			equal(f, "Accept", f.served[0].Header.Get("Accept"), want)
			equal(f, "Accept-Encoding", f.served[1].Header.Get("Accept-Encoding"), "")
		})
	}
}

func TestWhichRequestsWaitForTheScheduler(t *testing.T) {
	const event = "POST http://main/api/v1/namespaces/shop/events {}"
	for _, c := range []struct {
		role             trace.Role
		request, outcome string
		recorded         int
	}{
		{trace.Controller, get, "waiting", 1},
		{trace.StandIn, event, "waiting", 1},
		{trace.Scenario, get, "200", 1},
		{trace.Controller, discovery, "200", 0},
		{trace.Controller, event, "201", 0},
		{trace.Controller, "GET http://nowhere/", "unknown host", 0},
	} {
		run(t, c.outcome, func(f *fixture) {
			equal(f, c.request, f.start(f.t.Context(), f.Connect(&wire.Actor{Role: c.role}), c.request).outcome, c.outcome)
			f.wait(time.Second)
			equal(f, "recorded", len(f.observed), c.recorded)
		})
	}
}

type reconcileSink struct {
	logr.LogSink
	name string
}

func (s reconcileSink) Caller() string { return s.name }

func TestRacingRequestsAreServedInAnOrderThatIgnoresArrival(t *testing.T) {
	type racer struct{ reconcile, request string }
	for name, racers := range map[string][2]racer{
		"path":      {{"", get}, {"", get + "b"}},
		"query":     {{"", get + "?x=1"}, {"", get + "?x=2"}},
		"body":      {{"", update}, {"", conditional}},
		"reconcile": {{"op shop/a", create}, {"op shop/b", create}},
	} {
		var winners []string
		for first := range 2 {
			run(t, name, func(f *fixture) {
				for _, r := range []racer{racers[first], racers[1-first]} {
					f.start(logr.NewContext(f.t.Context(), logr.Logger{}.WithSink(reconcileSink{name: r.reconcile})), f.op, r.request)
				}
				f.wait(time.Second)
				winners = append(winners, f.served[0].URL.String()+f.bodies[0]+f.observed[0].Reconcile)
			})
		}
		if len(winners) == 2 && winners[0] != winners[1] {
			t.Errorf("%s: the first served was %q, then %q", name, winners[0], winners[1])
		}
	}
}

func TestACreateRecordsItsReconcile(t *testing.T) {
	run(t, "create", func(f *fixture) {
		f.start(logr.NewContext(f.t.Context(), logr.Logger{}.WithSink(reconcileSink{name: "op shop/a"})), f.op, create)
		f.wait(time.Second)
		equal(f, "reconcile", f.lastEvent().Reconcile, "op shop/a")
	})
}

func TestASeveredActorReachesNothing(t *testing.T) {
	run(t, "disconnect", func(f *fixture) {
		open, parked := f.send(watch), f.start(f.t.Context(), f.op, update)
		f.op.Disconnect()
		equal(f, "later requests", f.outcomes(get, discovery), killed+" "+killed)
		equal(f, "its watch", open.outcome, killed)
		equal(f, "its parked request", parked.outcome, killed)
		equal(f, "requests served", len(f.served), 1)
		equal(f, "its next life", f.sendAs(f.Connect(&wire.Actor{Name: "op", Life: 2}), get).outcome, "200")
	})
}

func TestEndpoints(t *testing.T) {
	run(t, "a name is taken once", func(f *fixture) {
		contains(f, outcomeOf(f.AddEndpoint("vault", wire.Endpoint{})), `named "vault"`)
		equal(f, "the first one", f.outcomes(callService), "200")
	})
	run(t, "a handler is served over http and https", func(f *fixture) {
		handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _ = json.NewEncoder(w).Encode(r.URL.Path) })
		f.must(f.AddEndpoint("git", wire.Endpoint{Transport: wire.Serve(f.t.Context(), handler)}))
		contains(f, f.send("GET http://git/a").body.String(), `"/a"`)
		contains(f, f.send("GET https://git/b").body.String(), `"/b"`)
	})
}

// client-go draws a watch's timeout at random.
func TestATimeoutDoesNotAffectTheOrder(t *testing.T) {
	var winners []string
	for _, timeout := range []string{"1", "9"} {
		run(t, timeout, func(f *fixture) {
			f.start(f.t.Context(), f.op, get+"?timeoutSeconds="+timeout+"&x=a")
			f.send(get + "?timeoutSeconds=5&x=b")
			winners = append(winners, f.served[0].URL.Query().Get("x"))
		})
	}
	if len(slices.Compact(winners)) != 1 {
		t.Errorf("the first served was %v", winners)
	}
}

func TestACallerThatGivesUpOnAHealthyServerIsNotRecorded(t *testing.T) {
	run(t, "gives up", func(f *fixture) {
		f.addStuckService()
		r := f.send(callStuck)
		r.cancel()
		f.wait(time.Second)
		equal(f, "outcome", r.outcome, "cancelled")
		equal(f, "recorded", len(f.observed), 0)
	})
}
