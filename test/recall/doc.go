// Package recall measures the search: told only a happy path, which known bugs does it find, and does it leave the
// correct forms alone? Its tests are behind the tag sweeps.
package recall
