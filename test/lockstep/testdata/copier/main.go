// Command copier is a controller that needs only the standard library, so that it builds quickly. It copies each key
// of the ConfigMap "source" into a ConfigMap of its own, in map order and under a mutex. QUIRK makes it misbehave.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

type configMap struct {
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Data map[string]string `json:"data"`
}

var (
	configMaps = "https://" + os.Getenv("KUBERNETES_SERVICE_HOST") + "/api/v1/namespaces/default/configmaps"
	oneAtATime sync.Mutex
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	go serveWebhook()
	noteStart()
	for ctx.Err() == nil {
		log.Print(watch(ctx))
		time.Sleep(time.Second)
	}
	create("stopped", "gracefully")
}

func watch(ctx context.Context) error {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, configMaps+"?watch=1&fieldSelector=metadata.name=source", nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for events := json.NewDecoder(response.Body); ; {
		var event struct{ Object configMap }
		if err := events.Decode(&event); err != nil {
			return err
		}
		misbehave(os.Getenv("QUIRK"))
		for key, value := range event.Object.Data {
			go create(key, value)
		}
	}
}

// create tries until the ConfigMap is there, with back-off and jitter.
func create(name, value string) {
	var object configMap
	object.Metadata.Name, object.Data = name, map[string]string{"value": value, "salt": fmt.Sprint(rand.Int())}
	body, _ := json.Marshal(object)
	for pause := time.Second; !post(body); pause = min(2*pause, 1000*time.Second) {
		time.Sleep(pause + rand.N(time.Second))
	}
}

func post(body []byte) bool {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	response, err := http.Post(configMaps, "application/json", bytes.NewReader(body))
	if err != nil {
		log.Print(err)
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusCreated || response.StatusCode == http.StatusConflict
}

// serveWebhook refuses every object.
func serveWebhook() {
	if delay, err := time.ParseDuration(os.Getenv("LISTEN_AFTER")); err == nil {
		time.Sleep(delay)
	}
	certificates := os.TempDir() + "/k8s-webhook-server/serving-certs/"
	if port := os.Getenv("METRICS_PORT"); port != "" {
		go http.ListenAndServeTLS(":"+port, certificates+"tls.crt", certificates+"tls.key", http.NotFoundHandler())
	}
	log.Fatal(http.ListenAndServeTLS(":"+cmp.Or(os.Getenv("WEBHOOK_PORT"), "9443"), certificates+"tls.crt", certificates+"tls.key", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review struct{ Request struct{ UID string } }
		_ = json.NewDecoder(r.Body).Decode(&review)
		fmt.Fprintf(w, `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
			"response": {"uid": %q, "allowed": false, "status": {"message": "the copier objects"}}}`, review.Request.UID)
	})))
}
