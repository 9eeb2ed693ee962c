package hotloop

import (
	"fmt"
	"testing"
	"time"
)

func TestALoopIsEndlessOnlyIfItIsFastAndGoesOn(t *testing.T) {
	for name, c := range map[string]struct {
		rule            Rule
		every           time.Duration
		times, children int
		lagging, want   bool
	}{
		"writes as fast as can be":       {rule: Writes, every: time.Millisecond, times: 3000, want: true},
		"five writes a second":           {rule: Writes, every: 200 * time.Millisecond, times: 3000, want: true},
		"beside a few children":          {rule: Writes, every: 200 * time.Millisecond, times: 3000, children: 5, want: true},
		"while a cache lags":             {rule: Writes, every: time.Millisecond, times: 3000, lagging: true},
		"two writes a second":            {rule: Writes, every: 500 * time.Millisecond, times: 3000},
		"a burst that ends":              {rule: Writes, every: time.Millisecond, times: 1500},
		"slow progress that ends":        {rule: Writes, every: 200 * time.Millisecond, times: 1000},
		"the parent of many children":    {rule: Writes, every: 10 * time.Millisecond, times: 3000, children: 1000},
		"five retries a second":          {rule: Retries, every: 200 * time.Millisecond, times: 150, want: true},
		"the retries of many objects":    {rule: Retries.SharedBy(50), every: 200 * time.Millisecond, times: 3000},
		"polling ten times a second":     {rule: Reads, every: 100 * time.Millisecond, times: 20_000},
		"reading a thousand in a second": {rule: Reads, every: time.Millisecond, times: 20_000, want: true},
	} {
		var loops Counter
		endless := false
		for i := range c.times {
			at := time.Duration(i+1) * c.every
			if c.children > 0 {
				loops.Add(at, fmt.Sprint("child ", i%c.children), c.rule, false)
			}
			endless = loops.Add(at, "parent", c.rule, c.lagging).Endless || endless
		}
		if endless != c.want {
			t.Errorf("%s: endless is %v", name, endless)
		}
	}
}
