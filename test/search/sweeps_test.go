//go:build sweeps

package search

import "math"

func init() { mostRuns = math.MaxInt }
