// Package datastore gives scenarios a database that can be stopped, paused and given a new password.
//
// Unless the backend provides a real one, it is an in-memory server that speaks enough of the PostgreSQL or MySQL
// protocol for a real driver to log in, ping and SELECT 1.
//
// It is internal to Righting: its exports are no promise.
package datastore

import (
	"context"
	"net"
	"net/url"
	"strconv"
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

// Spec describes a datastore with one user and one database.
type Spec struct {
	Login
	// Unmodelled is told of each request that the in-memory server cannot answer.
	Unmodelled func(what string)
}

// Datastore is one running database server.
type Datastore interface {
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
	Close() error
}

// Provider is a backend that runs real database servers.
type Provider interface {
	// NewDatastore returns once the server accepts logins. ctx bounds the creation only.
	NewDatastore(ctx context.Context, spec Spec) (Datastore, error)
}

// Named makes conn report address as its peer. PostgreSQL drivers dial that address again to cancel a query.
func Named(conn net.Conn, address string) net.Conn { return namedConn{conn, peer(address)} }

type namedConn struct {
	net.Conn
	peer peer
}

func (c namedConn) RemoteAddr() net.Addr { return c.peer }

type peer string

func (peer) Network() string  { return "tcp" }
func (p peer) String() string { return string(p) }
