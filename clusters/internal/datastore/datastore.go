// Package datastore gives scenarios a database that can be stopped, paused and given a new password.
//
// Unless the backend provides a real one, it is an in-memory server that speaks enough of the PostgreSQL or MySQL
// protocol for a real driver to log in, ping and SELECT 1.
//
// It is internal to Righting: its exports are no promise.
package datastore

import (
	"net"
)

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
