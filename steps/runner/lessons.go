package runner

import (
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/trace"
)

// lesson is what one run without faults teaches.
type lesson struct {
	States  []endstate.State
	Past    endstate.Past
	Took    time.Duration
	Secrets trace.Secrets
}

// shelf is a folder in which workers leave lessons for each other, so that none sits through a run on a real clock
// that another has made. Each has a file, whose lock is held while its run is made. With no folder, nothing is shared.
type shelf string

func (a attempt) shelf() shelf {
	if a.runner.virtual(a.scope) {
		return ""
	}
	return shelf(a.runner.Lessons)
}

// lessons returns one for each key, or the error of the first run that fails. It makes those that nobody else is
// making before it waits for the rest, so workers that need the same ones share the work.
func (s shelf) lessons(ctx context.Context, keys []string, teach func(i int, l *lesson) error) ([]*lesson, error) {
	all := make([]*lesson, len(keys))
	for {
		for i, key := range keys {
			if all[i] != nil {
				continue
			}
			var err error
			if all[i], err = s.take(key, func(l *lesson) error { return teach(i, l) }); err != nil {
				return nil, err
			}
		}
		if !slices.Contains(all, nil) {
			return all, nil
		}
		select {
		case <-time.After(200 * time.Millisecond):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// take returns nil while another worker is making the lesson. A shelf that does not work only costs time.
func (s shelf) take(key string, teach func(*lesson) error) (*lesson, error) {
	l := &lesson{}
	if s == "" {
		return l, teach(l)
	}
	file, err := os.OpenFile(filepath.Join(string(s), fmt.Sprintf("%x", sha256.Sum256([]byte(key)))), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return l, teach(l)
	}
	defer func() { _ = file.Close() }()
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	}
	if known := (&lesson{}); gob.NewDecoder(file).Decode(known) == nil {
		return known, nil
	}
	if err := teach(l); err != nil { // the next worker tries for itself
		return nil, err
	}
	if _, err := file.Seek(0, 0); err == nil && file.Truncate(0) == nil {
		_ = gob.NewEncoder(file).Encode(l) // half a lesson does not decode
	}
	return l, nil
}
