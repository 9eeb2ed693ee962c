package cmd

import (
	"github.com/spf13/cobra"

	"github.com/righting-harness/righting/cmd/internal/starter"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init", Short: "Write righting.yaml and a first feature for the operator in this folder", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return starter.Write(".", a.out) },
	}
}
