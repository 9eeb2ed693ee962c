package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/command"
)

// Build runs the build of each command that the jobs start, and removes it from r.Config. Workers that are given
// that Config therefore do not build at once, over a program that is running.
func (r *Runner) Build(ctx context.Context, jobs []Job) error {
	for _, job := range jobs {
		for _, step := range job.Scenario.Steps {
			if b, err := r.Vocabulary.bindStep(step.Text); err == nil && b.pattern == runningPattern && !b.custom {
				if err := r.build(ctx, b.values[0].text); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *Runner) build(ctx context.Context, controller string) error {
	c := r.Config.Controllers[controller]
	if _, registered := r.Vocabulary.controllers[controller]; registered || len(c.Build) == 0 {
		return nil
	}
	if err := command.Build(ctx, r.Config, controller); err != nil {
		return err
	}
	c.Build = nil
	r.Config.Controllers = maps.Clone(r.Config.Controllers)
	r.Config.Controllers[controller] = c
	return nil
}

// startCommand starts one replica of a controller that righting.yaml names.
func (w *World) startCommand(controller, name, clusterName string) error {
	if err := w.runner.build(w.ctx, controller); err != nil {
		return err
	}
	file, c := w.runner.Config, w.runner.Config.Controllers[controller]
	cluster, err := w.cluster(cmp.Or(clusterName, c.Cluster))
	if err != nil {
		return err
	}
	as, err := w.identityOf(controller, cluster.name)
	if err != nil {
		return err
	}
	router := w.webhooksOf(cluster.name)
	_, err = w.launch(process.Spec{Name: name, Home: cluster.name, Main: func(running context.Context, life *process.Life) error {
		alive, cutOff := life.Actor.Alive(), false
		err := command.Program{
			Place: fmt.Sprintf("%s:%d", file.Path, c.Line), Dir: file.Dir, Command: c.Command,
			Env: c.Env, PassEnv: c.PassEnv, StepEnv: w.stepVariables(),
			Cluster: cluster.name, Namespace: as.home(),
			Reach: commandReach{life, cluster.name, w.actAs(as, life.Transport(cluster.name))},
			Log:   life.Log, Secrets: &w.trace.Secrets, Ready: life.MarkReady,
			Webhooks: func(server http.RoundTripper) { router.Add(alive, server) },
			CutOff:   func() { cutOff = true },
		}.Run(running, alive)
		if running.Err() != nil {
			return err
		}
		if err == nil {
			err = errors.New("exit status 0")
		}
		if cutOff {
			return fmt.Errorf("%w: %w", process.ErrCutOff, err)
		}
		return err
	}})
	return err
}

// commandReach is a life whose own cluster may know it as a service account.
type commandReach struct {
	*process.Life
	cluster string
	own     http.RoundTripper
}

func (r commandReach) Transport(target string) http.RoundTripper {
	if target == r.cluster {
		return r.own
	}
	return r.Life.Transport(target)
}
