package manifest

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/ref"
)

// Loading a large install takes seconds, so a process hands those that it has loaded to its workers.
const (
	largeBytes = 200 << 10
	mostLarge  = 8
)

var large struct {
	sync.Mutex
	loads []Loaded
}

// Loaded is the outcome of loading a path, as it crosses to another process in JSON.
type Loaded struct {
	Key     string
	Objects []placed
	Files   map[string][]byte
	Folders map[string][]string
}

// placed is a ref.Manifest whose place is not lost in JSON.
type placed struct {
	Object *unstructured.Unstructured
	File   string
	Line   int
}

func noteIfLarge(key string, l loaded) {
	size := 0
	for _, data := range l.files {
		size += len(data)
	}
	if size < largeBytes {
		return
	}
	whole := Loaded{Key: key, Files: l.files, Folders: l.folders}
	for _, m := range l.objects {
		whole.Objects = append(whole.Objects, placed{m.Unstructured, m.File, m.Line})
	}
	large.Lock()
	defer large.Unlock()
	large.loads = append(large.loads[max(0, len(large.loads)-mostLarge+1):], whole)
}

// Large returns the latest loads that took long.
func Large() []Loaded {
	large.Lock()
	defer large.Unlock()
	return slices.Clone(large.loads)
}

// Remember spares this process some loads, for as long as their files do not change.
func Remember(loads []Loaded) {
	for _, whole := range loads {
		l := loaded{files: whole.Files, folders: whole.Folders}
		for _, m := range whole.Objects {
			l.objects = append(l.objects, ref.Manifest{Unstructured: m.Object, File: m.File, Line: m.Line})
		}
		paths.Add(whole.Key, l)
	}
}
