package workload

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Domain begins the names of the images that are the workload.
const Domain = "righting.test/"

// FateFileVariable names the file that holds a container's fate. An unready one watches it, so the fate can be revoked.
const FateFileVariable = "WORKLOAD_FATE_FILE"

const terminationLog = "/dev/termination-log"

// Main is the program. It returns the exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	code, err := runUnderFate(ctx, args)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		if log, openErr := os.OpenFile(terminationLog, os.O_WRONLY, 0); openErr == nil {
			_, _ = log.WriteString(err.Error())
			_ = log.Close()
		}
	}
	return code
}

func runUnderFate(ctx context.Context, args []string) (int, error) {
	command, err := Parse(args)
	if err != nil {
		return UsageCode, err
	}
	for {
		fate := currentFate()
		underFate, revoked := context.WithCancel(ctx)
		if fate != "" && fate != slowToEnd {
			go func() {
				for currentFate() == fate && pause(underFate, 200*time.Millisecond) {
					continue
				}
				revoked()
			}()
		}
		fated := command.Under(fate)
		code, err := fated.run(underFate)
		if fated.Mode == Unready && command.Mode != Serve && command.Mode != Unready && err == nil {
			code = TerminatedCode // it was only made to wait, and its work is not done
		}
		again := underFate.Err() != nil && ctx.Err() == nil
		revoked()
		if again {
			continue
		}
		for ctx.Err() != nil && currentFate() == slowToEnd {
			time.Sleep(200 * time.Millisecond)
		}
		return code, err
	}
}

// slowToEnd is the fate under which the program outlasts SIGTERM.
const slowToEnd = "slow"

func currentFate() string {
	text, _ := os.ReadFile(os.Getenv(FateFileVariable)) // no file is no fate
	return strings.TrimSpace(string(text))
}

// TerminatedCode is the exit code of a program that was stopped before it had done its work.
const TerminatedCode = 143

func (c Command) run(ctx context.Context) (int, error) {
	if !pause(ctx, c.After) {
		return TerminatedCode, nil
	}
	var err error
	switch c.Mode {
	case Serve:
		err = serve(ctx, c.Port, http.StatusOK)
	case Unready:
		err = serve(ctx, c.Port, http.StatusServiceUnavailable)
	case Fail:
		return c.Code, errors.New(c.Message)
	case EatMemory:
		err = eatMemory()
	case Install:
		err = install(c.From, c.To)
	}
	if err != nil {
		return 1, err
	}
	return 0, nil
}

func pause(ctx context.Context, d time.Duration) (completed bool) {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// serve listens on the pod's own address, where the kubelet's probes arrive.
func serve(ctx context.Context, port, status int) error {
	server := &http.Server{
		Addr:              net.JoinHostPort("", strconv.Itoa(port)),
		ReadHeaderTimeout: 5 * time.Second,
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }),
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// eatMemory has a ceiling, so that a container with no limit cannot starve its machine.
func eatMemory() error {
	const ceilingMiB = 512
	var eaten [][]byte
	for range ceilingMiB {
		eaten = append(eaten, bytes.Repeat([]byte{1}, 1<<20))
	}
	runtime.KeepAlive(eaten)
	return fmt.Errorf("still alive after eating %d MiB: give the container a lower memory limit", ceilingMiB)
}

// install renames a hidden file into place, because the kubelet would read a half-written one.
func install(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	hidden := filepath.Join(filepath.Dir(to), "."+filepath.Base(to))
	if err := os.WriteFile(hidden, content, 0o600); err != nil {
		return err
	}
	return os.Rename(hidden, to)
}
