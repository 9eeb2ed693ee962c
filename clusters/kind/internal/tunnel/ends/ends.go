// Package ends carries TCP connections over one pair of streams, such as those of "docker exec". It is built from the
// standard library only, since one end runs in a node.
//
// It is internal to Righting: its exports are no promise.
package ends

import (
	"encoding/binary"
	"io"
	"net"
	"sync"
)

// end sends frames: a connection's number (4 bytes), a length (4) and data. No data closes the connection.
type end struct {
	sending sync.Mutex
	out     io.Writer
	conns   sync.Map
}

// Listen carries each connection that a listener accepts, until in ends.
func Listen(listener net.Listener, in io.Reader, out io.Writer) {
	e := &end{out: out}
	go func() {
		for number := uint32(0); ; number++ {
			c, err := listener.Accept()
			if err != nil {
				return
			}
			e.conns.Store(number, c)
			go e.pump(number, c)
		}
	}()
	e.receive(in, func(uint32) {})
}

// Dial joins each connection that the other end accepts to an address, until in ends.
func Dial(address string, in io.Reader, out io.Writer) {
	e, seen := &end{out: out}, map[uint32]bool{}
	e.receive(in, func(number uint32) {
		if seen[number] {
			return
		}
		seen[number] = true
		c, err := net.Dial("tcp", address)
		if err != nil {
			go e.send(number, nil)
			return
		}
		e.conns.Store(number, c)
		go e.pump(number, c)
	})
}

func (e *end) receive(in io.Reader, arriving func(number uint32)) {
	defer e.conns.Range(func(_, c any) bool {
		_ = c.(net.Conn).Close()
		return true
	})
	for header := make([]byte, 8); ; {
		if _, err := io.ReadFull(in, header); err != nil {
			return
		}
		number, data := binary.BigEndian.Uint32(header), make([]byte, binary.BigEndian.Uint32(header[4:]))
		if _, err := io.ReadFull(in, data); err != nil {
			return
		}
		arriving(number)
		if c, open := e.conns.Load(number); open && len(data) == 0 {
			_ = c.(net.Conn).Close()
		} else if open {
			_, _ = c.(net.Conn).Write(data) // its pump reports that it has gone
		}
	}
}

func (e *end) pump(number uint32, c net.Conn) {
	for buffer := make([]byte, 32<<10); ; {
		n, _ := c.Read(buffer)
		if e.send(number, buffer[:n]); n == 0 {
			e.conns.Delete(number)
			_ = c.Close()
			return
		}
	}
}

func (e *end) send(number uint32, data []byte) {
	e.sending.Lock()
	defer e.sending.Unlock()
	frame := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, number), uint32(len(data)))
	_, _ = e.out.Write(append(frame, data...)) // receive sees that the other end has gone
}
