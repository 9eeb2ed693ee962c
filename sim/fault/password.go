package fault

import (
	"fmt"
	"slices"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/world"
)

var passwordKinds = slices.Concat(
	[]plan.Kind{{
		Topic: datastores, Action: WrongPassword{}, Places: placeWrongPasswords, Sentence: `the password for datastore {target} is wrong for {for:duration}`,
		Example: `the password for datastore "db" is wrong for 2m`, Doc: "The user corrects it after that time.",
	}},
	passwordForms(Mistyped, `the password for datastore %s is wrong`, `the datastore password is wrong`,
		"The user's copy of the login has a password that the server refuses."),
	passwordForms(Rotated, `the password of datastore %s is rotated`, `the datastore password is rotated`,
		"The server gets a new password, and the user's copy keeps the old. Open sessions go on working."),
	passwordForms(Corrected, `I correct the password for datastore %s`, `I correct the datastore password`,
		"The user's copy of the password is the server's again."),
)

func passwordForms(event PasswordEvent, long, short, doc string) []plan.Kind {
	return []plan.Kind{
		{Topic: datastores, Action: Password{Event: event}, Sentence: fmt.Sprintf(long, "{target}"), Example: fmt.Sprintf(long, `"db"`), Doc: doc},
		{Topic: datastores, Action: Password{Event: event}, Sentence: short, Example: short, Doc: doc + " This form is for a scenario with one datastore."},
	}
}

// PasswordEvent is what happens to a password.
type PasswordEvent int

// The events.
const (
	Mistyped PasswordEvent = iota
	Rotated
	Corrected
)

// Password makes the user's password for a datastore differ from the server's, or agree with it again.
type Password struct {
	// Target is empty for the only datastore.
	Target string
	Event  PasswordEvent
}

// Do implements plan.Action.
func (a Password) Do(w *world.World) error {
	d, err := w.Datastores.Get(a.Target)
	if err != nil {
		return err
	}
	return []func() error{Mistyped: d.MistypePassword, Rotated: d.RotatePassword, Corrected: d.CorrectPassword}[a.Event]()
}

// WrongPassword is a mistyped password that is corrected.
type WrongPassword struct {
	Target string
	For    time.Duration
}

// Do implements plan.Action.
func (a WrongPassword) Do(w *world.World) error {
	d, err := w.Datastores.Get(a.Target)
	if err != nil {
		return err
	}
	return d.MistypePasswordFor(a.For)
}

func placeWrongPasswords(s *plan.Survey) {
	for t, place := range targetsOf(s, world.DatastoreTarget) {
		s.Add(plan.Placed{Action: WrongPassword{t.Name, plan.Lasting}, Before: s.Starts[0], Immediate: true, Place: place, Label: "wrong password"})
	}
}
