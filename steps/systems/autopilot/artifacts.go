package autopilot

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/righting-harness/righting"
)

// artifactServer serves each release at http://artifacts/VERSION/binary.
type artifactServer struct {
	mu       sync.Mutex
	releases map[string][]byte
	// mishaps wait for the next downloads, one each.
	mishaps []mishap
	// breakOff ends the stalled download.
	breakOff func()
}

// mishap answers a download in place of the server.
type mishap func(w http.ResponseWriter, r *http.Request, binary []byte)

func registerArtifacts(s *righting.Suite) {
	s.Step("the artifact server offers {string}", `the artifact server offers "v1.29.1"`, offer)
	s.Step("the next download is corrupted", "the next download is corrupted",
		func(w *righting.World, _ righting.Args) error { return spoil(w, "a download is corrupted", corrupt) })
	s.Step("the next download is truncated", "the next download is truncated",
		func(w *righting.World, _ righting.Args) error { return spoil(w, "a download is truncated", truncate) })
	s.Step("the next download fails with {int}", "the next download fails with 503", failDownload)
	s.Step("the next download stalls", "the next download stalls", stallDownload)
	s.Step("the stalled download breaks off", "the stalled download breaks off", breakOffDownload)
}

func offer(w *righting.World, args righting.Args) error {
	server := righting.State[artifactServer](w)
	server.mu.Lock()
	first := server.releases == nil
	if first {
		server.releases = map[string][]byte{}
	}
	server.releases["/"+args.String(0)+"/binary"] = release(args.String(0))
	server.mu.Unlock()
	if first {
		return w.Serve("artifacts", server)
	}
	return nil
}

func (s *artifactServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := mishap(send)
	s.mu.Lock()
	binary, found := s.releases[r.URL.Path]
	if found && len(s.mishaps) > 0 {
		answer, s.mishaps = s.mishaps[0], s.mishaps[1:]
	}
	s.mu.Unlock()
	if !found {
		http.NotFound(w, r)
		return
	}
	answer(w, r, binary)
}

// spoil has a mishap befall the next download that is not already spoken for.
func spoil(w *righting.World, description string, answer mishap) error {
	server, fired := righting.State[artifactServer](w), w.Fault(description)
	server.mu.Lock()
	defer server.mu.Unlock()
	server.mishaps = append(server.mishaps, func(w http.ResponseWriter, r *http.Request, binary []byte) {
		fired()
		answer(w, r, binary)
	})
	return nil
}

func send(w http.ResponseWriter, _ *http.Request, binary []byte) { _, _ = w.Write(binary) }

// corrupt flips one bit where only a checksum will notice.
func corrupt(w http.ResponseWriter, r *http.Request, binary []byte) {
	binary = slices.Clone(binary)
	binary[len(binary)-2] ^= 1
	send(w, r, binary)
}

func truncate(w http.ResponseWriter, r *http.Request, binary []byte) {
	w.Header().Set("Content-Length", strconv.Itoa(len(binary)))
	send(w, r, binary[:len(binary)-5])
}

func failDownload(w *righting.World, args righting.Args) error {
	code := args.Int(0)
	if code < 400 || code > 599 {
		return righting.BadInput(fmt.Errorf("%d is not an HTTP error: give a status from 400 to 599", code))
	}
	return spoil(w, fmt.Sprintf("a download fails with %d", code), func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		http.Error(w, http.StatusText(code), code)
	})
}

func stallDownload(w *righting.World, _ righting.Args) error {
	broken := make(chan struct{})
	righting.State[artifactServer](w).breakOff = sync.OnceFunc(func() { close(broken) })
	return spoil(w, "a download stalls", func(w http.ResponseWriter, r *http.Request, binary []byte) {
		select {
		case <-broken:
		case <-r.Context().Done():
		}
		truncate(w, r, binary)
	})
}

func breakOffDownload(w *righting.World, _ righting.Args) error {
	breakOff := righting.State[artifactServer](w).breakOff
	if breakOff == nil {
		return righting.BadInput(errors.New(`no download has stalled: put "the next download stalls" before this step`))
	}
	breakOff()
	return nil
}
