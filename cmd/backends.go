package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/righting-harness/righting/steps/runner"

	"github.com/spf13/cobra"

	"github.com/righting-harness/righting/internal/backends"
	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/worker"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/result"
)

var backendNames = []string{"sim", "envtest", "kind"}

func (a *app) backend(name string, settings config.File) (backend.Backend, error) {
	switch b := backends.New(name); {
	case b != nil:
		return b, nil
	case name != "kind":
		return nil, fmt.Errorf("there is no backend %q; choose sim, envtest or kind", name)
	case a.Kind == nil:
		return nil, trouble{errors.New("this program was built without the kind backend; set Kind to kind.New in its cmd.Options")}
	}
	return a.Kind(settings.Kind.NodeImage), nil
}

// usable says why a backend cannot run here.
func usable(ctx context.Context, backend backend.Backend) error {
	if err := backend.Check(ctx); err != nil {
		return trouble{fmt.Errorf("the %s backend cannot run here: %w", backend.Traits().Name, err)}
	}
	return nil
}

func (a *app) runner(settings worker.Settings) (*runner.Runner, error) {
	backend, err := a.backend(settings.Backend, settings.Config)
	return &runner.Runner{Vocabulary: a.vocabulary(), Backend: backend, Bundled: a.Features, Config: settings.Config}, err
}

func (a *app) workerCommand() *cobra.Command {
	return &cobra.Command{Use: worker.Command, Hidden: true, Args: cobra.NoArgs, Run: func(c *cobra.Command, _ []string) {
		if err := worker.Serve(c.Context(), a.runner); err != nil {
			_, _ = fmt.Fprintln(a.errOut, worker.Complaint+err.Error())
			a.exitCode = result.ExitInconclusive
		}
	}}
}

// withConfig adds --config to a command, and gives its action the file.
func withConfig(c *cobra.Command, action func(context.Context, config.File, []string) error) *cobra.Command {
	path := c.Flags().String("config", "", configUsage)
	c.RunE = func(c *cobra.Command, args []string) error {
		settings, err := config.Load(*path)
		if err != nil {
			return err
		}
		return action(c.Context(), settings, args)
	}
	return c
}

// preparable is a backend that needs something downloaded or built.
type preparable interface {
	Setup(ctx context.Context, progress io.Writer, fromSource bool) error
}

func (a *app) setupCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "setup envtest|kind", Short: "Fetch or build what a real backend needs", ValidArgs: backendNames[1:],
		Args: func(c *cobra.Command, args []string) error {
			if cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs)(c, args) != nil {
				return errors.New("setup needs one backend: envtest or kind")
			}
			return nil
		},
	}
	fromSource := c.Flags().Bool("from-source", false, "build from Go modules and Debian packages, where nothing else can be downloaded")
	return withConfig(c, func(ctx context.Context, settings config.File, args []string) error {
		backend, err := a.backend(args[0], settings)
		if err != nil {
			return err
		}
		return asTrouble(backend.(preparable).Setup(ctx, a.out, *fromSource))
	})
}

// cleanable is a backend whose clusters can outlive a killed run.
type cleanable interface {
	Clean(ctx context.Context, progress io.Writer) error
}

func (a *app) cleanCommand() *cobra.Command {
	return &cobra.Command{
		Use: "clean", Short: "Remove the containers that killed runs and --keep have left", Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			backend, err := a.backend("kind", config.File{})
			if err != nil {
				return err
			}
			return asTrouble(backend.(cleanable).Clean(c.Context(), a.out))
		},
	}
}
