package command

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

// Ports are drawn from below the range that systems give to outgoing connections, one of which could otherwise take
// the port before the program does.
const firstPort, portCount = 12000, 20000

var ports = struct {
	sync.Mutex
	next int
}{next: rand.IntN(portCount)}

// freePort returns a port that nothing listens on, and that this process has not lately given out.
func freePort() (int, error) {
	ports.Lock()
	defer ports.Unlock()
	for range portCount {
		ports.next++
		port := firstPort + ports.next%portCount
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, errors.New("no port is free on 127.0.0.1")
}
