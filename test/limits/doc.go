// Package limits tries the limits of a run that need a controller in Go or a clock that can be hurried. The script
// beside it tries the rest, through the command line.
package limits
