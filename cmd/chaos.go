package cmd

import "github.com/spf13/cobra"

func (a *app) chaosCommand() *cobra.Command { return &cobra.Command{Use: "chaos"} }
