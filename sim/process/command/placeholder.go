package command

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/righting-harness/righting/internal/source"
)

// Placeholder is {{Type}} or {{Type:Name}} in a command or its environment.
type Placeholder struct {
	Type Type
	Name string
}

// Type is what a placeholder stands for.
type Type string

// The types of placeholder.
const (
	// Port is a free port, and another one for each name.
	Port Type = "port"
	// Kubeconfig is the path of a kubeconfig for the controller's cluster, or for the named one.
	Kubeconfig Type = "kubeconfig"
	// WebhookPort is where the controller is to serve its webhooks.
	WebhookPort Type = "webhookPort"
	// CertDir is a folder with tls.crt, tls.key and ca.crt, for serving webhooks.
	CertDir Type = "certDir"
	// TempDir is an empty folder that lasts for one start.
	TempDir Type = "tempDir"
	// Service is the URL of the named service.
	Service Type = "service"
	// Datastore is the host and port of the named datastore.
	Datastore Type = "datastore"
)

// Go templates, such as kubectl's {{.metadata.name}}, do not match and pass through.
var placeholder = regexp.MustCompile(`\{\{\s*([A-Za-z]\w*)\s*(?::([^{}]*))?\}\}`)

// Expand replaces each placeholder of text by its value.
func Expand(text string, value func(Placeholder) (string, error)) (string, error) {
	var errs []error
	expanded := placeholder.ReplaceAllStringFunc(text, func(written string) string {
		parts := placeholder.FindStringSubmatch(written)
		p := Placeholder{Type(parts[1]), strings.TrimSpace(parts[2])}
		if p.Type == "end" || p.Type == "else" {
			return written
		}
		if !p.known() {
			errs = append(errs, fmt.Errorf("%s is no placeholder; use {{port}}, {{port:NAME}}, {{kubeconfig}}, {{kubeconfig:CLUSTER}}, "+
				"{{webhookPort}}, {{certDir}}, {{tempDir}}, {{service:NAME}} or {{datastore:NAME}}", source.Quote(written)))
			return written
		}
		filled, err := value(p)
		errs = append(errs, err)
		return filled
	})
	return expanded, errors.Join(errs...)
}

func (p Placeholder) known() bool {
	switch p.Type {
	case Port, Kubeconfig:
		return true
	case WebhookPort, CertDir, TempDir:
		return p.Name == ""
	case Service, Datastore:
		return p.Name != ""
	}
	return false
}
