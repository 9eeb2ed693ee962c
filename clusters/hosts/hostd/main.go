// Command hostd is the program in a host container. It serves the commands of package machine, and its service runs
// the real kine.
//
// It is internal to Righting: its exports are no promise.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/righting-harness/righting/clusters/hosts/machine"
)

func main() {
	address := flag.String("listen", "127.0.0.1:7000", "where to serve commands")
	flag.Parse()
	relay := machine.NewRelay()
	host := machine.New(machine.Surroundings{Store: runKine, Call: relay.Call, Sleep: sleep, Changed: func() {}})
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	log.Print("hostd is listening")
	log.Fatal(http.Serve(listener, machine.Control(host, relay)))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
