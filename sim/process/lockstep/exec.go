package lockstep

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/process/pod"
)

var execPath = regexp.MustCompile(`^/api/v1/namespaces/([^/]+)/pods/([^/]+)/exec$`)

// exec answers for a command in a pod, and uses up the connection. The command goes to the scenario's fake as the path
// of a request, and so through the fault layer.
func (n network) exec(c stream, plain net.Conn, request *http.Request) error {
	// A client that prefers WebSockets falls back to SPDY.
	if !strings.HasPrefix(request.Header.Get(httpstream.HeaderUpgrade), "SPDY") {
		return refuseExec(plain, http.StatusBadRequest, "only SPDY is spoken")
	}
	names, query := execPath.FindStringSubmatch(request.URL.Path), request.URL.Query()
	command := strings.Join(query["command"], " ")
	to := n.life.Placement().Route(names[1]+"/"+names[2], process.ExecPort)
	if to.Unserved != "" {
		n.life.Note("%q ran a command in %s, which no step serves, so it got an error; this answers:\nGiven %s\n  \"\"\"\n  - {command: %q, stdout: \"\"}\n  \"\"\"",
			n.life.Actor.Name, to.Unserved, to.Step, command)
	}
	if to.Endpoint == "" {
		return refuseExec(plain, http.StatusInternalServerError, "unable to upgrade connection: container not found")
	}
	output, err := n.run(request, to.Endpoint, command)
	if err != nil {
		return refuseExec(plain, http.StatusInternalServerError, "error dialing backend: "+err.Error())
	}
	if _, err := fmt.Fprintf(plain, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: %s\r\n%s: %s\r\n\r\n",
		spdy.HeaderSpdy31, httpstream.HeaderProtocolVersion, remotecommand.StreamProtocolV4Name); err != nil {
		return err
	}
	return sendOutput(c, plain, streamsWanted(query), output)
}

func (n network) run(request *http.Request, fake, command string) (output pod.Output, err error) {
	ask := &http.Request{Method: http.MethodPost, URL: &url.URL{Scheme: "http", Host: "exec", Path: "/" + command}, Header: http.Header{}, Body: http.NoBody}
	response, err := n.life.Transport(fake).RoundTrip(ask.WithContext(request.Context()))
	if err != nil {
		return output, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusNotFound {
		return pod.Output{Stderr: "command not found", ExitCode: 127}, nil
	}
	if json.NewDecoder(response.Body).Decode(&output) != nil || response.StatusCode != http.StatusOK {
		return output, fmt.Errorf("status %d", response.StatusCode)
	}
	return output, nil
}

func refuseExec(to io.Writer, code int, message string) error {
	body, _ := json.Marshal(metav1.Status{ // it is plain data
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: int32(code), Message: message,
	})
	_, err := fmt.Fprintf(to, "HTTP/1.1 %d %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", code, http.StatusText(code), len(body), body)
	return err
}

// streamsWanted counts those that the client will open. A terminal has one for its size in place of stderr.
func streamsWanted(query url.Values) int {
	has := func(name string) bool { on, _ := strconv.ParseBool(query.Get(name)); return on }
	count := 1
	for _, wanted := range []bool{has("stdin"), has("stdout"), has("stderr") || has("tty")} {
		if wanted {
			count++
		}
	}
	return count
}

func sendOutput(c stream, plain net.Conn, wanted int, output pod.Output) error {
	opened := make(chan httpstream.Stream, wanted)
	session, err := spdy.NewServerConnection(plain, func(s httpstream.Stream, replied <-chan struct{}) error {
		go func() {
			<-replied
			opened <- s
			_, _ = io.Copy(io.Discard, s) // the input goes nowhere
		}()
		return nil
	})
	if err != nil {
		return err
	}
	streams := map[string]httpstream.Stream{}
	for range wanted {
		select {
		case s := <-opened:
			streams[s.Headers().Get(corev1.StreamType)] = s
		case <-c.lifetime().Done():
			return net.ErrClosed
		}
	}
	c.awaitTurn()
	status := metav1.Status{Status: metav1.StatusSuccess}
	if output.ExitCode != 0 {
		cause := metav1.StatusCause{Type: remotecommand.ExitCodeCauseType, Message: strconv.Itoa(output.ExitCode)}
		status = metav1.Status{Status: metav1.StatusFailure, Reason: remotecommand.NonZeroExitCodeReason, Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{cause}}}
	}
	ending, _ := json.Marshal(status) // it is plain data
	for _, part := range [][2]string{{corev1.StreamTypeStdout, output.Stdout}, {corev1.StreamTypeStderr, output.Stderr}, {corev1.StreamTypeError, string(ending)}} {
		if s := streams[part[0]]; s != nil {
			_, _ = io.WriteString(s, part[1]) // a client that has left needs no more
			_ = s.Close()
		}
	}
	<-session.CloseChan() // the client hangs up once it has read them
	return nil
}
