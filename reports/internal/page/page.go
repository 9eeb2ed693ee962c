// Package page builds index.html: one file, of bounded size, that needs no network.
//
// The results go in as JSON, which the scripts in assets turn into elements. They never parse
// HTML, and the page's security policy allows no other script.
//
// It is internal to Righting: its exports are no promise.
package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

//go:embed assets
var assets embed.FS

// Content is what the page shows.
type Content struct {
	Report   *result.Report
	Outcome  string
	Totals   string
	Facts    []string
	Troubles []string
	Runs     []Run
}

// Run is a scenario or a finding.
type Run struct {
	result.Scenario
	// Slug becomes the run's link, with a number added if another has it.
	Slug    string `json:"slug"`
	Replay  string `json:"replayCommand,omitempty"`
	Setting string `json:"setting,omitempty"`
	Cures   string `json:"cures,omitempty"`
	// Cause and Evidence are set for a finding.
	Cause    string `json:"cause,omitempty"`
	Evidence string `json:"evidence,omitempty"`
}

// Loader reads the trace that a Run names.
type Loader func(name string) (trace.File, error)

// Render returns the page.
func Render(content Content, load Loader) ([]byte, error) {
	data, err := collect(content, load)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(data) // It escapes "<", so no text can end the script element.
	if err != nil {
		return nil, err
	}
	style, err := join("assets/*.css")
	if err != nil {
		return nil, err
	}
	script, err := join("assets/*.js")
	if err != nil {
		return nil, err
	}
	script = "\"use strict\";\n" + script + "start();\n"
	layout, err := template.ParseFS(assets, "assets/index.html")
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = layout.Execute(&b, struct {
		Outcome, Totals, Policy string
		Style                   template.CSS
		Script, Data            template.JS
	}{
		data.Outcome, data.Totals,
		fmt.Sprintf("default-src 'none'; img-src data:; style-src '%s'; script-src '%s'", digest(style), digest(script)),
		template.CSS(style), template.JS(script), template.JS(encoded),
	})
	return b.Bytes(), err
}

func join(pattern string) (string, error) {
	names, err := fs.Glob(assets, pattern)
	if err != nil {
		return "", err
	}
	var all []byte
	for _, name := range names {
		content, err := assets.ReadFile(name)
		if err != nil {
			return "", err
		}
		all = append(append(all, content...), '\n')
	}
	// A browser drops the carriage returns of a Windows checkout before it checks the digest.
	return string(bytes.ReplaceAll(all, []byte("\r"), nil)), nil
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
