package lockstep

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/process/command"
	"github.com/righting-harness/righting/sim/process/pod"
)

// onRealClock gives a command the files and the network that it would have in virtual time. The overlay turns each of
// its ports into a Unix socket in a folder, and sends each call beyond this machine to the socket "dial" there.
func (s *surroundings) onRealClock(l command.Launcher) command.Launcher {
	// The other placeholders lead to real servers, which the programs that it starts can reach too.
	private := func(text string) string {
		expanded, _ := command.Expand(text, func(p command.Placeholder) (string, error) { // the file has been checked
			if p.Type == command.Port || p.Type == command.WebhookPort || p.Type == command.CertDir {
				return s.value(p)
			}
			return strings.TrimSuffix("{{"+string(p.Type)+":"+p.Name, ":") + "}}", nil
		})
		return expanded
	}
	l.Args, l.Env = slices.Clone(l.Args), maps.Clone(l.Env)
	for i, word := range l.Args {
		l.Args[i] = private(word)
	}
	for name, value := range l.Env {
		l.Env[name] = private(value)
	}
	l.Prepare = func(start command.Start) (pod.Command, error) {
		prepared, err := s.prepare(start.Scratch, func() {})
		if err != nil {
			return prepared, err
		}
		// The path of a socket must be short, which that of TMPDIR need not be.
		sockets, err := os.Open(start.Scratch)
		if err != nil {
			return prepared, err
		}
		context.AfterFunc(start.Alive, func() { _ = sockets.Close() })
		relay := fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), sockets.Fd())
		maps.Copy(prepared.Env, map[string]string{"RIGHTING_ROOT": start.Scratch, "RIGHTING_RELAY": relay, "RIGHTING_MOUNTS": s.mounts()})
		socketOf := func(port int) string { return fmt.Sprintf("%s/:%d", relay, port) }
		awaitWebhooks(s.life, start.Activity, func(port int) bool {
			_, err := os.Stat(socketOf(port))
			return err == nil
		})
		serveWebhooks(s.life, func(port int) (stream, error) {
			c, err := net.Dial("unix", socketOf(port))
			if err != nil || start.Alive.Err() != nil {
				return nil, net.ErrClosed
			}
			return newRelayed(start.Alive, c), nil
		})
		return prepared, serveRelay(start.Alive, filepath.Join(relay, "dial"), network{s.life, start.Activity, &stacks{code: ownCode(s.Binary.Source)}})
	}
	return l
}

func serveRelay(alive context.Context, path string, n network) error {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false) // by then the path may be another's
	context.AfterFunc(alive, func() { _ = listener.Close() })
	go func() {
		for c, err := listener.Accept(); err == nil; c, err = listener.Accept() {
			go func(r *relayed) {
				line, _ := r.unread.ReadString('\n') // one that is cut short names no host
				n.serve(r, openingOf(line))
			}(newRelayed(alive, c))
		}
	}()
	return nil
}

// relayed is a stream on the real clock.
type relayed struct {
	net.Conn
	unread   *bufio.Reader
	accepted bool
	open     context.Context
	end      context.CancelFunc
}

func newRelayed(alive context.Context, c net.Conn) *relayed {
	r := &relayed{Conn: c}
	r.open, r.end = context.WithCancel(alive)
	context.AfterFunc(r.open, func() { _ = c.Close() })
	// It is read ahead, so that a hang-up is seen while a reply is still being waited for.
	ahead, feed := io.Pipe()
	go func() {
		_, _ = io.Copy(feed, c)
		_ = feed.Close()
		r.end()
	}()
	context.AfterFunc(r.open, func() { _ = feed.Close() })
	r.unread = bufio.NewReader(ahead)
	return r
}

func (r *relayed) Read(b []byte) (int, error) { return r.unread.Read(b) }
func (r *relayed) lifetime() context.Context  { return r.open }
func (*relayed) awaitTurn()                   {}

func (r *relayed) accept() {
	r.accepted = true
	_, _ = r.Write([]byte{0}) // the next read says that it has gone
}

func (r *relayed) abort(err error) {
	if !r.accepted {
		_, _ = r.Write(errnoOf(err))
	}
	r.end()
}

func (r *relayed) startsWith(prefix string) bool {
	first, _ := r.unread.Peek(len(prefix))
	return string(first) == prefix
}
