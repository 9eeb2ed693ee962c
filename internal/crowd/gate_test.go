package crowd

import (
	"context"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// steady is a machine on which every run uses the same.
type steady struct {
	use
	free, limit uint64
}

func (s steady) read() reading {
	r := reading{uses: map[int]use{}, freeMemory: s.free, memoryLimit: s.limit}
	if s.memory > 0 {
		r.uses[1] = s.use
	}
	return r
}

// widest has a hundred runs of a minute go through a gate, and returns how many went at once, and how many starved.
func widest(t *testing.T, machine meter) (most, starved int32) {
	synctest.Test(t, func(t *testing.T) {
		g := &Gate{meter: machine, processors: 2, least: 2, most: 64}
		var running, starving atomic.Int32
		for range 100 {
			go func() {
				turn, _ := g.Enter(t.Context(), false)
				turn.Follow(1)
				running.Add(1)
				time.Sleep(time.Minute + time.Millisecond) // between two measurements
				if running.Add(-1); turn.Leave().Starved {
					starving.Add(1)
				}
			}()
		}
		for range 3100 {
			time.Sleep(time.Second)
			synctest.Wait()
			most = max(most, running.Load())
		}
		starved = starving.Load()
	})
	return most, starved
}

func TestAsManyGoAsThereIsRoomFor(t *testing.T) {
	const plenty, mib = math.MaxUint32 << 8, 1 << 20
	for name, c := range map[string]struct {
		machine       steady
		most, starved int32
	}{
		"idle runs":               {steady{use{0, 0, mib}, plenty, plenty}, 64, 0},
		"a seventh of a core":     {steady{use{tick / 7, 0, mib}, plenty, plenty}, 11, 0},
		"threads that jostle":     {steady{use{tick, 5 * tick, mib}, plenty, plenty}, 2, 0},
		"a busy machine":          {steady{use{tick / 3, tick * 2 / 3, mib}, plenty, plenty}, 2, 0},
		"an overloaded machine":   {steady{use{tick / 20, tick, mib}, plenty, plenty}, 2, 100},
		"little memory":           {steady{use{0, 0, 100 * mib}, 900 * mib, plenty}, 5, 0},
		"a small container":       {steady{use{0, 0, 100 * mib}, plenty, 600 * mib}, 3, 0},
		"nothing can be measured": {steady{}, 2, 0},
	} {
		if most, starved := widest(t, c.machine); most != c.most || starved != c.starved {
			t.Errorf("%s: %d went at once and %d starved, want %d and %d", name, most, starved, c.most, c.starved)
		}
	}
}

func TestAPauseOfTheMachineStarves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for pause, starves := range map[time.Duration]bool{time.Second: false, window: true} {
			g := &Gate{measuredAt: time.Now()}
			early, late := &Turn{gate: g}, &Turn{gate: g}
			g.running = []*Turn{early, late}
			time.Sleep(pause)
			first := early.Leave()
			g.take(reading{})
			if second := late.Leave(); first.Starved != starves || second.Starved != starves {
				t.Errorf("after %v: %+v before a measurement, and %+v after one", pause, first, second)
			}
		}
	})
}

func TestOneThatGoesAloneHasNoCompany(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := &Gate{meter: steady{}, least: 4, most: 4}
		var met [5]Conditions
		for i := range met {
			go func() {
				turn, _ := g.Enter(t.Context(), i == 2)
				time.Sleep(time.Second)
				met[i] = turn.Leave()
			}()
			synctest.Wait()
		}
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := g.Enter(impatient, false); err == nil {
			t.Error("a run went ahead of those that were waiting")
		}
		time.Sleep(time.Minute)
		synctest.Wait()
		for i, conditions := range met {
			if conditions.Company != (i != 2) {
				t.Errorf("run %d met %+v", i, conditions)
			}
		}
	})
}

func TestTheMeterCountsWhatAChildStarts(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux is measured")
	}
	// The work is done in a grandchild, which then says so and waits.
	child := exec.CommandContext(t.Context(), "sh", "-c", `sh -c 'i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done; echo; read -r _'; true`)
	hold, _ := child.StdinPipe()
	done, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = hold.Close(), child.Wait() }()
	if _, err := done.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	var m procMeter
	first, second := m.read(), m.read()
	if u := first.uses[child.Process.Pid]; len(first.uses) != 1 || u.ran == 0 || u.memory == 0 || first.freeMemory == 0 {
		t.Errorf("the first reading is %+v", first)
	}
	if again := second.uses[child.Process.Pid].ran; again >= first.uses[child.Process.Pid].ran {
		t.Errorf("%v were counted twice", again)
	}
}

func TestTheLowestLimitOnMemoryCounts(t *testing.T) {
	mount := t.TempDir()
	for file, limit := range map[string]string{"a/b/memory.max": "max", "a/memory.max": "300", "memory/c/memory.limit_in_bytes": "200"} {
		path := filepath.Join(mount, file)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(limit+"\n"), 0o600) != nil {
			t.Fatal(path)
		}
	}
	for group, want := range map[string]uint64{"/a/b": 300, "/c": 200, "/d": math.MaxUint64} {
		if got := memoryLimit(mount, []string{group}); got != want {
			t.Errorf("%s: got %d, want %d", group, got, want)
		}
	}
}
