package text

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Duration spells d as briefly as its size allows: 0.01s, 15.2s, 5m, 1h2m.
func Duration(d time.Duration) string {
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%.2fs", d.Seconds())
	case d.Round(100*time.Millisecond) < time.Minute:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", d.Seconds()), ".0") + "s"
	}
	s := strings.Replace(d.Round(time.Second).String(), "m0s", "m", 1)
	if strings.HasSuffix(s, "h0m") {
		return strings.TrimSuffix(s, "0m")
	}
	return s
}

// Seconds is Duration for a number of seconds.
func Seconds(s float64) string {
	return Duration(time.Duration(s * float64(time.Second)))
}

// Number groups the digits of n by thousands.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Count spells n of a noun with a regular plural: "1 run", "1,200 runs".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}
