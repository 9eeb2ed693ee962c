package reports

import (
	"github.com/righting-harness/righting/reports/internal/text"
	"github.com/righting-harness/righting/sim/result"
)

// style is how lines of text are laid out.
type style struct {
	colour bool
	width  int
}

// plain is the style of logs and files.
var plain = style{width: 140}

// colourCode is the parameter of a terminal's colour sequence.
type colourCode string

const (
	normal colourCode = ""
	bold   colourCode = "1"
	faint  colourCode = "2"
	red    colourCode = "1;31"
	green  colourCode = "32"
	yellow colourCode = "33"
	cyan   colourCode = "36"
)

// paint colours s, which must already be safe.
func (st style) paint(i colourCode, s string) string {
	if !st.colour || i == normal || s == "" {
		return s
	}
	return "\x1b[" + string(i) + "m" + s + "\x1b[0m"
}

const labelWidth = 10

// field lays out a label and a value of at most limit lines. An empty value gives no lines.
func (st style) field(label, value string, limit int) []string {
	lines := text.Wrap(value, st.width-labelWidth-3, limit)
	for i, line := range lines {
		lines[i] = st.labelled(label, line)
		label = ""
	}
	return lines
}

// labelled lays out a label and a safe value, however long.
func (st style) labelled(label, value string) string {
	return "  " + st.paint(bold, text.Pad(label, labelWidth)) + " " + value
}

// badge is the word that opens a scenario's first line.
func badge(v result.Verdict) (string, colourCode) {
	switch v {
	case result.Passed:
		return "PASS", green
	case result.Failed:
		return "FAIL", red
	case result.Skipped:
		return "SKIP", faint
	}
	return "INCONCLUSIVE", yellow
}
