// Package text makes other people's words safe to print, and fits them to a line.
//
// It is internal to Righting: its exports are no promise.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Line returns s as one line, with every character that could steer a terminal, or that XML
// forbids, spelled as an escape.
func Line(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\t':
			b.WriteString("  ")
		case r == utf8.RuneError && size == 1, r < utf8.RuneSelf && unicode.IsControl(r):
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case r >= utf8.RuneSelf && isControl(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

func isControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF
}

// Lines splits s into lines, and makes each safe as Line does.
func Lines(s string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimRight(s, "\r\n")) {
		lines = append(lines, Line(strings.TrimRight(line, "\r\n")))
	}
	return lines
}

func columns(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Width is the number of columns that s takes on a terminal.
func Width(s string) int {
	n := 0
	for _, r := range s {
		n += columns(r)
	}
	return n
}

// head is the longest start of s that fits in n columns.
func head(s string, n int) string {
	for i, r := range s {
		if n -= columns(r); n < 0 {
			return s[:i]
		}
	}
	return s
}

// Clip cuts s to n columns, and marks the cut.
func Clip(s string, n int) string {
	if len(head(s, n)) == len(s) {
		return s
	}
	return head(s, n-1) + "…"
}

// Pad fills s with spaces to n columns.
func Pad(s string, n int) string {
	return s + strings.Repeat(" ", max(0, n-Width(s)))
}

// Wrap breaks s into at most limit safe lines of n columns, at spaces where it can, and marks what it leaves out.
func Wrap(s string, n, limit int) []string {
	var lines []string
	for _, line := range Lines(s) {
		for {
			if len(lines) == limit {
				lines[limit-1] = head(lines[limit-1], n-2) + " …"
				return lines
			}
			part := head(line, n)
			if len(part) == len(line) {
				lines = append(lines, line)
				break
			}
			if space := strings.LastIndexByte(part, ' '); space > len(part)/2 {
				part = part[:space]
			}
			lines = append(lines, part)
			line = strings.TrimLeft(line[len(part):], " ")
		}
	}
	return lines
}
