package view

import "github.com/righting-harness/righting/sim/ref"

// growth follows the object that changed last.
type growth struct {
	id          ref.Object
	size, times int
}

func (g *growth) add(id ref.Object, size int) {
	if g.times++; id != g.id || size <= g.size {
		g.times = 0
	}
	g.id, g.size = id, size
}

// Growth counts the latest changes that have each made an object larger, with no other change between them.
func (l *Ledger) Growth(id ref.Object) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if id != l.growth.id {
		return 0
	}
	return l.growth.times
}
