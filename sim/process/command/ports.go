package command

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"regexp"
	"strconv"
)

// Ports are drawn from below the range that systems give to outgoing connections, one of which could otherwise take
// the port before the program does.
const firstPort, pairs = 12000, 10000

// freePort returns a port that nothing listens on, and that no run on this machine is given until held ends. Ports come
// in pairs: the even one is the program's, and a UDP socket on the odd one says that it is taken.
func freePort(held context.Context) (int, error) {
	first := rand.IntN(pairs)
	for i := range pairs {
		port := firstPort + 2*((first+i)%pairs)
		mark, err := net.ListenPacket("udp", "127.0.0.1:"+strconv.Itoa(port+1))
		if err != nil {
			continue
		}
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			_ = mark.Close()
			continue
		}
		context.AfterFunc(held, func() { _ = mark.Close() })
		return port, listener.Close()
	}
	return 0, errors.New("no port is free on 127.0.0.1")
}

// SaysPortIsTaken reports whether a text holds a program's complaint that it cannot listen on a port.
var SaysPortIsTaken = regexp.MustCompile(`(?i)address (already )?in use|addrinuse|port \d+ (is|was) already in use`).MatchString
