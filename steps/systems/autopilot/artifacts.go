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
	// downloadFaults wait for the next downloads, one each.
	downloadFaults []downloadFault
	// abortStalled ends the stalled download.
	abortStalled func()
}

// downloadFault answers a download in place of the server.
type downloadFault func(w http.ResponseWriter, r *http.Request, binary []byte)

func registerArtifacts(s *righting.Suite) {
	s.Step("the artifact server offers {string}", `the artifact server offers "v1.29.1"`, offer)
	s.Step("the next download is corrupted", "the next download is corrupted",
		func(w *righting.World, _ righting.Args) error {
			return addDownloadFault(w, "a download is corrupted", corrupt)
		})
	s.Step("the next download is truncated", "the next download is truncated",
		func(w *righting.World, _ righting.Args) error {
			return addDownloadFault(w, "a download is truncated", truncate)
		})
	s.Step("the next download fails with {int}", "the next download fails with 503", failDownload)
	s.Step("the next download stalls", "the next download stalls", stallDownload)
	s.Step("the stalled download breaks off", "the stalled download breaks off", abortDownload)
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
	answer := downloadFault(send)
	s.mu.Lock()
	binary, found := s.releases[r.URL.Path]
	if found && len(s.downloadFaults) > 0 {
		answer, s.downloadFaults = s.downloadFaults[0], s.downloadFaults[1:]
	}
	s.mu.Unlock()
	if !found {
		http.NotFound(w, r)
		return
	}
	answer(w, r, binary)
}

// addDownloadFault applies a fault to the next download that is not already spoken for.
func addDownloadFault(w *righting.World, description string, answer downloadFault) error {
	server, fired := righting.State[artifactServer](w), w.Fault(description)
	server.mu.Lock()
	defer server.mu.Unlock()
	server.downloadFaults = append(server.downloadFaults, func(w http.ResponseWriter, r *http.Request, binary []byte) {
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
	return addDownloadFault(w, fmt.Sprintf("a download fails with %d", code), func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		http.Error(w, http.StatusText(code), code)
	})
}

func stallDownload(w *righting.World, _ righting.Args) error {
	broken := make(chan struct{})
	righting.State[artifactServer](w).abortStalled = sync.OnceFunc(func() { close(broken) })
	return addDownloadFault(w, "a download stalls", func(w http.ResponseWriter, r *http.Request, binary []byte) {
		select {
		case <-broken:
		case <-r.Context().Done():
		}
		truncate(w, r, binary)
	})
}

func abortDownload(w *righting.World, _ righting.Args) error {
	abortStalled := righting.State[artifactServer](w).abortStalled
	if abortStalled == nil {
		return righting.BadInput(errors.New(`no download has stalled: put "the next download stalls" before this step`))
	}
	abortStalled()
	return nil
}
