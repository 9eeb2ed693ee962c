package starter

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"text/template"

	"github.com/righting-harness/righting/internal/input/config"
)

//go:embed *.tmpl
var templates embed.FS

// Write adds righting.yaml and a first feature to the project in dir, and tells out what it did. It keeps any file that
// is there.
func Write(dir string, out io.Writer) error {
	p, err := inspect(os.DirFS(dir))
	if err != nil {
		return err
	}
	all, err := template.New("").Funcs(template.FuncMap{"quote": strconv.Quote}).ParseFS(templates, "*.tmpl")
	if err != nil {
		return err
	}
	var report bytes.Buffer
	for _, file := range []struct{ name, template string }{{config.Name, "config.tmpl"}, {"features/" + p.Name + ".feature", "feature.tmpl"}} {
		var text bytes.Buffer
		if err := all.ExecuteTemplate(&text, file.template, p); err != nil {
			return err
		}
		switch err := create(filepath.Join(dir, file.name), text.Bytes()); {
		case errors.Is(err, fs.ErrExist):
			fmt.Fprintf(&report, "kept   %s, which was already there\n", file.name)
		case err != nil:
			return err
		default:
			fmt.Fprintf(&report, "wrote  %s\n", file.name)
		}
	}
	for _, s := range p.Samples {
		if s.Goal == "" {
			p.notes = append(p.notes, fmt.Sprintf("The scenarios for %s check only that the operator writes something; say there what it makes of one.", s.Kind))
		}
	}
	for _, note := range p.notes {
		fmt.Fprintln(&report, note)
	}
	fmt.Fprintln(&report, "Next: righting run")
	_, err = report.WriteTo(out)
	return err
}

func create(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(name) // half a file would be kept by the next attempt
	}
	return err
}
