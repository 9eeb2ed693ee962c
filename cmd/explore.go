package cmd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/righting-harness/righting/internal/input/config"
)

// learnedDir is the folder of --out in which explore keeps the files that its reproductions need.
const learnedDir = "learned"

func (a *app) exploreCommand() *cobra.Command {
	var f chaosFlags
	var hints hintFlags
	c := &cobra.Command{
		Use:   "explore [DIR | MODULE@VERSION]",
		Short: "Start an operator from what it ships, and search for ways in which it gets stuck",
		Long: "Finds an operator's main package, manifests and samples, learns what each sample should lead to, and then tries faults,\n" +
			"the likeliest first, until it is done or --for is up. It writes only under --out and Righting's cache.",
		Example: fmt.Sprintf("  %s explore\n  %[1]s explore example.com/operator@v1.2.3 --for 5m", a.name),
		Args:    cobra.MaximumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			f.search.Sweep, f.search.Budget = true, true
			if err := errors.Join(f.settle(c), f.check(c)); err != nil {
				return err
			}
			in, err := a.explore(c, args, f.flags, hints)
			if err != nil {
				return err
			}
			return a.search(c.Context(), in, f)
		},
	}
	hints.add(c)
	f.add(c)
	c.Flags().Lookup("for").Usage = "stop searching after this long, such as 5m"
	return c
}

// explore learns an operator, and returns the scenarios to search from.
func (a *app) explore(c *cobra.Command, args []string, f flags, hints hintFlags) (*input, error) {
	dir := filepath.Join(f.out, learnedDir)
	o, err := a.findOperator(c.Context(), args, hints, f.config, dir)
	if err != nil {
		return nil, err
	}
	if _, err := a.openFolder(f.out); err != nil { // before minutes are spent on a build
		return nil, err
	}
	if o.guessed {
		path := filepath.Join(dir, config.Name)
		text, err := o.useGuess(path)
		if err = errors.Join(err, overwrite(path, text)); err != nil {
			return nil, err
		}
	}
	if f.config = o.config.Path; f.config == config.Name {
		f.config = ""
	}
	t, lessons, err := o.learn(c.Context(), f)
	if err != nil {
		return nil, err
	}
	text := o.ToSearch(lessons)
	t.file = filepath.Join(dir, filepath.Base(t.file))
	if err := overwrite(t.file, text); err != nil {
		return nil, err
	}
	t.selected, err = t.jobsOf(text, f.Selection)
	return t.input, err
}

func overwrite(path, text string) error {
	return asTrouble(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)))
}
