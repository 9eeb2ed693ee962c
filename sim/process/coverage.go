package process

import "sync"

// Coverage gathers which code of its controllers a run reaches, as far as their launchers can tell.
type Coverage struct {
	// List asks for the Blocks too.
	List bool

	mu       sync.Mutex
	programs map[string]*Reached
}

// BlockSize is that of the number of a block of code.
const BlockSize = 8

// Reached is the coverage of one program.
type Reached struct {
	// Run has the number of each block that ran, perhaps more than once. Blocks, if asked for, describes all that it has.
	Run, Blocks []byte `json:",omitempty"`
}

// Programs returns what has been gathered, by the path of each program.
func (c *Coverage) Programs() map[string]*Reached {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.programs
}

// Gather notes what one life of a program reached. ask returns the list of its blocks, or else those that ran.
func (c *Coverage) Gather(program string, ask func(list bool) []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.programs == nil {
		c.programs = map[string]*Reached{}
	}
	if c.programs[program] == nil {
		c.programs[program] = &Reached{}
	}
	if r := c.programs[program]; c.List && r.Blocks == nil {
		r.Blocks = ask(true)
	} else {
		r.Run = append(r.Run, ask(false)...)
	}
}

// Coverage is the run's, or nil if nobody wants it.
func (l *Life) Coverage() *Coverage { return l.host.Coverage }
