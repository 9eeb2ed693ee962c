package reports

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/righting-harness/righting/sim/result"
)

// element is any XML element, so that these tests do not share the writer's idea of the format.
type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Children []element  `xml:",any"`
	Text     string     `xml:",chardata"`
}

func (e element) attr(name string) string {
	for _, a := range e.Attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (e element) all(name string) []element {
	var found []element
	for _, child := range e.Children {
		if child.XMLName.Local == name {
			found = append(found, child)
		}
		found = append(found, child.all(name)...)
	}
	return found
}

// junitRules is what readers of JUnit accept: by element, the attributes needed, those allowed too, and the children.
var junitRules = map[string][3]string{
	"testsuites": {"", "name time tests failures errors", "testsuite"},
	"testsuite":  {"name tests failures errors", "time skipped", "properties testcase"},
	"properties": {"", "", "property"},
	"property":   {"name value", "", ""},
	"testcase":   {"name", "time classname", "skipped error failure"},
	"skipped":    {"", "message", ""},
	"error":      {"", "type message", ""},
	"failure":    {"", "type message", ""},
}

func checkJUnit(t *testing.T, e element) {
	t.Helper()
	name, rules := e.XMLName.Local, junitRules[e.XMLName.Local]
	for needed := range strings.FieldsSeq(rules[0]) {
		if e.attr(needed) == "" {
			t.Errorf("<%s> lacks %s", name, needed)
		}
	}
	for _, a := range e.Attrs {
		counted := map[string]string{"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}[a.Name.Local]
		if !slices.Contains(strings.Fields(rules[0]+" "+rules[1]), a.Name.Local) ||
			(a.Name.Local == "time" && !regexp.MustCompile(`^\d+\.\d{3}$`).MatchString(a.Value)) ||
			(counted != "" && a.Value != fmt.Sprint(len(e.all(counted)))) {
			t.Errorf("<%s> has %s=%q", name, a.Name.Local, a.Value)
		}
	}
	for _, child := range e.Children {
		if !slices.Contains(strings.Fields(rules[2]), child.XMLName.Local) {
			t.Errorf("<%s> holds <%s>", name, child.XMLName.Local)
		}
		checkJUnit(t, child)
	}
}

func readJUnit(t *testing.T, dir string) element {
	t.Helper()
	var root element
	check(t, xml.Unmarshal([]byte(read(t, dir, junitFile)), &root))
	checkJUnit(t, root)
	return root
}

// cucumberStatuses gives the statuses of each scenario's steps, by its name.
func cucumberStatuses(t *testing.T, dir string) map[string]string {
	t.Helper()
	var features []struct {
		Elements []struct {
			Name  string
			Steps []struct{ Result struct{ Status string } }
		}
	}
	check(t, json.Unmarshal([]byte(read(t, dir, cucumberFile)), &features))
	statuses := map[string]string{}
	for _, feature := range features {
		for _, scenario := range feature.Elements {
			for _, step := range scenario.Steps {
				statuses[scenario.Name] = strings.TrimSpace(statuses[scenario.Name] + " " + step.Result.Status)
			}
		}
	}
	return statuses
}

func TestEveryVerdictReachesCI(t *testing.T) {
	f := newFolder(t)
	s, events := crash()
	known := s
	known.Name, known.Verdict = "known bug", result.Passed
	r := reportOf(saved(t, f, s, events), passing("pass"), known, stopped("loop", result.CheckHotLoop, "it loops"),
		stopped("skip", result.CheckUnsupported, "no Docker"), stopped("unfired", result.CheckUnfired, "never fired"))
	check(t, f.Render(withChaos(r, result.Finding{Cause: "cause", Run: passing("found")})))

	root, got := readJUnit(t, f.dir), map[string]string{}
	for _, c := range root.all("testcase") {
		got[c.attr("name")] = ""
		for _, child := range c.Children {
			got[c.attr("name")] += child.XMLName.Local
		}
	}
	want := map[string]string{s.Name: "failure", "pass": "", "known bug": "", "loop": "failure", "skip": "skipped", "unfired": "error", "found [cause]": "failure"}
	if !maps.Equal(got, want) {
		t.Errorf("JUnit has %q", got)
	}
	wantAll(t, root.all("failure")[0].Text, "status.phase Resizing -> Waiting", "replay")

	want = map[string]string{
		s.Name: "passed failed", "pass": "passed", "known bug": "passed passed", "loop": "passed failed",
		"skip": "passed skipped", "unfired": "passed failed", "found [cause]": "passed failed",
	}
	if got := cucumberStatuses(t, f.dir); !maps.Equal(got, want) {
		t.Errorf("Cucumber has %q", got)
	}
	wantAll(t, read(t, f.dir, markdownFile), "## Righting: failed", "Resizing -> Waiting", "skip: no Docker", "### INCONCLUSIVE ` unfired `")
}

func TestARunThatDidNotPassNeverLooksGreen(t *testing.T) {
	for why, spoil := range map[string]func(*result.Report){
		"disk full":           func(r *result.Report) { r.Error = "disk full" },
		"interrupted":         func(r *result.Report) { r.Interrupted = true },
		"nothing was tested":  func(r *result.Report) { *r = *reportOf(stopped("a", result.CheckUnsupported, "no")) },
		"could not be judged": func(r *result.Report) { withChaos(r).Chaos.BrokenRuns = 1 },
		"No fault fired":      func(r *result.Report) { withChaos(r).Chaos.Unfired = 100 },
	} {
		f, r := newFolder(t), reportOf(passing("a"))
		spoil(r)
		check(t, f.Render(r))
		if readJUnit(t, f.dir).attr("errors") != "1" || cucumberStatuses(t, f.dir)[WholeRun] != "failed" {
			t.Errorf("%s: it looks like a pass", why)
		}
		for _, file := range []string{junitFile, markdownFile, pageFile} {
			wantAll(t, read(t, f.dir, file), why)
		}
		wantAll(t, printed(func(c *Console) { c.Summary(r, "") }), why)
	}
}

func TestRowsOfAnOutlineKeepTheirOwnCases(t *testing.T) {
	f := newFolder(t)
	check(t, f.Render(reportOf(passing("row"), passing("row"))))
	if got := readJUnit(t, f.dir).all("testcase")[1].attr("name"); got != "row #2" {
		t.Errorf("got %q", got)
	}
}

func TestGitHubGetsTheFailingLineAndASummary(t *testing.T) {
	workspace := t.TempDir()
	put(t, "earlier\n", workspace, "operator/summary")
	t.Chdir(filepath.Join(workspace, "operator"))
	t.Setenv("GITHUB_WORKSPACE", workspace)
	t.Setenv("GITHUB_STEP_SUMMARY", "summary")
	s, _ := crash()
	r := reportOf(passing("a"), s)
	var b strings.Builder

	t.Setenv("GITHUB_ACTIONS", "")
	check(t, GitHub(&b, r))
	if b.Len() > 0 || read(t, "summary") != "earlier\n" {
		t.Errorf("outside GitHub it wrote %q", b.String())
	}

	t.Setenv("GITHUB_ACTIONS", "true")
	check(t, GitHub(&b, r))
	wantAll(t, b.String(), "::error file=operator/features/db.feature,line=14,title=A resize survives a crash::FAIL", "%0A  wanted ")
	wantAll(t, read(t, "summary"), "earlier\n## Righting: failed", "resize.go:88")

	t.Setenv("GITHUB_STEP_SUMMARY", "absent/summary")
	wantError(t, GitHub(&b, r), "job summary")
}
