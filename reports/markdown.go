package reports

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/righting-harness/righting/reports/internal/text"
	"github.com/righting-harness/righting/sim/numbers"
	"github.com/righting-harness/righting/sim/result"
)

var backticks = regexp.MustCompile("`+")

// markdown is a summary for a CI job's page. It stays well under the megabyte that GitHub takes.
// Users' words appear only as code, which no dialect reads as a link, a mention or markup.
func markdown(r *result.Report, all []entry, explanations map[int]string) []byte {
	const mostFailures, mostSkips, mostBytes = 25, 25, 500_000
	var b strings.Builder
	word, _ := outcome(r)
	fmt.Fprintf(&b, "## Righting: %s\n\n%s\n", strings.ToLower(word), codeBlock(strings.Join(append([]string{totals(r)}, chaosFacts(r.Chaos)...), "\n")))
	failures, hidden := 0, 0
	var skips []string
	for i, e := range all {
		switch {
		case e.Verdict == result.Skipped:
			skips = append(skips, text.Clip(text.Line(e.place()+"  "+e.Name+": "+e.reason()), 300))
		case !e.needsAttention():
		case failures == mostFailures || b.Len()+len(explanations[i]) > mostBytes:
			hidden++
		default:
			failures++
			word, _ := badge(e.Verdict)
			fmt.Fprintf(&b, "### %s %s\n\n%s\n", word, codeSpan(e.title()), codeBlock(explanations[i]))
		}
	}
	if hidden > 0 {
		fmt.Fprintf(&b, "%s more did not pass: see `%s` and `%s`.\n\n", numbers.Grouped(hidden), pageFile, resultFile)
	}
	if len(skips) > mostSkips {
		skips = append(skips[:mostSkips], "and "+numbers.Grouped(len(skips)-mostSkips)+" more")
	}
	if len(skips) > 0 {
		fmt.Fprintf(&b, "### Skipped\n\n%s\n", codeBlock(strings.Join(skips, "\n")))
	}
	return []byte(b.String())
}

func codeSpan(s string) string {
	s = text.Clip(text.Line(s), 200)
	fence := fenceFor(s, 1)
	return fence + " " + s + " " + fence
}

func codeBlock(s string) string {
	fence := fenceFor(s, 3)
	return fence + "text\n" + strings.Join(text.Lines(s), "\n") + "\n" + fence + "\n"
}

// fenceFor is a run of backticks longer than any in s.
func fenceFor(s string, least int) string {
	for _, run := range backticks.FindAllString(s, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
