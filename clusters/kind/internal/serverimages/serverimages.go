// Package serverimages holds the recipes of the datastores and the hosts. The datastores' take the same environment
// variables as the stock images that they stand in for.
//
// It is internal to Righting: its exports are no promise.
package serverimages

import (
	_ "embed" // for the entry points
	"io/fs"
	"strings"

	"github.com/righting-harness/righting/clusters/hosts"
	"github.com/righting-harness/righting/clusters/internal/gobuild"
	"github.com/righting-harness/righting/clusters/kind/internal/images"
)

var (
	//go:embed postgresql.sh
	postgresqlEntrypoint string
	//go:embed mariadb.sh
	mariadbEntrypoint string
)

// HostPort is where a host container serves its commands.
const HostPort = "7000"

// PostgreSQL returns the recipe of a PostgreSQL server.
func PostgreSQL() images.Recipe {
	return images.Recipe{
		Name: "postgresql", Stock: "postgres:17", Packages: []string{"postgresql"},
		Files: map[string]string{"/entrypoint": postgresqlEntrypoint},
		// SIGINT is PostgreSQL's fast shutdown, which does not wait for clients.
		Config: images.Config{Entrypoint: []string{"/entrypoint"}, Cmd: []string{"postgres"}, StopSignal: "SIGINT"},
	}
}

// MariaDB returns the recipe of a MariaDB server.
func MariaDB() images.Recipe {
	return images.Recipe{
		Name: "mariadb", Stock: "mariadb:11.8", Packages: []string{"mariadb-server"},
		Files:  map[string]string{"/entrypoint": mariadbEntrypoint},
		Config: images.Config{Entrypoint: []string{"/entrypoint"}},
	}
}

// Host returns the recipe of a host: hostd, and the kine that its service runs.
func Host() images.Recipe {
	const kinePath = "github.com/k3s-io/kine"
	kine := gobuild.Module{Name: "kine", Require: []string{kinePath + " v0.17.6"}, Programs: map[string]string{"kine": kinePath}}
	hostd := gobuild.Module{Name: "hostd", Files: map[string]string{}, Programs: map[string]string{"hostd": "./hostd"}}
	// Neither call can fail on embedded files.
	paths, _ := fs.Glob(hosts.Source, "*/*.go")
	for _, path := range paths {
		text, _ := hosts.Source.ReadFile(path)
		hostd.Files[path] = strings.ReplaceAll(string(text), "github.com/righting-harness/righting/clusters/hosts/", "righting.build/hostd/")
	}
	return images.Recipe{
		Name: "host",
		Programs: map[string]images.Program{
			"/usr/local/bin/kine":  {Module: kine, Name: "kine"},
			"/usr/local/bin/hostd": {Module: hostd, Name: "hostd"},
		},
		Config: images.Config{Entrypoint: []string{"hostd", "-listen", ":" + HostPort}},
	}
}
