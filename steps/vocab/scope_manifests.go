package vocab

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/righting-harness/righting/internal/gomodule"
	"github.com/righting-harness/righting/internal/input/manifest"
	"github.com/righting-harness/righting/sim/change"
	"github.com/righting-harness/righting/sim/oracle"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/shipped"
	"github.com/righting-harness/righting/sim/view"
)

// Load implements world.Input.
func (s *Scope) Load(relative string) ([]ref.Manifest, error) {
	fsys, name, err := s.locate(relative)
	if err != nil {
		return nil, result.BadInput("%v", err)
	}
	return s.noteFiles(manifest.Load(fsys, name))
}

// LoadShipped implements world.Input.
func (s *Scope) LoadShipped(relative string, values []string) ([]ref.Manifest, error) {
	fsys, name, err := s.locate(relative)
	values = slices.Clone(values)
	for i := 0; i < len(values) && err == nil; i++ {
		_, values[i], err = s.locate(values[i])
	}
	if err != nil {
		return nil, result.BadInput("%v", err)
	}
	return s.noteFiles(manifest.LoadShipped(fsys, name, values))
}

func (s *Scope) noteFiles(manifests []ref.Manifest, files []string, err error) ([]ref.Manifest, error) {
	for _, file := range files {
		if !slices.Contains(s.Files, file) && !gomodule.Holds(file) {
			s.Files = append(s.Files, file)
		}
	}
	return manifests, err
}

// locate also takes MODULE@VERSION/PATH, unless that is a path beside the feature.
func (s *Scope) locate(path string) (fs.FS, string, error) {
	fsys, name, err := s.Scenario.Locate(s.bundled, path)
	if !gomodule.Names(path) {
		return fsys, name, err
	}
	if _, absent := os.Stat(name); err == nil && absent == nil {
		return fsys, name, nil
	}
	module, within, err := gomodule.Find(context.Background(), path)
	return nil, filepath.Join(module.Dir, within), err
}

// Parse implements world.Input.
func (s *Scope) Parse(block ref.Block) ([]ref.Manifest, error) {
	return manifest.Parse(s.Scenario.File, block.Line, []byte(block.Content))
}

// checkManifestsOf reads what an action will apply, and notes the kinds that it defines.
func (s *Scope) checkManifestsOf(action plan.Action) error {
	switch a := action.(type) {
	case change.Apply:
		manifests, err := s.Load(a.Path)
		return errors.Join(err, s.checkManifests(a.Cluster, manifests), s.checkServed(manifests))
	case change.ApplyBlock:
		manifests, err := s.Parse(a.Block)
		return errors.Join(err, s.checkManifests(a.Cluster, manifests), s.checkServed(manifests))
	case change.Install:
		manifests, err := s.LoadShipped(a.Path, a.ValueFiles())
		s.open = s.open || err != nil // or each use of its kinds would be reported too
		s.kindsMayCome = s.kindsMayCome || shipped.DefinesKinds(manifests)
		if change.NeedCertManager(manifests) {
			manifests = append(change.CertManager{}.Definitions(), manifests...)
		}
		return errors.Join(err, s.checkManifests(a.Cluster, manifests))
	case change.CertManager:
		return s.checkManifests(a.Cluster, a.Definitions())
	}
	return nil
}

func (s *Scope) checkManifests(cluster string, manifests []ref.Manifest) error {
	s.kinds = append(s.kinds, view.DefinedKinds(manifests)...)
	problems := []error{s.CheckCluster(cluster)}
	for _, m := range manifests {
		if err := oracle.TooManyPods(m.GetKind(), m.Unstructured); err != nil {
			problems = append(problems, result.BadInput("%s:%d: %v; ask for fewer", m.File, m.Line, err))
		}
	}
	return errors.Join(problems...)
}

func (s *Scope) checkServed(manifests []ref.Manifest) error {
	var problems []error
	for _, m := range manifests {
		if _, known := s.kinds.Find(m.GroupVersionKind()); !known && !s.open && !s.kindsMayCome {
			problems = append(problems, view.Unserved(m, s.kinds))
		}
	}
	return errors.Join(problems...)
}
