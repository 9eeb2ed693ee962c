package steps

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/righting-harness/righting/sim/result"
)

// judge is the part of a World that evaluates claims on every change.
type judge struct {
	invariants []*invariant
	// frames are the time frames that are being judged now. A deferred step may open one inside another.
	frames []func()
	// changed is set, by any goroutine, when a cluster has changes pending.
	changed atomic.Bool
	// ragged is set when an evaluation asked about a new kind, and so may have mixed two moments.
	ragged bool
	// consulted, while not nil, collects the objects that a claim looks at, with repeats.
	consulted *[]suspect
	// foreseen has, by step, the goals that are followed ahead of their steps. rejected is set while one is evaluated.
	foreseen     []*foresight
	rejected     *error
	provisionals []*provisional
	// regainedAt is when one of those last came back.
	regainedAt time.Time
	// disturbedAt is when the last change or fault was made.
	disturbedAt time.Time
	// judged counts the goals that were judged, and asserted says that a step has asked for that.
	judged   int
	asserted bool
	mentions []mentioned
}

type invariant struct {
	guarantee string
	line      int
	holds     claim
	// never turns the claim round.
	never bool
	// inForce is set while there is something to judge, and evaluated once there has been.
	inForce, evaluated bool
	awaitsNewcomer     bool
}

// breach returns what breaks the invariant in a claim's answer, or nil. It waits for something to judge, and from
// then on no doubt spares it.
func (i *invariant) breach(answer error) error {
	sort := doubtOf(answer)
	waits := sort == doubtAbsent || sort == doubtUnevaluable || sort == doubtMissing && !i.never || (sort == doubtUnseen || sort == doubtStale) && i.never
	if i.awaitsNewcomer = sort == doubtNewcomer; i.awaitsNewcomer || waits && !i.inForce {
		return nil
	}
	i.inForce, i.evaluated = true, true
	switch {
	case sort == doubtStale:
	case !i.never, sort == doubtUnevaluable:
		return answer
	case answer == nil:
		return errors.New("it happened")
	}
	return nil
}

// Always adds an invariant.
func (w *World) Always(guarantee string, holds func() error) {
	w.invariants = append(w.invariants, &invariant{guarantee: guarantee, line: w.step.Line, holds: holds})
}

// evaluate returns a claim's answer, and whether it can be trusted.
func (w *World) evaluate(holds claim) (answer error, sound bool) {
	if w.ragged {
		return nil, false
	}
	answer = holds()
	if failure, broken := errors.AsType[*result.Failure](answer); broken && failure.Check.Verdict() != result.Failed {
		w.fail(answer)
	}
	return answer, !w.ragged && w.failed() == nil
}

func (w *World) judgeNow() {
	for _, i := range w.invariants {
		found, sound := w.evaluate(i.holds)
		if !sound {
			return
		}
		// What a search's own fault has taken away is waited for again.
		if sort := doubtOf(found); (sort == doubtAbsent || sort == doubtMissing) && w.lenient() && !w.ledger.controllerDeletedLast() {
			i.inForce = false
		}
		if i.never && doubtOf(found) == doubtMistyped {
			w.fail(&result.Failure{Check: result.CheckBadInput, Line: i.line, Message: fmt.Sprint("as written, this can never happen: ", found)})
		} else if found := i.breach(found); found != nil {
			failure := w.unmet(result.CheckInvariant, i.guarantee, i.holds, found)
			failure.Line = i.line
			w.fail(failure)
		}
	}
	w.judgeForesights()
	w.judgeProvisionals()
	for _, frame := range w.frames {
		frame()
	}
}

// openFrame calls onChange after every change, until the frame is closed.
func (w *World) openFrame(onChange func()) (closeFrame func()) {
	w.frames = append(w.frames, onChange)
	return func() { w.frames = w.frames[:len(w.frames)-1] }
}

// catchUp brings the view up to date with the changes that have arrived, and judges each state on the way.
func (w *World) catchUp() { w.update(false) }

// refresh is catchUp after fetching every change made so far, so that a step sees what the one before it did.
func (w *World) refresh() { w.update(true) }

func (w *World) update(force bool) {
	for {
		if w.changed.Swap(false) || force || w.ragged {
			w.ragged = false
			for _, c := range w.clusters {
				if c.owing.Swap(false) || len(c.kinds) > 0 && (force || c.ragged || c.syncErr != nil) {
					w.advance(c, force || c.syncErr != nil, w.judgeNow)
				}
			}
		}
		w.judgeNow() // a registered claim may look at state that no cluster holds
		if !w.ragged {
			return
		}
	}
}

// unevaluated reports an invariant that never had anything to judge.
func (w *World) unevaluated() *result.Failure {
	for _, i := range w.invariants {
		if !i.evaluated || i.awaitsNewcomer {
			failure := result.Errorf(result.CheckUnevaluated, "this invariant was never evaluated, so it proves nothing: %s (%v); check its names and fields",
				i.guarantee, i.holds())
			failure.Line = i.line
			return failure
		}
	}
	return nil
}
