// Package bugs shows Righting catching twelve bugs that were reported against well-known operators.
//
// Each test file holds a small controller of our own with the mechanism of one report, which it links to, and a
// switch between the bug and its correction. Its scenario is in features. The test demands that the scenario fail
// with the bug, for the right reason, and pass without it. The files use only Righting's public API, so any of them
// is a starting point for a test of your own.
//
// It is internal to Righting: its exports are no promise.
package bugs
