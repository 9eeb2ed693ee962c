package sched_test

import (
	"context"
	"errors"
	"fmt"
	globalrand "math/rand"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	utilrand "k8s.io/apimachinery/pkg/util/rand"

	"github.com/righting-harness/righting/sim/sched"
)

func never() bool { return false }

// harness is a virtual scheduler, and a log of the goroutines that it has released.
type harness struct {
	*sched.Virtual
	t        *testing.T
	ctx      context.Context
	released []string
	at       []time.Time
}

func withVirtual(t *testing.T, seed uint64, budget int, test func(*harness)) *harness {
	t.Helper()
	h := &harness{t: t}
	err := sched.Bubble(t, func() {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		h.Virtual, h.ctx = sched.NewVirtual(seed, budget), ctx
		test(h)
	})
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// park starts a goroutine, and returns once it has parked.
func (h *harness) park(ctx context.Context, key, label string) {
	go func() {
		if h.Park(ctx, key) == nil {
			h.released, h.at = append(h.released, label), append(h.at, time.Now())
		}
	}()
	synctest.Wait()
}

func (h *harness) parkEach(keys string) {
	for key := range strings.SplitSeq(keys, "") {
		h.park(h.ctx, key, key)
	}
}

func (h *harness) runFor(d time.Duration) {
	if _, err := h.RunUntil(h.ctx, time.Now().Add(d), never); err != nil {
		h.t.Error(err)
	}
}

func (h *harness) order() string { return strings.Join(h.released, "") }

func TestOrderDependsOnTheSeedAndNotOnArrival(t *testing.T) {
	seeds := map[string]uint64{}
	for seed := range uint64(10) {
		run := func(keys string) *harness {
			return withVirtual(t, seed, 100, func(h *harness) {
				h.parkEach(keys)
				h.runFor(time.Second)
			})
		}
		first, second := run("abcdefghij"), run("jhfdbigeca")
		if len(first.released) != 10 || first.order() != second.order() || !slices.EqualFunc(first.at, second.at, time.Time.Equal) {
			t.Errorf("seed %d gave %s at %v, then %s at %v", seed, first.order(), first.at, second.order(), second.at)
		}
		if len(slices.CompactFunc(first.at, time.Time.Equal)) != 10 {
			t.Errorf("seed %d: two steps share an instant", seed)
		}
		if other, seen := seeds[first.order()]; seen {
			t.Errorf("seeds %d and %d both gave %s", other, seed, first.order())
		}
		seeds[first.order()] = seed
	}
}

// The draw is by position, so waiters with one key must stand as if their keys rose in the order of arrival.
func TestEqualKeysStandInOrderOfArrival(t *testing.T) {
	for seed := range uint64(5) {
		distinct := withVirtual(t, seed, 100, func(h *harness) {
			h.parkEach("abcde")
			h.runFor(time.Second)
		})
		equal := withVirtual(t, seed, 100, func(h *harness) {
			for label := range strings.SplitSeq("abcde", "") {
				h.park(h.ctx, "same", label)
			}
			h.runFor(time.Second)
		})
		if equal.order() != distinct.order() {
			t.Errorf("seed %d: got %s, want %s", seed, equal.order(), distinct.order())
		}
	}
}

func TestAWaiterThatGaveUpDoesNotCountInTheDraw(t *testing.T) {
	for seed := range uint64(5) {
		run := func(cancelled ...string) string {
			return withVirtual(t, seed, 5, func(h *harness) {
				ctx, cancel := context.WithCancel(h.ctx)
				for _, key := range cancelled {
					h.park(ctx, key, key)
				}
				h.parkEach("bcdef")
				cancel()
				h.runFor(time.Second)
			}).order()
		}
		if got, want := run("a", "cc"), run(); got != want {
			t.Errorf("seed %d: got %s, want %s", seed, got, want)
		}
	}
}

func TestStepBudget(t *testing.T) {
	for _, c := range []struct {
		keys string
		want error
	}{{"abc", nil}, {"abcd", sched.ErrStepBudget}} {
		withVirtual(t, 1, 3, func(h *harness) {
			h.parkEach(c.keys)
			if _, err := h.RunUntil(h.ctx, time.Now().Add(time.Second), never); !errors.Is(err, c.want) || len(h.released) != 3 {
				t.Errorf("%s: released %s with error %v, want three and %v", c.keys, h.order(), err, c.want)
			}
		})
	}
}

func TestAPassedDeadlineReleasesNobody(t *testing.T) {
	withVirtual(t, 1, 100, func(h *harness) {
		h.parkEach("a")
		h.runFor(0)
		if h.order() != "" {
			t.Errorf("released %s", h.order())
		}
	})
}

func TestWhenSettledRunsAfterGoroutinesBlockAndBeforeTheNextStep(t *testing.T) {
	h := withVirtual(t, 1, 100, func(h *harness) {
		log := func(s string) { h.released = append(h.released, s) }
		h.parkEach("d")
		go func() {
			h.WhenSettled(func() {
				log("b")
				h.WhenSettled(func() { log("c") })
			})
			log("a")
		}()
		h.runFor(time.Second)
	})
	if h.order() != "abcd" {
		t.Errorf("got %s, want abcd", h.order())
	}
}

func TestAnIdleSchedulerServesNewcomersAtOnce(t *testing.T) {
	for name, enter := range map[string]func(*harness, func()){
		"WhenSettled": (*harness).WhenSettled,
		"Sleep": func(h *harness, served func()) {
			if sched.Sleep(h.ctx, h, 0, "a") == nil {
				served()
			}
		},
	} {
		withVirtual(t, 1, 100, func(h *harness) {
			start, took := time.Now(), time.Duration(0)
			time.AfterFunc(time.Second, func() { enter(h, func() { took = time.Since(start) }) })
			h.runFor(time.Minute)
			if took.Truncate(time.Millisecond) != time.Second {
				t.Errorf("%s was served after %v, want 1s", name, took)
			}
		})
	}
}

func TestSleepersDueTogetherWakeOneAtATime(t *testing.T) {
	withVirtual(t, 1, 100, func(h *harness) {
		var woke [2]time.Time
		for i := range woke {
			go func() {
				if sched.Sleep(h.ctx, h, time.Second, fmt.Sprint(i)) == nil {
					woke[i] = time.Now()
				}
			}()
		}
		h.runFor(time.Minute)
		if woke[0].IsZero() || woke[1].IsZero() || woke[0].Equal(woke[1]) {
			t.Errorf("they woke at %v", woke)
		}
	})
}

func TestRandomSourcesFollowTheSeed(t *testing.T) {
	draw := func(seed uint64, racingDraws int) (drawn [4]string) {
		withVirtual(t, seed, 100, func(h *harness) {
			drawn[0] = utilrand.String(10)
			for range racingDraws {
				_, _ = globalrand.Int(), uuid.New()
			}
			go func() {
				if h.ParkSeeded(h.ctx, "a") == nil {
					drawn[1], drawn[2] = fmt.Sprint(globalrand.Int()), uuid.NewString()
				}
			}()
			h.runFor(time.Second)
			drawn[3] = h.shuffled()
		})
		return drawn
	}
	first, again, other := draw(1, 0), draw(1, 3), draw(2, 0)
	for i, source := range []string{"generated names", "math/rand", "uuid", "Shuffle"} {
		if first[i] != again[i] || first[i] == other[i] {
			t.Errorf("%s: seed 1 gave %q and %q, and seed 2 gave %q", source, first[i], again[i], other[i])
		}
	}
}

func TestStepsDoNotAskDoneAgain(t *testing.T) {
	withVirtual(t, 1, 100, func(h *harness) {
		h.parkEach("abc")
		asked := 0
		if _, err := h.RunUntil(h.ctx, time.Now().Add(time.Second), func() bool { asked++; return false }); err != nil || asked != 2 {
			t.Errorf("asked %d times with error %v, want once at the start and once at the deadline", asked, err)
		}
	})
}

func TestWhoGivesUpInThePauseBeforeAStepTakesNoStep(t *testing.T) {
	withVirtual(t, 1, 1, func(h *harness) {
		ctx, cancel := context.WithTimeout(h.ctx, time.Nanosecond)
		defer cancel()
		h.park(ctx, "a", "a")
		h.runFor(time.Second)
		h.parkEach("b")
		h.runFor(time.Second)
		if h.order() != "b" {
			t.Errorf("released %q, want b", h.order())
		}
	})
}

func TestShuffleChangesOnlyWithTheStep(t *testing.T) {
	withVirtual(t, 1, 100, func(h *harness) {
		first, again := h.shuffled(), h.shuffled()
		h.parkEach("a")
		h.runFor(time.Second)
		if later := h.shuffled(); first != again || first == later {
			t.Errorf("got %s and %s, then %s after a step", first, again, later)
		}
	})
}

func (h *harness) shuffled() string {
	letters := []byte("abcdefghij")
	h.Shuffle(len(letters), func(i, j int) { letters[i], letters[j] = letters[j], letters[i] })
	return string(letters)
}
