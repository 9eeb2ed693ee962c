// Package plan holds what a run is made of: typed actions, their kinds, the order in which they are taken, and what
// comes of that. It knows sentences only as strings that another package parses and prints.
//
// It is internal to Righting: its exports are no promise.
package plan

import (
	"reflect"
	"slices"

	"github.com/righting-harness/righting/sim/judge"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
)

// Action is one thing that a scenario does or demands: a struct with a field for each placeholder of its sentence.
// One that has the method "Validate() error" is asked before the run.
type Action interface{ Do(*world.World) error }

// Role says how an action bears on the goals around it.
type Role int

// The roles.
const (
	// SetUp starts something, and Change is an act of the user's. After either, the goals before it no longer stand.
	SetUp Role = iota
	Change
	// Fault is left out of a clean run.
	Fault
	// Goal states something in a time frame, and Assertion of the whole run or of its end.
	Goal
	Assertion
	// Setting changes how the run is judged.
	Setting
	// Pause lets time pass.
	Pause
)

// Disturbs reports whether the role is that of a change or a fault.
func (r Role) Disturbs() bool { return r <= Fault }

// Kind is one sentence, and the action that it stands for.
type Kind struct {
	Topic string
	// Sentence has placeholders such as {actor} and {for:duration}: the name of a field and, unless that is the same, its
	// type. Text in brackets is optional, and one/many are words for a count of 1 and for more.
	Sentence     string
	Example, Doc string
	Role         Role
	// Action has the fields that no placeholder fills.
	Action Action
	// Places, if set, adds to a survey the places at which a search should try this kind.
	Places func(*Survey)
	// Passing says that those faults only hinder a controller for a while, and themselves change or destroy nothing.
	Passing bool
}

// Keyword is the phase of a scenario that a step is in.
type Keyword = string

// The keywords.
const (
	Given Keyword = "Given"
	When  Keyword = "When"
	Then  Keyword = "Then"
)

// Step is an action in its place.
type Step struct {
	Action  Action
	Role    Role
	Keyword Keyword
	// Text is empty for a step that has yet to be printed.
	Text string
	Line int
	// Own counts the steps of the user's scenario from 1. It is 0 for one that was added.
	Own int
}

// Plan is the steps of one run, and its schedule.
type Plan struct {
	Steps []Step
	Seed  uint64
}

// FirstWhen is the index of the step that ends the set-up, or -1.
func FirstWhen(steps []Step) int {
	return slices.IndexFunc(steps, func(s Step) bool { return s.Keyword == When })
}

// Forecaster is an action whose goal must be followed from before the change that precedes it.
type Forecaster interface {
	Forecast(*world.World) *judge.Forecast
}

// Follower is a part of an action that needs to have seen the history of a kind.
type Follower interface{ Follows() ref.Object }

// Retrospective is a part of an action that compares with how things were before the last changes and faults.
type Retrospective interface{ LooksBack() }

// Find lists the parts of an action that have a type: the action itself, its fields, and theirs, down through
// the steps that it holds.
func Find[T any](action Action) (found []T) {
	var visit func(reflect.Value)
	visit = func(v reflect.Value) {
		if v = concrete(v); !v.IsValid() || !v.CanInterface() {
			return
		}
		if part, fits := v.Interface().(T); fits {
			found = append(found, part)
		}
		switch {
		case v.Kind() == reflect.Struct:
			for i := range v.NumField() {
				visit(v.Field(i))
			}
		case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Interface, v.Type() == reflect.TypeFor[[]Step]():
			for _, item := range v.Seq2() {
				visit(item)
			}
		}
	}
	visit(reflect.ValueOf(action))
	return found
}

// Replace returns a copy of an action in which each part of a type has been changed.
func Replace[T any](action Action, change func(T) T) Action {
	var replace func(reflect.Value) reflect.Value
	replace = func(v reflect.Value) reflect.Value {
		inner := concrete(v)
		if !inner.IsValid() {
			return v
		}
		if part, fits := inner.Interface().(T); fits {
			return reflect.ValueOf(change(part))
		}
		changed := reflect.New(inner.Type()).Elem()
		changed.Set(inner)
		switch {
		case inner.Kind() == reflect.Struct:
			for _, field := range changed.Fields() {
				if field.CanSet() {
					field.Set(replace(field))
				}
			}
		case inner.Kind() == reflect.Slice && inner.Type().Elem().Kind() == reflect.Interface:
			changed.SetZero()
			for _, item := range inner.Seq2() {
				changed = reflect.Append(changed, replace(item))
			}
		}
		return changed
	}
	return replace(reflect.ValueOf(action)).Interface().(Action)
}

func concrete(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		return v.Elem()
	}
	return v
}
