package lockstep

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// CheckpointAfter is the real time of repeated turns for which a checkpoint is worth making.
var CheckpointAfter = 12 * time.Millisecond

var errMisled = errors.New("the program did not repeat what it had done with the same input")

// player takes a life's turns: from a History while that has them, and from then on with a process.
type player struct {
	history *History
	// ownsHistory says that no other life has it, so that nothing is worth recording.
	ownsHistory bool
	scratch     string
	patience    time.Duration
	cmd         *exec.Cmd
	// prepared are the files that the life starts with.
	prepared files

	// at is the last turn, or nil once the life has left the record. It has added so many bytes to that.
	at       *turn
	recorded int
	// live is nil until it needs a process.
	live *link
}

// newPlayer makes a life's folder. The History may be nil.
func newPlayer(history *History, patience time.Duration) (p *player, err error) {
	if p = (&player{history: history, patience: patience, ownsHistory: history == nil}); p.ownsHistory {
		p.history = &History{}
	}
	h := p.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.guard == nil {
		if h.guard, err = newGuard(); err != nil {
			return nil, err
		}
	}
	h.trim()
	h.lives++
	p.scratch = fmt.Sprintf("%s/%010d", h.guard.folder, h.lives)
	return p, os.Mkdir(p.scratch, 0o700)
}

// root holds the program's files. The environment is copied to the program's heap, so the path is always of one length.
func (p *player) root() string {
	return p.scratch + strings.Repeat("/", max(1, 200-len(p.scratch))) + "root"
}

// begin readies the first turn, and starts the program if that is not on record.
func (p *player) begin(cmd *exec.Cmd) (key []byte, err error) {
	h := p.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if p.cmd = cmd; !p.ownsHistory && !h.misled {
		if p.prepared, err = readFiles(p.root()); err == nil {
			sum := sha256.Sum256([]byte(strings.ReplaceAll(fmt.Sprintf("%q %q %q %q", cmd.Path, cmd.Args, cmd.Env, cmd.Dir), p.root(), "") + p.prepared.String()))
			key, p.at = sum[:], &h.top
		}
	}
	if p.at == nil || p.at.next(key) == nil {
		p.live, err = start(cmd, h.guard.group, p.scratch, p.patience)
		return key, err
	}
	return key, nil
}

// take takes a turn. The key of the first is from begin, and it has no message; the key of any other is its message.
func (p *player) take(key, message []byte) (reply, error) {
	h := p.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if p.live == nil && p.at != nil {
		if next := h.follow(p.at, key); next != nil {
			p.at = next
			return next.reply, nil
		}
		p.catchUp()
	}
	if p.live == nil {
		return reply{}, errMisled
	}
	r, err := p.live.turn(message)
	if p.recorded += len(key) + len(r.frames) + len(r.printed); err != nil || p.at == nil || p.recorded > recordedOfALife {
		p.at = nil
	} else {
		p.at = h.add(p.at, key, r)
	}
	return r, err
}

// leaveRecord is called before the life's files change, which no message tells.
func (p *player) leaveRecord() {
	p.history.mu.Lock()
	defer p.history.mu.Unlock()
	if p.live == nil && p.at != nil {
		p.catchUp()
	}
	p.at = nil
}

// catchUp brings a process to where the life is. If that fails it has none, and the History is misled.
func (p *player) catchUp() {
	if err := p.repeatTurns(); err != nil {
		if p.live != nil {
			_ = p.live.end() // it is killed
		}
		p.live, p.at, p.history.misled = nil, nil, true
	}
}

func (p *player) repeatTurns() (err error) {
	var turns []*turn
	from := p.at
	for ; from.before != nil && from.checkpoint == nil; from = from.before {
		turns = append(turns, from)
	}
	if from.checkpoint == nil {
		p.live, err = start(p.cmd, p.history.guard.group, p.scratch, p.patience)
	} else if err = p.prepared.change(p.root(), from.checkpoint.files); err == nil {
		p.live, err = from.checkpoint.resume(p)
	}
	if err != nil {
		return err
	}
	since := realTime()
	for _, t := range slices.Backward(turns) {
		message := t.key
		if t.before.before == nil {
			message = nil
		}
		if r, err := p.live.turn(message); err != nil || r.next != t.reply.next || !bytes.Equal(r.frames, t.reply.frames) {
			return errMisled
		}
		if realTime()-since < CheckpointAfter {
			continue
		}
		if c := freeze(p); c != nil {
			p.history.keep(t, c)
			if p.live, err = c.resume(p); err != nil {
				return err
			}
		}
		since = realTime()
	}
	return nil
}

// realTime moves inside a bubble too.
func realTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every system has that clock
	return time.Duration(now.Nano())
}

// coverage ends a program that is between turns, and returns what it has reached, or the list of its blocks.
func (p *player) coverage(list bool) []byte {
	request := frame{kind: frameCoverage}
	if list {
		request.number = 1
	}
	message := seal(request.appendTo(make([]byte, messageHeader)), 0)
	r, err := p.take(message, message)
	if err != nil {
		return nil
	}
	return r.frames
}

// end kills the program, unless it has exited, and returns how it ended.
func (p *player) end() (exit error) {
	p.history.mu.Lock()
	if exit = errors.New("signal: killed"); p.live != nil {
		exit = p.live.end()
	}
	p.live, p.at = nil, nil
	p.history.mu.Unlock()
	if _ = os.RemoveAll(p.scratch); p.ownsHistory {
		p.history.Close()
	}
	return exit
}
