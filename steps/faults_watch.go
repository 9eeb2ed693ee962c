package steps

import (
	"strconv"

	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/wire"
)

// someWatch is the part of a pattern that follows an actor and picks its watches. It has two placeholders.
const someWatch = `{kind}( in cluster {cluster})`

func watchFaultSteps() []definition {
	return asFaults([]definition{{
		pattern: `{actor} sees no changes to ` + someWatch + ` for {duration}`, example: `"db" sees no changes to Pod for 2m`,
		doc: "Its watch events are held, and then all delivered. Its writes still succeed.", act: holdWatch(false),
	}, {
		pattern: `{actor} sees the changes to ` + someWatch + ` in the next {duration} as one`, example: `"db" sees the changes to Pod in the next 10s as one`,
		doc: "Its watch events are lost, and it then lists again.", act: holdWatch(true),
	}, {
		pattern: `the watch of {actor} on ` + someWatch + ` is cut`, example: `the watch of "db" on Pod is cut`,
		doc: "The connection is reset.", act: endWatch(false),
	}, {
		pattern: `the watch of {actor} on ` + someWatch + ` expires`, example: `the watch of "db" on Pod expires`,
		doc: "It ends with 410 Gone.", act: endWatch(true),
	}, {
		pattern: `{actor} is restarted onto a view of ` + someWatch + ` from {int} change(s) ago for {duration}`,
		example: `"db" is restarted onto a view of Database from 2 changes ago for 1m`,
		doc:     "It is killed, and fills its cache of that kind as from a lagging API server. Live reads and other kinds are fresh. Then it catches up.",
		check: func(s *scope, a Args) error {
			s.remembered = append(s.remembered, objectRef{cluster: a.Text(2), kind: a.Text(1)})
			return nil
		},
		act: onProcess(restartStale),
	}})
}

func (w *World) watchMatch(a Args) (wire.Match, error) {
	return w.matchOf(a.Text(0), callsRef{object: objectRef{cluster: a.Text(2), kind: a.Text(1)}})
}

func holdWatch(lose bool) func(*World, Args) error {
	return func(w *World, a Args) error {
		match, err := w.watchMatch(a)
		if err == nil {
			fault := w.declareFault()
			w.layer.AddHold(wire.Hold{Match: match, Fault: fault, Lose: lose})
			fault.Last(a.Duration(3), fault.End)
		}
		return err
	}
}

func endWatch(expire bool) func(*World, Args) error {
	return func(w *World, a Args) error {
		match, err := w.watchMatch(a)
		if err == nil {
			w.layer.EndWatches(match, expire, w.declareFault())
		}
		return err
	}
}

func restartStale(w *World, p *process.Process, a Args) error {
	t, err := w.table(a.Text(2), a.Text(1))
	if err != nil {
		return err
	}
	w.refresh()
	fault := w.declareFault()
	back := a.Int(3)
	if back == 0 || back > len(t.revisions) {
		return nil // there was no such view, so the fault never fires
	}
	match, err := w.watchMatch(a)
	if err != nil {
		return err
	}
	c, _ := w.cluster(a.Text(2)) // the table is that cluster's
	match.Target = c.name
	w.layer.AddHold(wire.Hold{Match: match, Fault: fault, Revision: strconv.FormatUint(t.revisions[len(t.revisions)-back]-1, 10)})
	fault.Last(process.RestartDelay+a.Duration(4), fault.End)
	p.Kill(process.RestartDelay)
	return nil
}

// rememberKinds starts to follow the kinds whose history a later step needs, as soon as they exist.
func (w *World) rememberKinds() {
	for _, ref := range w.scope.remembered {
		_, _ = w.table(ref.cluster, ref.kind) // not there yet; the step itself will say if it never is
	}
}
