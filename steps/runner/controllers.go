package runner

import (
	"context"
	"fmt"
	"maps"

	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/sim/process/command"
	"github.com/righting-harness/righting/sim/world"
)

// controllers are all that a step may start. One that is registered in Go wins over a command of its name.
func (r *Runner) controllers() map[string]world.Controller {
	all := map[string]world.Controller{}
	for name, c := range r.Config.Controllers {
		launcher := command.Launcher{Place: r.placeOf(c), Dir: r.Config.Dir, Command: c.Command, Env: c.Env, PassEnv: c.PassEnv}
		all[name] = world.Controller{Launcher: launcher, Cluster: c.Cluster}
	}
	maps.Copy(all, r.Vocabulary.Controllers())
	return all
}

func (r *Runner) placeOf(c config.Controller) string {
	return fmt.Sprintf("%s:%d", r.Config.Path, c.Line)
}

// Build runs the build of each command that the jobs start, and removes it from r.Config. Workers that are given
// that Config therefore do not build at once, over a program that is running.
func (r *Runner) Build(ctx context.Context, jobs []Job) error {
	for _, job := range jobs {
		for _, name := range job.Checked.Controllers {
			if _, err := r.built(ctx, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// built returns a controller that is ready to start.
func (r *Runner) built(ctx context.Context, name string) (world.Controller, error) {
	c := r.Config.Controllers[name]
	if _, registered := r.Vocabulary.Controllers()[name]; !registered && len(c.Build) > 0 {
		if err := command.Build(ctx, name, r.placeOf(c), r.Config.Dir, c.Build); err != nil {
			return world.Controller{}, err
		}
		c.Build = nil
		r.Config.Controllers = maps.Clone(r.Config.Controllers)
		r.Config.Controllers[name] = c
	}
	return r.controllers()[name], nil
}
