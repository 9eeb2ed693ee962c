// Package lockstep runs an unmodified Go program in virtual time. It is built with the patches of package overlay, and
// then runs on one thread, with the harness for its clock, its chance and its network.
//
// The two take turns over a socket. A message is the length of its frames (4 bytes), a time (8) and the frames, all
// little-endian. The program sends one whenever none of its goroutines can run, with the time of its next timer. The
// harness answers with the time now, once that timer is due or it has something to deliver. A frame is a kind (1), a
// number (4), the length of its payload (4) and the payload. In place of a turn, the harness may ask for a copy of the
// program, for a History.
//
// It is internal to Righting: its exports are no promise.
package lockstep

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/righting-harness/righting/sim/process"
)

// The kinds of frame.
const (
	// The number of these is a connection's: odd if the program opened it, and even if the harness did.
	frameOpen     = 'O' // from the harness a port (4); from the program an opening
	frameAccepted = 'A'
	frameData     = 'D'
	frameClose    = 'C' // nothing, or an errno; ENOENT is for an unknown host

	frameListening = 'L' // the number is a port
	frameSignal    = 'S' // the number is a signal
	frameStack     = 'K' // a name, of number bytes, and the stack that it stands for
	frameBlocked   = 'W' // the name of the stack of a worker, which has waited for number milliseconds; or nothing
	framePanic     = 'P' // a recovered panic's value, of number bytes, and its stack
	frameChild     = 'X' // the name of a program that it tried to start
	frameHeld      = 'H' // the number is a timer's: from the program with its pause, as text; from the harness to fire it
	frameNudge     = 'N' // only starts a turn, in which the program sees what has happened to its files
	// frameCoverage ends the program, whose last message is its coverage in place of frames: with the number 1, its blocks.
	frameCoverage = 'V'
)

type frame struct {
	kind    byte
	number  uint32
	payload []byte
}

func (f frame) appendTo(message []byte) []byte {
	message = le.AppendUint32(append(message, f.kind), f.number)
	return append(le.AppendUint32(message, uint32(len(f.payload))), f.payload...)
}

// seal fills in the header of a message that has all its frames.
func seal(message []byte, now int64) []byte {
	le.PutUint32(message, uint32(len(message)-messageHeader))
	le.PutUint64(message[4:], uint64(now))
	return message
}

// program is the harness's side of one life. In the bubble it is one goroutine, which sleeps until a turn is due.
type program struct {
	life   *process.Life
	stacks stacks
	// serve is called on a new goroutine for each connection that the program opens.
	serve  func(*conn, opening)
	output output
	wake   chan struct{}

	mu    sync.Mutex
	conns map[uint32]*conn
	// pending holds the frames of the next turn, by connection. 0 has those about the whole program.
	pending   map[uint32][]frame
	listening []int
	dials     uint32
	gone      bool
}

func newProgram(life *process.Life, code ownCode) *program {
	return &program{life: life, stacks: stacks{code: code}, output: output{log: life.Log}, wake: make(chan struct{}, 1), conns: map[uint32]*conn{}, pending: map[uint32][]frame{}}
}

// run takes turns until the program exits, stalls or is killed.
func (p *program) run(turns *player, firstKey []byte) error {
	defer p.hangUp()
	timer, message := time.NewTimer(0), make([]byte, messageHeader)
	defer timer.Stop()
	for r, err := turns.take(firstKey, nil); ; r, err = turns.take(message, message) {
		if p.output.take(r.printed, err != nil); err != nil {
			return err
		}
		p.deliver(r.frames)
		if timer.Stop(); r.next != 0 {
			timer.Reset(time.Until(time.Unix(0, r.next)))
		}
		select {
		case <-p.wake:
		case <-timer.C:
		case <-p.life.Actor.Alive().Done():
		}
		if p.life.Park("turn"); p.life.Dead() {
			return process.ErrKilled
		}
		message = seal(p.collect(message[:messageHeader]), time.Now().UnixNano())
	}
}

// put queues a frame. The caller holds p.mu.
func (p *program) put(queue uint32, f frame) {
	frames := p.pending[queue]
	if last := len(frames) - 1; f.kind == frameData && last >= 0 && frames[last].kind == frameData {
		frames[last].payload = append(frames[last].payload, f.payload...) // how the writes were split may have been a race
	} else {
		p.pending[queue] = append(frames, frame{f.kind, f.number, bytes.Clone(f.payload)})
	}
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// collect orders frames by connection, since the goroutines that wrote them raced.
func (p *program) collect(message []byte) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(p.pending)) {
		for _, f := range p.pending[id] {
			message = f.appendTo(message)
		}
	}
	clear(p.pending)
	select {
	case <-p.wake:
	default:
	}
	return message
}

// deliver holds the lock throughout, so that no reader sees half of a turn.
func (p *program) deliver(frames []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(frames) > 0 {
		end := frameHeader + le.Uint32(frames[5:])
		p.take(frame{frames[0], le.Uint32(frames[1:]), frames[frameHeader:end]})
		frames = frames[end:]
	}
}

func (p *program) take(f frame) {
	switch f.kind {
	case frameOpen:
		go p.serve(p.newConn(f.number), openingOf(string(f.payload)))
	case frameData, frameClose:
		if c := p.conns[f.number]; c != nil {
			c.take(f)
		}
	case frameListening:
		p.listening = append(p.listening, int(f.number))
	case frameBlocked:
		p.life.SetBlocked(p.stacks.find(string(f.payload)).blocked(time.Duration(f.number) * time.Millisecond))
	case frameStack:
		p.stacks.define(string(f.payload[:f.number]), string(f.payload[f.number:]))
	case framePanic:
		p.life.Fail(p.stacks.code.panicFailure(p.life.Actor.Name, string(f.payload[:f.number]), string(f.payload[f.number:])))
	case frameHeld:
		pause, _ := time.ParseDuration(string(f.payload)) // the program printed one
		go p.holdRenewal(f.number, pause)
	case frameChild:
		p.life.Fail(needsRealClock(p.life, fmt.Sprintf("starts the program %q", f.payload)))
	}
}

// tell queues a frame about the whole program.
func (p *program) tell(kind byte, number uint32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.put(0, frame{kind: kind, number: number})
}

func (p *program) hangUp() {
	p.life.SetBlocked(nil)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.gone = true
	for _, c := range p.conns {
		c.end()
	}
}
