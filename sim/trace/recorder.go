package trace

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
	"slices"
	"sync"
	"time"
)

// A trace keeps at least this many events from the start of a run, and as many from its end.
const keptAtEachEnd = 10_000

// Recorder collects the events of one run. It is safe for concurrent use.
type Recorder struct {
	Secrets Secrets

	start   time.Time
	mu      sync.Mutex
	events  []Event
	dropped int
	// logged is no less than the size of the log lines among events.
	logged  int
	hash    hash.Hash
	scratch []byte
	closed  bool
}

// NewRecorder starts a trace at the present moment.
func NewRecorder() *Recorder { return &Recorder{start: time.Now(), hash: sha256.New()} }

// Now is the time since the run began.
func (r *Recorder) Now() time.Duration { return time.Since(r.start) }

// Add stamps an event, records it and returns it.
func (r *Recorder) Add(e Event) Event {
	if e.Type == Log {
		e.Text = Shorten(e.Text, MaxLogLine)
	} else if e.Kind != "" {
		r.Secrets.AddNames(e.Actor, e.Target, e.Kind, e.Namespace, e.Name)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	e.At = r.Now()
	if r.closed {
		return e
	}
	if len(r.events) == 3*keptAtEachEnd {
		r.events = slices.Delete(r.events, keptAtEachEnd, 2*keptAtEachEnd)
		r.dropped += keptAtEachEnd
	}
	if e.Type != Log { // logs come from goroutines that race
		e.sum = r.digest(e)
	}
	r.events = append(r.events, e)
	if r.logged += logSize(&e); r.logged > 3*logKeptAtEachEnd {
		count := len(r.events)
		r.events, r.logged = thinLog(r.events)
		r.dropped += count - len(r.events)
	}
	return e
}

// Since reports whether an event from a moment on matches.
func (r *Recorder) Since(at time.Duration, match func(Event) bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	first, _ := slices.BinarySearchFunc(r.events, at, func(e Event, at time.Duration) int { return cmp.Compare(e.At, at) })
	return slices.ContainsFunc(r.events[first:], match)
}

func (r *Recorder) digest(e Event) uint32 {
	b := binary.AppendVarint(r.scratch[:0], int64(e.At))
	for _, part := range []string{string(e.Type), e.Actor, e.Target, e.Verb, e.Kind, e.Namespace, e.Name, e.Subresource, e.Text} {
		b = append(append(b, part...), 0)
	}
	b = binary.AppendVarint(b, int64(e.Status))
	b = binary.AppendUvarint(b, uint64(e.Checksum(e.Object)))
	r.hash.Write(b)
	r.scratch = b
	return crc32.ChecksumIEEE(b)
}

// Checksum covers a body of this call, unless its kind holds what no seed controls: a Lease has the machine's
// name, and a Secret has values from crypto/rand.
func (c Call) Checksum(body []byte) uint32 {
	if c.Kind == "Lease" || c.Kind == "Secret" {
		return 0
	}
	return crc32.ChecksumIEEE(body)
}

// Close ends the trace, and returns the hash of all that happened. Later events are ignored.
func (r *Recorder) Close() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	return hex.EncodeToString(r.hash.Sum(nil)[:8])
}

// File returns the trace with its secrets redacted.
func (r *Recorder) File() File {
	r.mu.Lock()
	events, dropped := slices.Clone(r.events), r.dropped
	r.mu.Unlock()
	for i := range events {
		e := &events[i]
		e.Text = r.Secrets.Redact(e.Text)
		if e.Kind == "" {
			e.Name = r.Secrets.Redact(e.Name)
		}
		e.Object = r.Secrets.RedactObject(e.Object)
	}
	return File{FormatVersion: FormatVersion, Events: events, Dropped: dropped}
}

// Describe says in one line who did what.
func (e Event) Describe() string {
	if e.Type != Request {
		return fmt.Sprintf("%s %s", e.Type, e.Text)
	}
	return fmt.Sprintf("%s %s %s", e.Actor, e.Verb, e.Subject())
}
