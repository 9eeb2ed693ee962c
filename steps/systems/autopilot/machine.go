package autopilot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/righting-harness/righting/controllers/autopilot"
)

const binaryHeader = "#!node-binary\nversion "

// release returns the binary of a version. Scenarios quote its checksum, so it must never change.
func release(version string) []byte { return []byte(binaryHeader + version + "\nend of binary\n") }

// versionOf runs a binary to ask its version. Damage further on goes unnoticed, as it can in a real one.
func versionOf(binary []byte) (string, error) {
	rest, ok := strings.CutPrefix(string(binary), binaryHeader)
	if !ok {
		return "", errors.New("exec format error")
	}
	version, _, _ := strings.Cut(rest, "\n")
	return version, nil
}

func checksum(binary []byte) string {
	sum := sha256.Sum256(binary)
	return hex.EncodeToString(sum[:])
}

// machine is the computer under a node. It outlives its agent, and does as it is told without judging it.
type machine struct {
	name        string
	role        autopilot.Role
	original    string
	restartTime time.Duration

	mu     sync.Mutex
	staged []byte
	// installed is the version on disk, until a restart picks it up.
	installed string
	upAt      time.Time
	past      history
}

// history only grows, so a rule that compares it with a slightly older view of the cluster stays true.
type history struct {
	// checksums are those of the binaries staged.
	checksums []string
	// restarts are the versions restarted onto.
	restarts []string
	// damaged says that a binary was installed which is no release.
	damaged bool
}

func newMachine(name string, role autopilot.Role, version string) *machine {
	return &machine{name: name, role: role, original: version}
}

func (m *machine) history() history {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.past
}

// hasRun reports whether the machine has run a version since it had restarted so many times.
func (m *machine) hasRun(version string, sinceRestarts int) bool {
	return (sinceRestarts == 0 && version == m.original) || slices.Contains(m.history().restarts[max(0, sinceRestarts-1):], version)
}

func (m *machine) Version() string {
	if restarts := m.history().restarts; len(restarts) > 0 {
		return restarts[len(restarts)-1]
	}
	return m.original
}

func (m *machine) Stage(binary []byte) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.staged = binary
	m.past.checksums = append(m.past.checksums, checksum(binary))
	return versionOf(binary)
}

func (m *machine) Install() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.staged == nil {
		return
	}
	version, err := versionOf(m.staged)
	if err != nil || !slices.Equal(m.staged, release(version)) {
		m.past.damaged = true
	}
	m.installed, m.staged = version, nil
}

func (m *machine) Restart(ctx context.Context) error {
	m.mu.Lock()
	if m.installed != "" {
		m.past.restarts = append(m.past.restarts, m.installed)
		m.installed, m.upAt = "", time.Now().Add(m.restartTime)
	}
	up := time.NewTimer(time.Until(m.upAt))
	m.mu.Unlock()

	defer up.Stop()
	select {
	case <-up.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m *machine) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	m.mu.Lock()
	restarting := time.Now().Before(m.upAt)
	m.mu.Unlock()
	if restarting {
		http.Error(w, "restarting", http.StatusServiceUnavailable)
	}
}
