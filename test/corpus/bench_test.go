//go:build corpus && linux

package corpus

import (
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/test/internal/bench"
)

// speed is what a search has made of its CPU time, once the operator was built and learnt.
type speed struct{ runsAMinute, ownPercent float64 }

func (o operator) speed(b *testing.B, p bench.Program) speed {
	var setUp, harness time.Duration
	last, stop := map[int]bench.Member{}, func() {}
	dir := b.TempDir()
	args := append(o.explore(b, dir), "--jobs", "1", "--for", bench.Setting("BENCH_CORPUS_FOR", "1m"))
	r := p.Do(b, bench.Command{Args: args, Dir: dir, Offline: true, OnLine: func(process *os.Process, line string) {
		if !strings.HasPrefix(line, "Searching on ") {
			return
		}
		for pid, member := range bench.Family(process.Pid) {
			setUp, harness, last[pid] = setUp+member.Own+member.Reaped, harness-member.Own, member
		}
		stop = bench.Follow(process.Pid, func(family map[int]bench.Member) {
			for pid, member := range family {
				last[pid] = member
			}
		})
	}})
	stop()
	for _, member := range last {
		harness += member.Own
	}
	if r.Chaos.Runs == 0 || setUp == 0 {
		b.Fatalf("%s made %d runs after %v of CPU time", p.Name, r.Chaos.Runs, setUp)
	}
	spent := r.CPU - setUp
	return speed{float64(r.Chaos.Runs) / spent.Minutes(), 100 * (1 - harness.Seconds()/spent.Seconds())}
}

func BenchmarkCorpus(b *testing.B) {
	programs := bench.Programs(b)
	var gains []float64
	for _, o := range operators {
		b.Run(o.name, func(b *testing.B) {
			var rates, shares []float64
			for _, p := range programs {
				s := o.speed(b, p)
				rates, shares = append(rates, s.runsAMinute), append(shares, s.ownPercent)
			}
			bench.Show(o.name+", runs a CPU-minute", rates...)
			bench.Show("the operator's own share, per cent", shares...)
			gains = append(gains, rates[0]/rates[len(rates)-1])
		})
	}
	if len(programs) > 1 && len(gains) > 0 {
		bench.Show("the median operator's gain on the base (goal: 5)", bench.Median(gains))
	}
}

// secondsToSight is infinite if the time is up first.
func (bug knownBug) secondsToSight(b *testing.B, p bench.Program) float64 {
	dir := b.TempDir()
	args := append(bug.has.explore(b, dir), "--for", bench.Setting("BENCH_BUGS_FOR", "5m"))
	began, took := time.Now(), math.Inf(1)
	p.Do(b, bench.Command{Args: args, Dir: dir, Offline: true, OnLine: func(process *os.Process, line string) {
		if strings.HasPrefix(line, "Found ") && strings.HasSuffix(line, "): "+bug.cause) {
			took = time.Since(began).Seconds()
			_ = process.Signal(os.Interrupt) // it may have just ended
		}
	}})
	return took
}

func BenchmarkKnownBugs(b *testing.B) {
	programs := bench.Programs(b)
	times := make([][]float64, len(programs))
	for _, bug := range knownBugs {
		b.Run(bug.name, func(b *testing.B) {
			seconds := bench.Each(programs, func(p bench.Program) float64 { return bug.secondsToSight(b, p) })
			bench.Show(bug.name+", seconds until it is found", seconds...)
			for i := range times {
				times[i] = append(times[i], seconds[i])
			}
		})
	}
	if len(times[0]) > 0 {
		bench.Show("the median (goal: under 60)", bench.Each(times, bench.Median)...)
	}
}

func BenchmarkShards(b *testing.B) {
	whole, merged := sweepInShards(b, bench.Now(b))
	bench.Show("runs in a whole sweep of Reloader", float64(whole.Chaos.Runs))
	bench.Show("in its four shards", float64(merged.Chaos.Runs))
	bench.Show("findings of the whole", float64(len(whole.Chaos.Findings)))
	bench.Show("of the shards, merged (goal: the same)", float64(len(merged.Chaos.Findings)))
}
