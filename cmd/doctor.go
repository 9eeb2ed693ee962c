package cmd

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/righting-harness/righting/internal/input/config"
)

func (a *app) doctorCommand() *cobra.Command {
	var hints hintFlags
	c := &cobra.Command{
		Use: "doctor [DIR | MODULE@VERSION]", Short: "Say which backends can run here, whether the operator starts, and how to mend what does not", Args: cobra.MaximumNArgs(1),
	}
	hints.add(c)
	return withConfig(c, func(ctx context.Context, settings config.File, args []string) error {
		for _, name := range backendNames {
			backend, err := a.backend(name, settings)
			if err == nil {
				err = backend.Check(ctx)
			}
			a.diagnose(name, err)
		}
		if _, noModule := os.Stat("go.mod"); len(args) > 0 || len(settings.Controllers) > 0 || noModule == nil {
			a.diagnose("operator", a.tryOperator(ctx, args, hints, c.Flags().Lookup("config").Value.String()))
		}
		return ctx.Err()
	})
}

func (a *app) diagnose(what string, err error) {
	if err != nil {
		a.printf("%-8s cannot run: %v\n", what, err)
	} else {
		a.printf("%-8s ready\n", what)
	}
}

// tryOperator starts one as explore would, and writes nothing.
func (a *app) tryOperator(ctx context.Context, args []string, hints hintFlags, chosen string) error {
	o, err := a.findOperator(ctx, args, hints, chosen, ".")
	if err == nil && o.guessed {
		_, err = o.useGuess(config.Name)
	}
	if err != nil {
		return err
	}
	t, err := o.start(ctx, flags{backend: "sim"})
	if err != nil {
		return err
	}
	return t.workers.Close()
}
