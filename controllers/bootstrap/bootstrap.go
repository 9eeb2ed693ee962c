// Package bootstrap installs a cluster on a set of hosts, and takes it off again. It is a model of k0sctl, written
// from a description of it: a one-shot program that keeps nothing between runs and finds out the facts each time.
//
// A run locks every host, checks all it can before it changes anything, and bounds every wait. If it fails or is
// interrupted, it removes what it created and did not bring up, in reverse order, and releases the locks last. If it
// is killed, a marker on the host tells the next run what to remove.
//
// It is internal to Righting: its exports are no promise.
package bootstrap

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/go-logr/logr"
)

// Tool is one invocation of the program.
type Tool struct {
	// ID tells this run from every other, as a machine ID and a process ID would.
	ID string
	// HTTP reaches each host at http://NAME/.
	HTTP *http.Client
	// Dial reaches the datastore.
	Dial    DialFunc
	Log     logr.Logger
	Timings Timings
	Defects Defects
	// Abandon, once done, ends even the clean-up, as a second Ctrl-C does. It may be nil.
	Abandon context.Context
}

// DialFunc opens a network connection.
type DialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// Timings are the program's intervals and limits.
type Timings struct {
	// Poll is the pause between tries.
	Poll time.Duration
	// Command limits one command on a host, or one login to the datastore.
	Command time.Duration
	// Wait limits the wait for a service, and each step of the clean-up.
	Wait        time.Duration
	LockRenewal time.Duration
	LockExpiry  time.Duration
	Token       time.Duration
}

// DefaultTimings returns k0sctl's.
func DefaultTimings() Timings {
	return Timings{
		Poll: 5 * time.Second, Command: 20 * time.Second, Wait: 2 * time.Minute,
		LockRenewal: 10 * time.Second, LockExpiry: 30 * time.Second, Token: 10 * time.Minute,
	}
}

// How often each kind of thing is tried.
const (
	lockTries      = 10
	preflightTries = 2
	cleanupTries   = 3
)

// Defects switches on the faults of k0sctl v0.16.0.
type Defects struct {
	// NoDatastoreCheck installs without trying the data source.
	NoDatastoreCheck bool
	// UnboundedWait looks at the clock only between commands, so one stuck command outlasts every limit.
	UnboundedWait bool
	// NoCleanupOnInterrupt exits at once on Ctrl-C.
	NoCleanupOnInterrupt bool
	// CleanupLeavesService removes only the environment file of a failed install, and has apply refuse a host whose
	// service is installed but not running.
	CleanupLeavesService bool
	// ResetBlocked has reset refuse such a host.
	ResetBlocked bool
	// NoControllerPreflight tries the API address from joining workers only.
	NoControllerPreflight bool
}
