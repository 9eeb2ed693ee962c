package backend

import (
	"os"
	"path/filepath"
)

// Logs is a folder among a run's results. It need not exist yet.
type Logs struct {
	Dir string
	// Redact removes the scenario's secrets from text.
	Redact func(string) string
}

// Save writes a log, without its secrets, at a path below the folder.
func (l Logs) Save(name string, log []byte) error {
	path := filepath.Join(l.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(l.Redact(string(log))), 0o644)
}
