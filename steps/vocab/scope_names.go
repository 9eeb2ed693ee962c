package vocab

import (
	"fmt"
	"maps"
	"slices"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/sim/view"
	"github.com/righting-harness/righting/sim/world"
)

func (s *Scope) knows(what, name string, known []string, cure string) error {
	if s.open || slices.Contains(known, name) {
		return nil
	}
	return source.Unknown(what, name, known, cure)
}

// CheckCluster reports a cluster that no earlier step has started. "" is the first.
func (s *Scope) CheckCluster(name string) error {
	if name == "" {
		if len(s.Clusters) == 0 && !s.open {
			return view.ErrNoCluster
		}
		return nil
	}
	names := make([]string, len(s.Clusters))
	for i, spec := range s.Clusters {
		names[i] = spec.Name
	}
	return s.knows("cluster", name, names, view.CureForCluster)
}

// DeclareTarget notes a new cluster, service or datastore.
func (s *Scope) DeclareTarget(name string) error {
	if name == "" || slices.Contains(s.Targets, name) {
		return fmt.Errorf("the name %q is empty or taken; give each cluster, service and datastore its own", name)
	}
	s.Targets = append(s.Targets, name)
	return nil
}

// DeclareController notes that a step starts one by name, and returns it.
func (s *Scope) DeclareController(name string) (world.Controller, error) {
	c, known := s.controllers[name]
	if !known {
		return c, source.Unknown("controller", name, slices.Collect(maps.Keys(s.controllers)), "register it in Go, or give its command in righting.yaml")
	}
	s.Started = append(s.Started, name)
	return c, nil
}

// SetControllers replaces those that steps may start, once they have been built.
func (s *Scope) SetControllers(controllers map[string]world.Controller) { s.controllers = controllers }

// VirtualTime reports whether all the controllers that steps start by name can run on the virtual clock.
func (s *Scope) VirtualTime() bool {
	return !slices.ContainsFunc(s.Started, func(name string) bool { return !s.controllers[name].VirtualTime() })
}

// AllActors lists those that steps start, and those that they only name, which a registered step may start.
func (s *Scope) AllActors() []string {
	actors := slices.Clone(s.Actors)
	for _, m := range s.mentioned {
		actors = append(actors, m.actor)
	}
	return actors
}
