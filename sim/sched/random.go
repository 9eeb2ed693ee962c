package sched

import (
	globalrand "math/rand"
	"math/rand/v2"
	"os"
	"strings"
	"sync"

	"github.com/google/uuid"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
)

// lockedSource feeds the uuid package, whose callers race.
type lockedSource struct {
	mu  sync.Mutex
	pcg rand.PCG
}

func (s *lockedSource) Read(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range b {
		b[i] = byte(s.pcg.Uint64())
	}
	return len(b), nil
}

var uuidSource lockedSource

// GoSettings are added to GODEBUG. Without them math/rand.Seed does nothing, and TLS ignores the source that it is given.
const GoSettings = "randseednop=0,cryptocustomrand=1"

// captureRandomness puts the process-wide random sources under seedProcess, and returns the undo.
func captureRandomness() (release func()) {
	if setting := os.Getenv("GODEBUG"); !strings.Contains(setting, GoSettings) {
		_ = os.Setenv("GODEBUG", strings.TrimPrefix(setting+","+GoSettings, ",")) // the runtime rereads it
	}
	uuid.SetRand(&uuidSource)
	return func() { uuid.SetRand(nil) }
}

// seedProcess is called again and again because racing goroutines make a varying number of draws.
func seedProcess(seed uint64, step int) {
	mixed := int64(seed*0x9e3779b97f4a7c15>>1) + int64(step)
	globalrand.Seed(mixed) //nolint:staticcheck // client-go's jitter draws from the global source
	if step == 0 {
		utilrand.Seed(mixed)
	}
	uuidSource.mu.Lock()
	uuidSource.pcg.Seed(seed, uint64(step))
	uuidSource.mu.Unlock()
}
