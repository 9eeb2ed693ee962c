package cmd

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/righting-harness/righting/internal/gomodule"
	"github.com/righting-harness/righting/internal/input/config"
	"github.com/righting-harness/righting/internal/input/feature"
)

func (a *app) initCommand() *cobra.Command {
	var hints hintFlags
	c := &cobra.Command{
		Use: "init [DIR | MODULE@VERSION]", Short: "Write righting.yaml and a first feature, from what the operator really does", Args: cobra.MaximumNArgs(1),
		Long: "Learns as explore does, and writes righting.yaml and features/ in the project or, for a module, in this folder. It overwrites nothing.",
		RunE: func(c *cobra.Command, args []string) error {
			dir, chosen := append(args, ".")[0], ""
			if _, absent := os.Stat(dir); absent != nil && gomodule.Names(dir) {
				dir = "."
			}
			settings := filepath.Join(dir, config.Name)
			if _, absent := os.Stat(settings); absent == nil {
				chosen = settings
			}
			o, err := a.findOperator(c.Context(), args, hints, chosen, filepath.Join(dir, feature.Dir))
			if err != nil {
				return err
			}
			// This comes first, so that it is there to be corrected if the operator does not start.
			var text string
			if o.guessed {
				text, err = o.useGuess(settings)
			}
			if err != nil {
				return err
			}
			if err := o.create(settings, text); err != nil {
				return err
			}
			t, lessons, err := o.learn(c.Context(), flags{backend: "sim"})
			if err != nil {
				return err
			}
			if err := errors.Join(t.workers.Close(), o.create(filepath.Join(dir, feature.Dir, filepath.Base(t.file)), o.ToKeep(lessons))); err != nil {
				return err
			}
			o.say("next", a.name+" run")
			return nil
		},
	}
	hints.add(c)
	return c
}

// create keeps a file that is there, and says which it did.
func (o *operator) create(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		o.say("kept", name+", which was already there")
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(name) // half a file would be kept by the next attempt
		return err
	}
	o.say("wrote", name)
	return nil
}
