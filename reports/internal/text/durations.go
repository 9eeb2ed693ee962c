package text

import (
	"fmt"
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
