package reports

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"github.com/righting-harness/righting/reports/internal/text"
	"github.com/righting-harness/righting/sim/result"
)

// These types follow junit-10.xsd, the schema of Jenkins' xUnit plugin.
type (
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		junitTotals
		Suites []*junitSuite `xml:"testsuite"`
	}
	junitTotals struct {
		Name     string       `xml:"name,attr"`
		Tests    int          `xml:"tests,attr"`
		Failures int          `xml:"failures,attr"`
		Errors   int          `xml:"errors,attr"`
		Time     junitSeconds `xml:"time,attr"`
	}
	junitSuite struct {
		junitTotals
		Skipped    int             `xml:"skipped,attr"`
		Properties []junitProperty `xml:"properties>property"`
		Cases      []junitCase     `xml:"testcase"`
	}
	junitProperty struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	}
	junitCase struct {
		Name      string        `xml:"name,attr"`
		Classname string        `xml:"classname,attr"`
		Time      junitSeconds  `xml:"time,attr"`
		Skipped   *junitProblem `xml:"skipped"`
		Error     *junitProblem `xml:"error"`
		Failure   *junitProblem `xml:"failure"`
	}
	junitProblem struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr,omitempty"`
		Text    string `xml:",cdata"`
	}
	junitSeconds float64
)

// MarshalText gives the three decimals that the schema allows.
func (s junitSeconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(s), 'f', 3, 64), nil
}

func (t *junitTotals) count(c junitCase) {
	t.Tests++
	t.Time += c.Time
	if c.Failure != nil {
		t.Failures++
	}
	if c.Error != nil {
		t.Errors++
	}
}

// junit gives a suite for each feature file. An inconclusive run is an error, not a failure.
func junit(r *result.Report, all []entry, explanations map[int]string) ([]byte, error) {
	root := junitSuites{junitTotals: junitTotals{Name: "righting"}}
	suites, uses := map[string]*junitSuite{}, map[[2]string]int{}
	for i, e := range all {
		suite := suites[e.File]
		if suite == nil {
			suite = &junitSuite{Properties: []junitProperty{
				{"backend", text.Line(r.Backend)}, {"seed", strconv.FormatUint(r.Seed, 10)},
			}}
			suite.Name = text.Line(cmp.Or(e.Feature, e.File))
			suites[e.File], root.Suites = suite, append(root.Suites, suite)
		}
		c := junitCaseOf(e, explanations[i])
		// CI systems merge cases of one name, which would hide a failed row of an outline.
		key := [2]string{c.Classname, c.Name}
		if uses[key]++; uses[key] > 1 {
			c.Name += fmt.Sprintf(" #%d", uses[key])
		}
		if c.Skipped != nil {
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, c)
		suite.count(c)
		root.count(c)
	}
	content, err := xml.MarshalIndent(root, "", "  ")
	return []byte(xml.Header + string(content) + "\n"), err
}

func junitCaseOf(e entry, explanation string) junitCase {
	c := junitCase{Name: text.Line(e.title()), Classname: text.Line(cmp.Or(e.File, "righting")), Time: junitSeconds(e.WallSeconds)}
	problem := &junitProblem{Message: text.Clip(strings.Join(text.Lines(e.reason()), " "), 1000), Text: explanation}
	if e.Failure != nil && e.needsAttention() {
		problem.Type = text.Line(string(e.Failure.Check))
	}
	switch e.Verdict {
	case result.Passed:
	case result.Failed:
		c.Failure = problem
	case result.Skipped:
		c.Skipped = problem
	default:
		c.Error = problem
	}
	return c
}
