package reports

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// hostile means something to HTML, XML, Markdown, a terminal, a CI runner and a file system.
const hostile = "</script><img src=x onerror=alert(1)><!--]]>&\"'\x1b[2J\x00\u009b\u202e\xff\r%0A,a=b" +
	"\n::add-mask::x\n##[error]\n```\n# heading [link](javascript:x) @someone ../../"

// injectHostileText sets every string that v reaches, but for those that say what type of thing it is.
func injectHostileText(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() || v.Type() == reflect.TypeFor[result.Check]() {
			v.SetString(hostile)
		}
	case reflect.Pointer:
		injectHostileText(v.Elem())
	case reflect.Slice:
		if v.Len() == 0 && v.Type() != reflect.TypeFor[json.RawMessage]() {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		for i := range v.Len() {
			injectHostileText(v.Index(i))
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			injectHostileText(field)
		}
	}
}

// hostileFolder renders a report in which every name, message and log is hostile.
func hostileFolder(t *testing.T) (*Folder, *result.Report, []trace.Event) {
	t.Helper()
	s, events := crash()
	found, _ := crash()
	r := withChaos(reportOf(s, passing(""), stopped("", result.CheckUnsupported, "")), result.Finding{Run: found})
	injectHostileText(reflect.ValueOf(r))
	injectHostileText(reflect.ValueOf(events))
	quoted := string(must(json.Marshal(hostile))(t))
	events = append(events, write(0, 1, "create", "Pod", "a", `{}`), write(0, 1, "update", "Pod", "a", "{"+quoted+":"+quoted+"}"))
	f := newFolder(t)
	r.Scenarios[0].Trace = must(f.SaveTrace(hostile, trace.File{Events: events}))(t)
	check(t, f.Render(r))
	return f, r, events
}

func wantPrintable(t *testing.T, got string) {
	t.Helper()
	steers := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
	if at := strings.IndexFunc(got, steers); at >= 0 || !utf8.ValidString(got) {
		t.Errorf("a control character or a stray byte, at %d in %q", at, got)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	f, r, events := hostileFolder(t)

	t.Run("console", func(t *testing.T) {
		got := printed(func(c *Console) {
			for _, s := range r.Scenarios {
				c.Scenario(s, events)
			}
			c.Finding(r.Chaos.Findings[0], events)
			c.Summary(r, hostile)
			c.lastProgress = c.lastProgress.Add(-plainProgressEvery)
			c.Progress(hostile)
		})
		wantPrintable(t, got)
		wantAll(t, got, `\x1b[2J\x00\u009b\u202e\xff\x0d`)
		wantNone(t, got, "##[")
		for line := range strings.Lines(got) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				t.Errorf("a runner would obey %q", line)
			}
		}
	})

	t.Run("XML", func(t *testing.T) {
		root := readJUnit(t, f.dir)
		wantAll(t, root.all("testcase")[0].attr("name"), "</script><img src=x onerror=alert(1)><!--]]>&\"'")
		wantAll(t, root.all("failure")[0].Text, "<!--]]>&")
	})

	t.Run("Markdown", func(t *testing.T) {
		got, fence := read(t, f.dir, markdownFile), ""
		wantPrintable(t, got)
		for line := range strings.SplitSeq(got, "\n") {
			switch {
			case fence != "":
				if strings.HasPrefix(strings.TrimSpace(line), fence) {
					fence = ""
				}
			case strings.HasPrefix(line, "```"):
				fence = strings.TrimSuffix(line, "text")
			default:
				outside := strings.Split(line, "````")
				for i := 0; i < len(outside); i += 2 {
					wantNone(t, outside[i], "<", "[", "@", "heading")
				}
			}
		}
	})

	t.Run("annotations", func(t *testing.T) {
		t.Setenv("GITHUB_ACTIONS", "true")
		t.Setenv("GITHUB_STEP_SUMMARY", "")
		var b strings.Builder
		check(t, GitHub(&b, r))
		wantPrintable(t, b.String())
		wantAll(t, b.String(), "%250A")
		for line := range strings.Lines(b.String()) {
			command, _, _ := strings.Cut(strings.TrimPrefix(line, "::"), "::")
			if !strings.HasPrefix(line, "::error ") || strings.Count(command, ",") > 2 || !strings.Contains(command, "title=") {
				t.Errorf("not one annotation: %q", line)
			}
		}
	})

	t.Run("HTML", func(t *testing.T) {
		got := read(t, f.dir, pageFile)
		wantNone(t, got, "<img", "<!--")
		if n := strings.Count(got, "</script>"); n != 2 {
			t.Errorf("%d script elements end", n)
		}
	})
}
