// Package machine is a host that a cluster is installed on: its files, its lock, its service, and the HTTP commands
// that stand for a shell on it. It imports only the standard library, so that a container can run it too.
//
// It is internal to Righting: its exports are no promise.
package machine

import (
	"maps"
	"slices"
	"time"
)

// The files that the service reads.
const (
	// BinaryFile holds the installed version.
	BinaryFile = "binary"
	// ConfigFile holds a Config as JSON.
	ConfigFile = "config"
	// TokenFile holds the secret of a join token.
	TokenFile = "token"
)

// The roles of a service unit.
const (
	Controller = "controller"
	Worker     = "worker"
)

// Config is the service's configuration.
type Config struct {
	DataSource string `json:"dataSource"`
	APIAddress string `json:"apiAddress"`
}

// Facts is what a program can find out by looking at the host.
type Facts struct {
	Files map[string]string `json:"files"`
	// Unit is the role that the service is installed for, or "".
	Unit    string `json:"unit"`
	Running bool   `json:"running"`
	// Stale says that the binary or the configuration has changed since the service started.
	Stale bool `json:"stale"`
	// Ready says that a controller's API answers, or that a worker has registered.
	Ready bool `json:"ready"`
	// Data says that the data directory exists.
	Data bool `json:"data"`
	// Joined says that the data directory is that of a host which has been ready.
	Joined bool `json:"joined"`
	// Tokens are the join tokens that this controller has issued and not revoked.
	Tokens []Token `json:"tokens"`
	// Members are the controllers that this one has admitted.
	Members []string `json:"members"`
	// Log is the last line that the service logged.
	Log string `json:"log"`
}

// Token lets one host join.
type Token struct {
	Host    string    `json:"host"`
	Role    string    `json:"role"`
	Secret  string    `json:"secret"`
	Run     string    `json:"run"`
	Expires time.Time `json:"expires"`
}

// Lock is the lock file. Its time is by the host's clock.
type Lock struct {
	Owner    string    `json:"owner"`
	Modified time.Time `json:"modified"`
}

// State is everything about a host, with the history that safety rules are judged on. It must not be changed.
type State struct {
	Facts
	Lock *Lock
	// OldData says that the data directory was there before any run.
	OldData bool
	// Skew is how far ahead the host's clock is.
	Skew    time.Duration
	Journal []Change
	// Revision grows with every change.
	Revision int
}

// Action is a kind of change.
type Action string

// The actions.
const (
	TakeLock     Action = "took the lock"
	RenewLock    Action = "renewed the lock"
	ReleaseLock  Action = "released the lock"
	WriteFile    Action = "wrote a file"
	RemoveFile   Action = "removed a file"
	InstallUnit  Action = "installed the service unit"
	RemoveUnit   Action = "removed the service unit"
	StartService Action = "started the service"
	StopService  Action = "stopped the service"
	RemoveData   Action = "deleted the data directory"
	IssueToken   Action = "issued a join token"
	RevokeToken  Action = "revoked a join token"
	RemoveMember Action = "removed a member"
)

// OnLock reports whether the action touches only the lock file.
func (a Action) OnLock() bool { return a == TakeLock || a == RenewLock || a == ReleaseLock }

// Change is a command that was carried out, and how the host stood just before.
type Change struct {
	Run    string
	Action Action
	// Holder owned the lock, or is "".
	Holder string
	// LockAge is set when a lock was taken from its holder.
	LockAge time.Duration
	Joined  bool
	OldData bool
}

// Now returns the time by the host's clock.
func (s State) Now() time.Time { return time.Now().Add(s.Skew).UTC() }

// ValidTokens returns the tokens that would admit a host now.
func (s State) ValidTokens() []Token {
	return slices.DeleteFunc(slices.Clone(s.Tokens), func(t Token) bool { return !s.Now().Before(t.Expires) })
}

// LockOwner returns who owns the lock file, or "".
func (s State) LockOwner() string {
	if s.Lock == nil {
		return ""
	}
	return s.Lock.Owner
}

func (s State) clone() State {
	s.Files, s.Tokens, s.Members = maps.Clone(s.Files), slices.Clone(s.Tokens), slices.Clone(s.Members)
	s.Journal = slices.Clip(s.Journal)
	return s
}
