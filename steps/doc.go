// Package steps gives Gherkin its meaning. A Vocabulary binds each line of a scenario to code; a Runner checks the
// scenario, builds a World of clusters, controllers and faults for it, has godog drive its steps, and gives a verdict.
//
// The core steps are in the files named for what they talk about, and core.go lists them.
//
// It is internal to Righting: its exports are no promise.
package steps
