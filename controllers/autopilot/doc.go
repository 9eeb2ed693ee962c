// Package autopilot updates a cluster's nodes from a Plan. It is a model of k0s autopilot, written from a description
// of that system.
//
// The PlanReconciler signals one node at a time through an annotation. The Agent on each node downloads the binary,
// verifies it, installs it, restarts, and reports each phase in the same annotation. Neither keeps anything in
// memory, so either can be killed at any point.
//
// It is internal to Righting: its exports are no promise.
package autopilot
