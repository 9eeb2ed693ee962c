package judge

import (
	"github.com/righting-harness/righting/sim/claim"
	"github.com/righting-harness/righting/sim/view"
)

// Forecast follows the goal of a "within" step from before the change or fault that precedes it. Only so can it be
// told whether a goal that is true when its step comes has been reached, or is merely still true.
type Forecast struct {
	// Step is the index of its step.
	Step int
	// Claim fails while the claim cannot be made, as before its cluster exists.
	Claim func() (claim.Claim, error)
	// OfUsersFields is false for what the API server sets on the way, such as a new pod's phase or a deletion's
	// timestamp, and for a registered statement, of which that cannot be told.
	OfUsersFields bool

	holds    claim.Claim
	wasFalse bool
	// byUser says that the user's own write made it true, and byServer that the API server did so in answer.
	byUser, byServer bool
}

// Forecasts are the goals that come after the current changes and faults.
type Forecasts struct {
	view *view.View
	all  []*Forecast
}

// Follow replaces the forecasts.
func (fs *Forecasts) Follow(all []*Forecast) { fs.all = all }

// BeforeChange notes which goals are false.
func (fs *Forecasts) BeforeChange() {
	for _, f := range fs.all {
		if !f.byServer {
			f.wasFalse = !fs.holdsNow(f)
		}
	}
}

// AfterChange notes which goals the step itself has made true. One that took time may have acted on a true goal.
func (fs *Forecasts) AfterChange(tookTime bool) {
	for _, f := range fs.all {
		switch {
		case !fs.holdsNow(f):
			f.wasFalse, f.byUser, f.byServer = true, false, false
		case !f.wasFalse:
		case tookTime || f.OfUsersFields:
			f.wasFalse, f.byUser, f.byServer = false, true, false
		default:
			f.byServer = true
		}
	}
}

// take ends the forecast of a step, and returns it or nil.
func (fs *Forecasts) take(step int) (f *Forecast) {
	if len(fs.all) > 0 && fs.all[0].Step == step {
		f, fs.all = fs.all[0], fs.all[1:]
	}
	return f
}

func (fs *Forecasts) judge() {
	for _, f := range fs.all {
		if !f.wasFalse && f.holds != nil && !fs.view.Skewed() {
			f.wasFalse = fs.view.Try(f.holds) != nil && !fs.view.Skewed()
		}
	}
}

func (fs *Forecasts) holdsNow(f *Forecast) bool {
	if f.holds == nil {
		_ = fs.view.Try(func() error { // a claim that cannot be made yet is false
			holds, err := f.Claim()
			if err != nil {
				return err
			}
			f.holds = claim.AcceptingStale(holds)
			return f.holds() // so that the view follows what it asks about
		})
	}
	fs.view.Refresh()
	return f.holds != nil && fs.view.Try(f.holds) == nil
}
