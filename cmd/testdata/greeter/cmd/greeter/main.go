// Command greeter is an operator that needs only the standard library, so that it builds quickly. It gives each Greeting
// a ConfigMap. Its bug is that it gives up on a Greeting whose ConfigMap it once fails to make.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"
)

var (
	word   = flag.String("word", "", "what to say")
	server = "https://" + os.Getenv("KUBERNETES_SERVICE_HOST")
	given  = map[string]bool{}
)

func main() {
	flag.Parse()
	for ; ; time.Sleep(time.Second) {
		response, err := http.Get(server + "/apis/example.com/v1/greetings?watch=1")
		if err != nil {
			continue
		}
		for events := json.NewDecoder(response.Body); response.StatusCode == http.StatusOK; {
			var event struct {
				Type   string
				Object struct {
					Metadata struct{ Namespace, Name, UID string }
				}
			}
			if events.Decode(&event) != nil {
				break
			}
			if m := event.Object.Metadata; event.Type == "ADDED" && !given[m.UID] {
				given[m.UID] = true
				greet(m.Namespace, m.Name, m.UID)
			}
		}
		response.Body.Close()
	}
}

func greet(namespace, name, uid string) {
	owner := fmt.Sprintf(`{"apiVersion": "example.com/v1", "kind": "Greeting", "name": %q, "uid": %q}`, name, uid)
	err := send(http.MethodPost, "/api/v1/namespaces/"+namespace+"/configmaps", "application/json",
		fmt.Sprintf(`{"metadata": {"name": %q, "ownerReferences": [%s]}, "data": {"word": %q}}`, name, owner, *word))
	if err != nil {
		log.Print("giving up: ", err)
		return
	}
	for send(http.MethodPatch, "/apis/example.com/v1/namespaces/"+namespace+"/greetings/"+name+"/status", "application/merge-patch+json",
		`{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`) != nil {
		time.Sleep(10 * time.Second)
	}
}

func send(method, path, contentType, body string) error {
	request, err := http.NewRequest(method, server+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if status := response.StatusCode; status >= 400 && status != http.StatusConflict && status != http.StatusNotFound {
		return fmt.Errorf("%s", response.Status)
	}
	return nil
}
