// Package tunnel lets a node reach a port on this machine's loopback, with no port opened to any network.
//
// It is internal to Righting: its exports are no promise.
package tunnel

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/righting-harness/righting/clusters/internal/gobuild"
	"github.com/righting-harness/righting/clusters/kind/internal/docker"
	"github.com/righting-harness/righting/clusters/kind/internal/tunnel/ends"
)

//go:embed ends/ends.go
var endsSource string

// mainSource prints the address at which it listens, and from then on only frames.
const mainSource = `package main

import (
	"fmt"
	"log"
	"net"
	"os"

	"righting.build/tunnel/ends"
)

func main() {
	listener, err := net.Listen("tcp", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	ends.Listen(listener, os.Stdin, os.Stdout)
}
`

const pathInNode = "/righting-tunnel"

// Build returns the path of the program for the node's end.
func Build(ctx context.Context, progress io.Writer) (string, error) {
	module := gobuild.Module{Name: "tunnel", Files: map[string]string{"main.go": mainSource, "ends/ends.go": endsSource}, Programs: map[string]string{"tunnel": "."}}
	return module.Build(ctx, progress, "tunnel", "linux")
}

// Open returns an address on a container's loopback that leads to one here, until ctx ends.
func Open(ctx context.Context, container, address string) (inside string, err error) {
	path, err := Build(ctx, io.Discard)
	if err != nil {
		return "", err
	}
	program, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = program.Close() }()
	// Another tunnel may be running the file that is there.
	if _, err := docker.Feed(ctx, program, "exec", "-i", container, "sh", "-c", `cat >"$0.new" && chmod +x "$0.new" && mv "$0.new" "$0"`, pathInNode); err != nil {
		return "", err
	}
	inside, ended, err := connect(ctx, container, "127.0.0.1:0", address)
	if err != nil {
		return "", err
	}
	// It ends with a node that is powered off, and is wanted again when that has booted.
	go func() {
		for again := time.NewTicker(time.Second); ctx.Err() == nil; <-again.C {
			<-ended
			_, ended, _ = connect(ctx, container, inside, address)
		}
	}()
	return inside, nil
}

func connect(ctx context.Context, container, listen, address string) (inside string, ended <-chan struct{}, err error) {
	over := make(chan struct{})
	command := docker.Command(ctx, "exec", "-i", container, pathInNode, listen)
	var complaints strings.Builder
	command.Stderr = &complaints
	out, outErr := command.StdinPipe()
	in, inErr := command.StdoutPipe()
	if err := errors.Join(outErr, inErr, command.Start()); err != nil {
		close(over)
		return "", over, err
	}
	frames := bufio.NewReader(in)
	line, _ := frames.ReadString('\n')
	inside = strings.TrimSpace(line)
	if _, _, err := net.SplitHostPort(inside); err != nil || strings.Contains(inside, " ") {
		defer close(over)
		_ = out.Close()
		return "", over, fmt.Errorf("the tunnel to %s did not start (%v): %s %s", container, command.Wait(), inside, &complaints)
	}
	go func() {
		defer close(over)
		ends.Dial(address, frames, out)
		_ = command.Wait() // it ends only by being stopped
	}()
	return inside, over, nil
}
