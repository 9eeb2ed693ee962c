package miniatures

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/righting-harness/righting"
)

// backend is the state of a scenario's fake of a system outside Kubernetes.
type backend struct {
	sync.Mutex
	entries map[string]string
}

func serve(w *righting.World, handle func(*backend, http.ResponseWriter, *http.Request)) error {
	b := righting.State[backend](w)
	b.entries = map[string]string{}
	return w.Serve("backend", http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		b.Lock()
		defer b.Unlock()
		handle(b, out, r)
	}))
}

func addAlertingService(s *righting.Suite) {
	s.Step(`an alerting service`, `an alerting service`, func(w *righting.World, _ righting.Args) error {
		return serve(w, func(b *backend, out http.ResponseWriter, r *http.Request) {
			switch r.Method {
			case http.MethodPost:
				id := rand.Text()
				b.entries["/alerts/"+id] = r.Header.Get("Tag")
				_, _ = io.WriteString(out, id)
			case http.MethodDelete:
				delete(b.entries, r.URL.Path)
			case http.MethodGet:
				for path, tag := range b.entries {
					if tag == r.Header.Get("Tag") {
						_, _ = io.WriteString(out, path[len("/alerts/"):])
						return
					}
				}
			}
		})
	})
	s.Check(`the alerting service holds {int} alert(s)`, `the alerting service holds 1 alert`, func(w *righting.World, a righting.Args) error {
		b := righting.State[backend](w)
		b.Lock()
		defer b.Unlock()
		if len(b.entries) != a.Int(0) {
			return fmt.Errorf("it holds %d", len(b.entries))
		}
		return nil
	})
}
