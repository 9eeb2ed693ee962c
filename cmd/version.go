package cmd

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

const modulePath = "github.com/righting-harness/righting"

// version is that of Righting's module, in its own binary or in a user's.
func version() string {
	if build, known := debug.ReadBuildInfo(); known {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, Run: func(*cobra.Command, []string) {
		a.printf("righting %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	}}
}
