package backend

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"

	"github.com/righting-harness/righting/sim/sched"
)

// Engine is a kind of database server.
type Engine string

// The engines.
const (
	PostgreSQL Engine = "PostgreSQL"
	MariaDB    Engine = "MariaDB"
)

// Port returns the engine's usual TCP port.
func (e Engine) Port() int {
	if e == MariaDB {
		return 3306
	}
	return 5432
}

// Login is all that a client needs to use a datastore.
type Login struct {
	Engine Engine
	// Name is the datastore's name in the scenario, and its host name.
	Name     string
	User     string
	Password string
	Database string
}

// Address returns the host and port that clients dial.
func (l Login) Address() string { return net.JoinHostPort(l.Name, strconv.Itoa(l.Engine.Port())) }

// URL returns the login as kine takes it: a postgres:// URL, or mysql:// followed by a go-sql-driver DSN.
func (l Login) URL() string {
	if l.Engine == MariaDB {
		return "mysql://" + l.User + ":" + l.Password + "@tcp(" + l.Address() + ")/" + l.Database
	}
	u := url.URL{Scheme: "postgres", User: url.UserPassword(l.User, l.Password), Host: l.Address(), Path: l.Database}
	return u.String() + "?sslmode=disable"
}

// DatastoreSpec describes a datastore with one user and one database.
type DatastoreSpec struct {
	Login
	// Unmodelled is told of each request that an in-memory server cannot answer.
	Unmodelled func(what string)
}

// Server is a datastore or a host.
type Server interface {
	// WriteLog copies all that it has printed. One in memory prints nothing.
	WriteLog(ctx context.Context, to io.Writer) error
	Close() error
}

// Datastore is one running database server.
type Datastore interface {
	Server
	// Dial opens a connection that is behind no fault layer. It works again after a restart.
	Dial(ctx context.Context) (net.Conn, error)
	// SetPassword changes the user's password on a running server. Open sessions go on working.
	SetPassword(ctx context.Context, password string) error
	// Stop ends every session and refuses new ones.
	Stop(ctx context.Context) error
	// Pause freezes the server: connections open and stay open, and nothing is answered.
	Pause(ctx context.Context) error
	// Resume undoes Stop or Pause, and returns once the server answers.
	Resume(ctx context.Context) error
}

// HostName names hosts, counting from 0: host-1, host-2 and so on.
func HostName(index int) string { return "host-" + strconv.Itoa(index+1) }

// HostSpec describes a machine to install a cluster on.
type HostSpec struct {
	Name string
	// Network carries the host's calls to load balancers.
	Network http.RoundTripper
	// Changed is told that its state has changed. It must not block.
	Changed func()
	// Gate and Dial, which reaches datastores, are for a host in memory.
	Gate sched.Gate
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Host is one running host. As a handler it serves commands.
type Host interface {
	Server
	http.Handler
	// StopService ends what runs on it. The machine stays up.
	StopService(ctx context.Context) error
}
