package yamldoc

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/righting-harness/righting/internal/source"
)

var syntaxError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)

// explain turns an error of the parser into a line, a cause and a cure.
func (p part) explain(err error, problems *source.Problems) {
	at, cause := 1, err.Error()
	if match := syntaxError.FindStringSubmatch(cause); match != nil {
		at, _ = strconv.Atoi(match[1])
		at, cause = max(at, 1), match[2]
	}
	if strings.Contains(cause, "exceeded max depth") {
		problems.Add(p.line+at-1, tooDeep, maxDepth)
		return
	}
	// The parser names the line where the block began or where it gave up, so the culprit may be a neighbour.
	rows := strings.Split(p.text, "\n")
	at = min(at, len(rows))
	for _, near := range []int{at, at + 1, at + 2, at - 1, at - 2} {
		if near < 1 || near > len(rows) {
			continue
		}
		if slip := slipIn(rows[near-1]); slip != "" {
			problems.Add(p.line+near-1, "%s", slip)
			return
		}
	}
	problems.Add(p.line+at-1, "this is not valid YAML (%s); check the indentation, colons and quotes from here on", cause)
}

const (
	tooDeep     = "this is nested deeper than the limit of %d levels; flatten it, and let no anchor hold its own alias"
	curlyQuotes = `this line has curly quotes, which YAML takes for letters; type straight ones (" or ')`
	hardSpace   = "this line has a no-break space, which YAML takes for a letter; type an ordinary space"
)

// slipIn names a common mistake in a row, of which the parser's own message would say nothing.
func slipIn(row string) string {
	switch {
	case strings.HasPrefix(row, "```"):
		return "this line is a Markdown fence; remove it"
	case strings.HasPrefix(strings.TrimSpace(row), "//"):
		return "neither YAML nor JSON has // comments; remove it, or start it with #"
	case strings.HasPrefix(strings.TrimLeft(row, " "), "\t"):
		return "this line is indented with a tab, which YAML forbids; use spaces"
	case strings.ContainsAny(row, "“”„‘"):
		return curlyQuotes
	case strings.Contains(row, "\u00a0"):
		return hardSpace
	}
	return ""
}
