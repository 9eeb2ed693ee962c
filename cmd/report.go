package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/righting-harness/righting/reports"
)

func (a *app) reportCommand() *cobra.Command {
	var out string
	c := &cobra.Command{
		Use: "report DIR... --out DIR", Short: "Merge and render saved results",
		Long: "Merges results folders, such as the shards of a chaos run, and renders them. It exits as one run of them all would have.",
		RunE: func(_ *cobra.Command, dirs []string) error {
			if len(dirs) == 0 {
				return errors.New("report needs at least one folder of results, such as " + defaultOut)
			}
			folder, err := a.openFolder(out, dirs...)
			if err != nil {
				return err
			}
			merged, err := reports.Merge(folder, dirs)
			if errors.Is(err, reports.ErrInput) {
				return err
			}
			if err != nil {
				return trouble{err}
			}
			a.publish(folder, merged, out)
			return nil
		},
	}
	c.Flags().StringVar(&out, "out", defaultOut, "the `folder` for the merged results")
	return c
}
