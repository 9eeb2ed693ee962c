package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/righting-harness/righting/sim/process"

	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/sim/process/command"
	"github.com/righting-harness/righting/sim/process/lockstep"
	"github.com/righting-harness/righting/sim/world"
)

// controllers are all that a step may start. One that is registered in Go wins over a command of its name.
func (r *Runner) controllers(history *lockstep.History) map[string]world.Controller {
	all := map[string]world.Controller{}
	for name, c := range r.Config.Controllers {
		var launcher process.Launcher = command.Launcher{Place: r.placeOf(c), Dir: r.Config.Dir, Command: c.Command, Args: c.Args, Env: c.Env, PassEnv: c.PassEnv}
		if c.Main != "" {
			launcher = lockstep.Launcher{
				Binary: c.Binary, Place: r.placeOf(c), Dir: r.Config.Dir, Args: c.Args, Env: c.Env, PassEnv: c.PassEnv, Debug: r.Debug, History: history,
			}
		}
		all[name] = world.Controller{Launcher: launcher, Cluster: c.Cluster, AsPod: c.Main != "" || c.Workload != "", Workload: c.Workload}
	}
	maps.Copy(all, r.Vocabulary.Controllers())
	return all
}

func (r *Runner) placeOf(c config.Controller) string {
	return fmt.Sprintf("%s:%d", r.Config.Path, c.Line)
}

// Build builds the controllers that the jobs start, and notes that in r.Config. Workers that are given that Config
// therefore do not build at once, over a program that is running.
func (r *Runner) Build(ctx context.Context, jobs []Job) error {
	for i := range jobs {
		checked := &jobs[i].Checked
		if err := r.build(ctx, checked.Controllers); err != nil {
			return err
		}
		all := r.controllers(nil)
		checked.VirtualTime = checked.VirtualTime && !slices.ContainsFunc(checked.Controllers, func(name string) bool { return !all[name].VirtualTime() })
	}
	return nil
}

func (r *Runner) build(ctx context.Context, names []string) (err error) {
	for _, name := range names {
		c := r.Config.Controllers[name]
		switch _, registered := r.Vocabulary.Controllers()[name]; {
		case registered:
			continue
		case len(c.Build) > 0:
			err, c.Build = command.Build(ctx, name, r.placeOf(c), r.Config.Dir, c.Build), nil
		case c.Main != "" && c.Binary.Path == "":
			c.Binary, err = r.buildMain(ctx, name, c)
		default:
			continue
		}
		if err != nil {
			return err
		}
		r.Config.Controllers = maps.Clone(r.Config.Controllers)
		r.Config.Controllers[name] = c
	}
	return nil
}

func (r *Runner) buildMain(ctx context.Context, name string, c config.Controller) (lockstep.Binary, error) {
	packages := 0
	binary, err := lockstep.Main{Dir: r.Config.Dir, Package: c.Main, Debuggable: r.Debuggable}.Build(ctx, func(string) {
		if packages++; r.Building != nil {
			r.Building(name, packages)
		}
	})
	if err != nil {
		err = fmt.Errorf("%s: the build of %q failed; mend it or its main: %w", r.placeOf(c), name, err)
	}
	return binary, err
}
