// Package config reads righting.yaml.
//
// It is internal to Righting: its exports are no promise.
package config

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/internal/yamldoc"
	"github.com/righting-harness/righting/sim/process/lockstep"
)

// Name is the file that is read from the current folder when no other is named.
const Name = "righting.yaml"

// File is righting.yaml. It is plain data, and crosses to worker processes as JSON.
type File struct {
	// Path is as the user gave it, and empty if there is no file.
	Path string `json:"path,omitempty"`
	// Dir is the file's folder, absolute. Commands run there.
	Dir         string                `json:"dir,omitempty"`
	Controllers map[string]Controller `json:"controllers,omitempty"`
	Kind        Kind                  `json:"kind,omitzero"`
	// Accept holds the reason for each finding that is to stand, by its ID.
	Accept map[string]string `json:"accept,omitempty"`
}

// Controller is a controller given as a Go main package, or as a command.
type Controller struct {
	// Line is where the file names it.
	Line int `json:"line,omitempty"`
	// Main is a package, or PACKAGE@VERSION. Its Args are as the words of a Command. Binary is set once it has been built.
	Main   string          `json:"main,omitempty"`
	Args   []string        `json:"args,omitempty"`
	Binary lockstep.Binary `json:"binary,omitzero"`
	// Workload names the installed one that says how it starts. A Main needs that only where several could be its own.
	Workload string `json:"workload,omitempty"`
	// Build is run once, before the first start.
	Build []string `json:"build,omitempty"`
	// Command and the values of Env may hold placeholders: see command.Expand.
	Command []string          `json:"command"`
	Env     map[string]string `json:"env,omitempty"`
	// PassEnv names the variables that it inherits, beyond the usual. A name that ends in * is a prefix.
	PassEnv []string `json:"passEnv,omitempty"`
	// Cluster is the one that its kubeconfig names; "" is the first.
	Cluster string `json:"cluster,omitempty"`
}

// Kind holds the settings of the kind backend.
type Kind struct {
	NodeImage string `json:"nodeImage,omitempty"`
}

// Load reads a file, or with an empty path the one in the current folder. If that one is absent, the result is the
// zero File.
func Load(path string) (File, error) {
	required := path != ""
	if !required {
		path = Name
	}
	data, err := source.Read(nil, path)
	if errors.Is(err, fs.ErrNotExist) && !required {
		return File{}, nil
	}
	if err != nil {
		return File{}, source.Unreadable(path, err)
	}
	file, err := Parse(path, data)
	if err != nil {
		return File{}, err
	}
	if file.Dir, err = filepath.Abs(filepath.Dir(path)); err != nil {
		return File{}, source.Unreadable(path, err)
	}
	return file, nil
}

// Parse reads the text of a file, and leaves Dir unset.
func Parse(path string, data []byte) (File, error) {
	d := decoder{&source.Problems{File: path}}
	file := File{Path: path}
	for i, document := range yamldoc.Read(data, 1, d.Problems) {
		if i > 0 {
			d.Add(document.Line, "a second YAML document starts here; join it to the first")
			break
		}
		d.file(document.Node, &file)
	}
	return file, d.Err()
}
