package sched

import (
	"strings"
	"testing"
)

func TestDiagnosis(t *testing.T) {
	for _, c := range []struct{ state, place, want string }{
		{"sync.Mutex.Lock", "a.go:1", "a.go:1 waits for a mutex"},
		{"sync.RWMutex.RLock", "a.go:1", "a.go:1 waits for a mutex"},
		{"IO wait", "a.go:1", "a.go:1 does real I/O"},
		{"syscall", "a.go:1", "a.go:1 does real I/O"},
		{"chan send", "a.go:1", "a.go:1 waits on a channel"},
		{"select", "a.go:1", "a.go:1 waits on a channel"},
		{"runnable", "a.go:1", "a.go:1 spins"},
		{"IO wait", "", "a goroutine in a library does real I/O"},
	} {
		durable := Goroutine{State: "select (durable)", Place: "b.go:2"}
		goroutines := []Goroutine{durable, {State: "runnable"}, {State: c.state, Place: c.place}, durable}
		if c.place != "" {
			goroutines = append(goroutines, Goroutine{State: "runnable"})
		}
		if got := diagnose(goroutines); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q in it", c.state, got, c.want)
		}
	}
}

func TestIsUserCode(t *testing.T) {
	defer func(original func() string) { mainHost = original }(mainHost)
	mainHost = func() string { return "shop" }
	const righting = "github.com/righting-harness/righting/"
	for function, want := range map[string]bool{
		"main.run": true,
		"example.com/shop/controller.(*Reconciler).Reconcile": true,
		"shop/controller.reconcile":                           true,
		"shop.(*Reconciler).Reconcile":                        true,
		"shop.reconcile":                                      true,
		"sigs.k8s.io/cluster-api/controllers.reconcile":       true,
		righting + "controllers/fleet.reconcile":              true,
		righting + "sim/wire_test.TestRules":                  true,

		"":                                    false,
		"time.Sleep(0x1)":                     false,
		"shopping.run":                        false,
		"net/http.(*Client).Do":               false,
		"k8s.io/client-go/rest.(*Request).Do": false,
		"sigs.k8s.io/controller-runtime/pkg/client.New": false,
		righting + "sim/wire.callSite":                  false,
		righting + "clusters/simulated.New":             false,
	} {
		if got := IsUserCode(function); got != want {
			t.Errorf("IsUserCode(%q) = %v", function, got)
		}
	}
}

func TestPlaceOf(t *testing.T) {
	const library = "goroutine 7 [select]:\nk8s.io/client-go/rest.(*Request).Do(0x1)\n\t/mod/request.go:10 +0x1f\n"
	for frames, want := range map[string]string{
		"": "",
		"example.com/shop.get(...)\n\t/src/get.go:3\nexample.com/shop.run()\n\t/src/run.go:9 +0x2": "/src/get.go:3",
		"created by main.run in goroutine 1\n\t/src/main.go:5 +0x2":                                "/src/main.go:5",
	} {
		if got := PlaceOf(library + frames); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
