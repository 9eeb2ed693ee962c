// Package workload is the small program inside every test image on kind. The kubelet stand-in acts out the same
// command line, so a pod whose command is "/workload fail --after 2s" behaves alike on every backend.
//
// It is internal to Righting: its exports are no promise.
package workload

import _ "embed" // for the program's source

var (
	//go:embed command.go
	commandSource string
	//go:embed program.go
	programSource string
)

const mainSource = `package main

import (
	"os"

	"program/workload"
)

func main() { os.Exit(workload.Main(os.Args[1:])) }
`

// Source returns the files, by slash-separated path, of a module that builds the program from the standard library alone.
func Source() map[string]string {
	return map[string]string{
		"go.mod":              "module program\n\ngo 1.22\n",
		"main.go":             mainSource,
		"workload/command.go": commandSource,
		"workload/program.go": programSource,
	}
}
