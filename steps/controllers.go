package steps

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting/sim/process"
)

const (
	// startLimit is how long a step waits for its controllers to be ready. One that is not yet is left to go on trying.
	startLimit  = time.Minute
	maxReplicas = 10
)

const runningPattern = `the controller {string} is running( in cluster {cluster})( with {int} replica(s))`

func controllerSteps() []definition {
	return append(installSteps(), []definition{{
		pattern: runningPattern, example: `the controller "db" is running`,
		doc:   `Starts a controller that was registered in Go or named in righting.yaml. Further replicas are "db-2", "db-3" and so on.`,
		check: checkController,
		act: func(w *World, a Args) error {
			for _, name := range replicaNames(a) {
				w.ledger.addReplica(name, a.Text(0))
				if err := w.startNamed(a.Text(0), name, a.Text(1)); err != nil {
					return err
				}
			}
			return nil
		},
	}, {
		pattern: variablePattern, example: `the environment variable DB_IMAGE is "db:1.2"`,
		doc: "For the rest of the scenario, in every controller that starts from now on.",
		act: func(w *World, a Args) error { return w.setVariable(a.Text(0), a.Text(1)) },
	}, {
		pattern: `{actor} reconciles one object at a time`, example: `"db" reconciles one object at a time`,
		doc: "The way out for a controller that holds a sync.Mutex across API calls, which virtual time cannot wait on.",
		act: onProcess(func(w *World, _ *process.Process, a Args) error {
			for _, p := range w.replicasOf(a.Text(0)) {
				p.Serialize()
			}
			return nil
		}),
	}}...)
}

func replicaNames(a Args) []string {
	names := []string{a.Text(0)}
	for n := 2; n <= a.count(2); n++ {
		names = append(names, a.Text(0)+"-"+strconv.Itoa(n))
	}
	return names
}

func checkController(s *scope, a Args) error {
	if replicas := a.count(2); replicas < 1 || replicas > maxReplicas {
		return fmt.Errorf("a controller has from 1 to %d replicas, not %d", maxReplicas, replicas)
	}
	name := a.Text(0)
	s.actors = append(s.actors, replicaNames(a)...)
	if _, registered := s.runner.Vocabulary.controllers[name]; !registered {
		c, configured := s.runner.Config.Controllers[name]
		if !configured {
			known := slices.AppendSeq(slices.Collect(maps.Keys(s.runner.Vocabulary.controllers)), maps.Keys(s.runner.Config.Controllers))
			return unknown("controller", name, known, "register it in Go, or give its command in righting.yaml")
		}
		s.realClock = true
		return s.checkCluster(cmp.Or(a.Text(1), c.Cluster))
	}
	return s.checkCluster(a.Text(1))
}

// startNamed starts one replica of a registered or configured controller.
func (w *World) startNamed(controller, name, cluster string) error {
	c, registered := w.runner.Vocabulary.controllers[controller]
	if !registered {
		return w.startCommand(controller, name, cluster)
	}
	if cluster != "" {
		c.Cluster = cluster
	}
	return w.startManager(controller, name, c)
}

// Start starts a controller. The step that calls it ends once the controller is ready, or after startLimit.
func (w *World) Start(name string, c Controller) error {
	return w.startManager(name, name, c)
}

func (w *World) startManager(controller, name string, c Controller) error {
	cluster, err := w.cluster(c.Cluster)
	if err != nil {
		return err
	}
	home := cluster
	if c.Home != "" {
		if home, err = w.cluster(c.Home); err != nil {
			return err
		}
	}
	as, err := w.identityOf(controller, cluster.name)
	if err = cmp.Or(err, w.fenceKubeconfig()); err != nil {
		return err
	}
	router := w.webhooksOf(cluster.name)
	_, err = w.launch(process.Spec{Name: name, Home: home.name, Manager: true, Main: func(ctx context.Context, life *process.Life) error {
		var options manager.Options
		if c.Options != nil {
			options = c.Options()
		}
		options.WebhookServer = router.NewServer(life.Actor.Alive())
		options.LeaderElectionNamespace = cmp.Or(options.LeaderElectionNamespace, as.home())
		config := life.Config(cluster.name)
		config.Transport = w.actAs(as, config.Transport)
		return life.RunManager(ctx, config, options, c.Setup)
	}})
	return err
}

// Run starts a program that is meant to end.
func (w *World) Run(name string, main func(context.Context, *process.Life) error) (*process.Life, error) {
	return w.launch(process.Spec{Name: name, OneShot: true, Main: main})
}

// launch starts a process. A one-shot program may take the name of one that has ended.
func (w *World) launch(spec process.Spec) (*process.Life, error) {
	p := w.findProcess(spec.Name)
	switch {
	case spec.Name == "" || spec.Name == userName:
		return nil, badInput("%q cannot be a controller's name; choose another", spec.Name)
	case p == nil:
		p = w.host.New(spec)
		w.processes, w.startedAt[p.Name] = append(w.processes, p), w.step.Line
	case p.Running() || !p.OneShot || !spec.OneShot:
		return nil, badInput("%q has been started already; give each controller its own name", spec.Name)
	default:
		p.SetMain(spec.Main)
	}
	w.start(p)
	return p.Life(), nil
}

func (w *World) start(p *process.Process) {
	p.Start()
	if !p.OneShot {
		w.starting = append(w.starting, p)
	}
}

// awaitStarts waits for the controllers that the last step started.
func (w *World) awaitStarts() error {
	if len(w.starting) == 0 {
		return nil
	}
	starting := w.starting
	w.starting = nil
	_, err := w.Wait(startLimit, func() bool {
		for len(starting) > 0 && !starting[0].Life().Starting() {
			starting = starting[1:]
		}
		return len(starting) == 0
	})
	return err
}

func (w *World) findProcess(name string) *process.Process {
	if at := slices.IndexFunc(w.processes, func(p *process.Process) bool { return p.Name == name }); at >= 0 {
		return w.processes[at]
	}
	return nil
}

// replicasOf lists the processes of a controller, or the one of a replica.
func (w *World) replicasOf(name string) []*process.Process {
	return slices.DeleteFunc(slices.Clone(w.processes), func(p *process.Process) bool {
		return p.Name != name && w.ledger.controllerOf(p.Name) != name
	})
}

func (w *World) checkActor(name string) error {
	if w.findProcess(name) != nil {
		return nil
	}
	names := make([]string, len(w.processes))
	for i, p := range w.processes {
		names[i] = p.Name
	}
	return unknown("controller", name, names, cureForActor)
}

// onProcess makes the action of a step whose first placeholder is a controller that has been started.
func onProcess(act func(*World, *process.Process, Args) error) func(*World, Args) error {
	return func(w *World, a Args) error {
		if err := w.checkActor(a.Text(0)); err != nil {
			return err
		}
		return act(w, w.findProcess(a.Text(0)), a)
	}
}
