// Package trace records what happened in a run: steps, requests, faults, processes and logs, in order.
//
// It is internal to Righting: its exports are no promise. The stored form of File is one.
package trace

import (
	"encoding/json"
	"time"
)

// FormatVersion is the version of the stored form of File.
const FormatVersion = 1

// File is a stored trace. Secrets are already redacted.
type File struct {
	FormatVersion int     `json:"formatVersion"`
	Events        []Event `json:"events"`
	// Dropped counts the events left out of the middle of a very long run.
	Dropped int `json:"dropped,omitempty"`
}

// Type says what an Event records.
type Type string

// The types of Event.
const (
	// Step is the start of a scenario step; Text is the step.
	Step Type = "step"
	// Goal is the moment at which a "within" step came true; Text is the step.
	Goal Type = "goal"
	// Request is one call to a cluster or a service.
	Request Type = "request"
	// FaultStart is a fault firing, or the start of one that lasts; Text is the fault, and Fault its number.
	FaultStart Type = "fault"
	// FaultEnd is the end of a fault that lasts.
	FaultEnd Type = "faultEnd"
	// Process is a start, kill, stop or exit; Text says which.
	Process Type = "process"
	// Log is a line that a controller logged.
	Log Type = "log"
)

// Role says on whose side an actor is.
type Role string

// The roles of actors.
const (
	Controller Role = ""
	Scenario   Role = "scenario"
	StandIn    Role = "standIn"
)

// Event is one thing that happened.
type Event struct {
	// At is the time since the run began, in nanoseconds.
	At    time.Duration `json:"at"`
	Type  Type          `json:"type"`
	Actor string        `json:"actor,omitempty"`
	Role  Role          `json:"role,omitempty"`
	// Life counts an actor's starts, from 1.
	Life int `json:"life,omitempty"`
	Call
	// Status is the HTTP status that the caller saw, or 0 if it saw no reply.
	Status int `json:"status,omitempty"`
	// Text is the step, fault, log line or error.
	Text string `json:"text,omitempty"`
	// Fault numbers the fault that this event starts, ends or suffered, from 1.
	Fault int `json:"fault,omitempty"`
	// Object is the object as a write left it. It is absent if the write was not applied.
	Object json.RawMessage `json:"object,omitempty"`
	// Created marks a write that made its object, whether by create or by apply.
	Created bool `json:"created,omitempty"`
	// Reconcile names the reconcile that made the object, as "controller namespace/name", where that can be seen.
	Reconcile string `json:"reconcile,omitempty"`
	// Conditional marks a write that names the resourceVersion which it expects.
	Conditional bool `json:"conditional,omitempty"`
	// Source is the file and line of the controller code that suffered a fault.
	Source string `json:"source,omitempty"`

	// sum is its share of the trace's hash, taken before any redaction.
	sum uint32
}

// Call is a request read as verb, kind and name.
type Call struct {
	// Target names the cluster, service or datastore that was called.
	Target string `json:"target,omitempty"`
	// Verb is get, list, watch, create, update, patch, delete, deletecollection or, for a connection, connect.
	Verb string `json:"verb,omitempty"`
	// Kind is empty for a call to a service, whose Name is then the URL's path.
	Kind        string `json:"kind,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
	Name        string `json:"name,omitempty"`
	Subresource string `json:"subresource,omitempty"`
	// StreamingList marks a watch that begins with every object, which informers use in place of a list.
	StreamingList bool `json:"streamingList,omitempty"`
}

// IsWrite reports whether the call asks for a change.
func (c Call) IsWrite() bool {
	switch c.Verb {
	case "create", "update", "patch", "delete", "deletecollection":
		return true
	}
	return false
}

// Subject names what was called, such as "Pod/shop/db-0/status" or "artifacts/v1.31.0".
func (c Call) Subject() string {
	if c.Kind == "" {
		return c.Target + c.Name
	}
	subject := c.Kind
	if c.Namespace != "" && c.Namespace != "default" {
		subject += "/" + c.Namespace
	}
	for _, part := range []string{c.Name, c.Subresource} {
		if part != "" {
			subject += "/" + part
		}
	}
	return subject
}
