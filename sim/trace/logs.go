package trace

import (
	"slices"
	"strings"
)

const (
	// MaxLogLine is how much of a logged line is kept.
	MaxLogLine = 16 << 10
	// logKeptAtEachEnd is how much of the log is kept from the start of a run, and from its end.
	logKeptAtEachEnd = 4 << 20
	// shortestLogLine is the least that a line counts for, so that a flood of short ones leaves room for the requests.
	shortestLogLine = 1 << 10
)

// Shorten cuts a line that is longer than limit. It cuts between words if it can, since half a secret is not recognised.
func Shorten(line string, limit int) string {
	if len(line) <= limit {
		return line
	}
	line = line[:limit]
	if at := strings.LastIndexAny(line, " \t\n\","); at >= 0 {
		line = line[:at+1]
	}
	return strings.ToValidUTF8(line, "") + "[cut]"
}

func logSize(e *Event) int {
	if e.Type != Log {
		return 0
	}
	return max(len(e.Text), shortestLogLine)
}

// thinLog drops the lines from the middle of the log, and returns the size of the rest.
func thinLog(events []Event) (kept []Event, size int) {
	total, before := 0, 0
	for i := range events {
		total += logSize(&events[i])
	}
	kept = slices.DeleteFunc(events, func(e Event) bool {
		own := logSize(&e)
		middle := own > 0 && before >= logKeptAtEachEnd && total-before-own >= logKeptAtEachEnd
		if before += own; !middle {
			size += own
		}
		return middle
	})
	return kept, size
}
