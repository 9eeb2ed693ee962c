package bootstrap

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
)

// Role is what a host does in the cluster.
type Role string

// The roles.
const (
	Controller Role = "controller"
	Worker     Role = "worker"
)

// Config is the cluster that the user wants.
type Config struct {
	Version string
	// DataSource is a postgres:// URL, or mysql:// and a DSN.
	DataSource string
	// APIAddress is the load balancer that hosts join through.
	APIAddress string
	Hosts      []Host
}

// Host is one machine of the cluster.
type Host struct {
	Name string
	Role Role
}

// Validate reports everything that is wrong with the configuration itself.
func (c Config) Validate() error {
	var problems []error
	if _, err := version.ParseSemantic(c.Version); err != nil {
		problems = append(problems, fmt.Errorf("the version %q is not of the form v1.28.2", c.Version))
	}
	if _, err := parseDataSource(c.DataSource); err != nil {
		problems = append(problems, err)
	}
	if c.APIAddress == "" {
		problems = append(problems, errors.New("the API address is missing"))
	}
	if !slices.ContainsFunc(c.Hosts, func(h Host) bool { return h.Role == Controller }) {
		problems = append(problems, errors.New("no host is a controller"))
	}
	for i, h := range c.Hosts {
		if h.Role != Controller && h.Role != Worker {
			problems = append(problems, fmt.Errorf("%s has the role %q: use %s or %s", h.Name, h.Role, Controller, Worker))
		}
		if slices.ContainsFunc(c.Hosts[:i], func(earlier Host) bool { return earlier.Name == h.Name }) {
			problems = append(problems, fmt.Errorf("%s is listed twice", h.Name))
		}
	}
	return errors.Join(problems...)
}

// The files that the program puts on a host.
const (
	binaryFile = "binary"
	configFile = "config"
	envFile    = "env"
	tokenFile  = "token"
	// MarkerFile is on a host while it is being installed.
	MarkerFile = "marker"
)

var serviceFiles = []string{binaryFile, configFile, envFile}

// files returns the content of each of serviceFiles. Workers are not told the data source.
func (c Config) files(role Role) map[string]string {
	service := map[string]string{"apiAddress": c.APIAddress}
	if role == Controller {
		service["dataSource"] = c.DataSource
	}
	encoded, _ := json.Marshal(service) // strings always encode
	return map[string]string{binaryFile: c.Version, configFile: string(encoded), envFile: "ROLE=" + string(role)}
}
