// Package numbers spells counts for people to read.
//
// It is internal to Righting: its exports are no promise.
package numbers

import (
	"fmt"
	"strconv"
)

// Grouped groups the digits of n by thousands.
func Grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Grouped(n/1000), n%1000)
}

// Count spells n of a noun with a regular plural: "1 run", "1,200 runs".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(n) + " " + noun
}
