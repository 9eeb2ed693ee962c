// Package righting tests whether a Kubernetes controller recovers. A Gherkin scenario starts clusters and controllers,
// injects faults, and says what must come true afterwards.
//
// A [Suite] is what you register: your [Controller], and any steps of your own. [Suite.Test] runs feature files under
// "go test", a subtest for each scenario, and package cmd turns the same Suite into the whole command line.
//
// Each run of a scenario has a [World], which your steps are given. A controller reaches what is outside Kubernetes
// through its [Process], so that faults and kills reach those calls too.
//
// The Go API on offer is this package, package cmd, the constructor in clusters/kind, and the import of
// clusters/simulated/upstream, which gives the simulator Kubernetes' own validation and defaults. The module's other
// packages export only to each other.
package righting
