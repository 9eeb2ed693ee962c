// Package bugs shows Righting catching twelve bugs that were reported against well-known operators.
//
// Each has a small controller of our own in controllers, and a scenario of the same name in features. Its test demands
// that the scenario fail with the bug, for the right reason, and pass without it. The files use only Righting's public
// API, so they are a starting point for a test of your own.
//
// It is internal to Righting: its exports are no promise.
package bugs
