package fates

import (
	_ "embed"

	"github.com/righting-harness/righting/clusters/internal/cache"
	"github.com/righting-harness/righting/clusters/internal/gobuild"
	"github.com/righting-harness/righting/clusters/internal/workload"
	"github.com/righting-harness/righting/clusters/kind/internal/fates/prelude"
	"github.com/righting-harness/righting/clusters/kind/internal/images"
)

//go:embed prelude/prelude.go
var preludeSource string

const initSource = `package main

import (
	"os"

	"program/prelude"
	"program/workload"
)

func init() { os.Setenv(workload.FateFileVariable, prelude.AwaitVerdict()) }
`

// Program returns the workload, with the prelude before it.
func Program() images.Program {
	files := workload.Source()
	files["prelude/prelude.go"], files["init.go"] = preludeSource, initSource
	return images.Program{Name: "workload", Module: gobuild.Module{Name: "workload", Files: files, Programs: map[string]string{"workload": "."}}}
}

// Config returns how the workload runs under the name of an image, which is given in full.
func Config(image string) images.Config {
	return images.Config{Entrypoint: []string{workload.Path}, Env: []string{prelude.ImageVariable + "=" + cache.Key(image)}}
}
