//go:build browser

package reports

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// TestThePageInABrowser needs Chromium: go test -tags browser ./reports
func TestThePageInABrowser(t *testing.T) {
	f := newFolder(t)
	s, events := crash()
	failed := saved(t, f, s, events)
	recovered := saved(t, f, passing("It recovers"), []trace.Event{
		{Type: trace.FaultStart, Fault: 1, Text: "the cluster goes offline"},
		{At: 150 * time.Second, Type: trace.FaultEnd, Fault: 1, Text: "the cluster goes offline"},
		{At: 162 * time.Second, Type: trace.Goal, Text: "it is ready"},
	})
	finding := result.Finding{Cause: "stuck after a kill", Count: 3, Faults: 1, Repeats: true, Run: failed}
	check(t, f.Render(withChaos(reportOf(recovered, failed), finding)))
	b := newBrowser(t)
	run := func(name string, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			b.t = t
			test(t)
		})
	}

	run("failures come first, then what chaos covered", func(t *testing.T) {
		b.open(f.dir, "")
		wantAll(t, b.text("#view h2"), "Findings by cause1|Failed1|Time to recover")
		wantAll(t, b.text("#fault-map tbody"), `"db" delete of StatefulSet "orders"1/4`)
		wantAll(t, b.text("#recovery li"), "60≤ 1s|30≤ 30s")
	})

	run("filters narrow the list", func(t *testing.T) {
		b.open(f.dir, "")
		b.click(`.tile[data-verdict="passed"]`)
		wantNone(t, b.text("a.run"), "resize")
		b.click(`.tile[data-verdict="passed"]`)
		b.press("/", "t", "u", "c", "k")
		wantAll(t, b.text("a.run"), "stuck after a kill")
		wantNone(t, b.text("a.run"), "|")
	})

	run("a click on a write shows its diff and logs", func(t *testing.T) {
		b.open(f.dir, "run/a-resize-survives-a-crash")
		b.waitFor("#timeline")
		wantAll(t, b.text(".lane .label title"), "scenario|db")
		wantAll(t, b.text(".added"), "phase: Waiting")
		b.click(`#timeline [data-event="2"]`)
		wantAll(t, b.text(".removed, .added"), "-   phase: Ready|+   phase: Resizing")
		wantAll(t, b.text(".logs"), "resizing storage")
		wantAll(t, b.eval("location.hash"), "#run/a-resize-survives-a-crash/2")
	})

	run("a link leads to one event", func(t *testing.T) {
		b.open(f.dir, "run/finding-stuck-after-a-kill/4")
		b.waitFor("#timeline")
		wantAll(t, b.text("#detail"), "DELETE StatefulSet/orders", `"db" is killed after`)
		b.open(f.dir, "run/absent")
		wantAll(t, b.text(".banner"), "no run with that link")
	})

	run("a fault is a span, and the recovery is marked", func(t *testing.T) {
		b.open(f.dir, "run/it-recovers")
		b.waitFor("#timeline")
		b.click(".chip[title]")
		wantAll(t, b.text("#outcome-span"), "recovered in 12.5s")
		wantAll(t, b.eval(`document.querySelector(".shade").getBBox().width > 10 * document.querySelector("#outcome-span .bar").getBBox().width`), "true")
	})

	run("keys alone will do", func(t *testing.T) {
		b.open(f.dir, "")
		b.press("j", "j", "Enter")
		b.waitFor("#timeline")
		b.press("f", "k")
		wantAll(t, b.text("#detail h3"), "DELETE StatefulSet/orders")
		b.press("Escape")
		b.waitFor(".tiles")
		wantAll(t, b.eval("document.activeElement.hash"), "#run/a-resize-survives-a-crash")
	})

	run("light and dark", func(t *testing.T) {
		const background = "getComputedStyle(document.body).backgroundColor"
		b.open(f.dir, "")
		b.prefer("light")
		light := b.eval(background)
		b.prefer("dark")
		wantNone(t, b.eval(background), light)
		b.press("t")
		wantAll(t, b.eval(background), light)
	})

	run("hostile text stays text", func(t *testing.T) {
		f, _, _ := hostileFolder(t)
		const strays = `document.querySelectorAll("img, a:not([href^='#']):not([href^='./'])").length + " strays"`
		b.open(f.dir, "")
		wantAll(t, b.text(".card"), "<img src=x onerror=alert(1)>", `\u202e`)
		wantAll(t, " "+b.eval(strays), " 0 strays")
		b.press("j", "j", "Enter")
		b.waitFor("#timeline")
		wantAll(t, b.text(".added"), "<img src=x")
		wantAll(t, " "+b.eval(strays), " 0 strays")
	})

	run("a large report opens, and says what it left out", func(t *testing.T) {
		f := newFolder(t)
		long := events
		for i := range 30_000 {
			long = append(long, write(time.Hour, 2, "update", "Database", "orders", database(fmt.Sprintf(`{"seen":%d}`, i))))
		}
		r := reportOf(saved(t, f, s, long))
		for i := range 100_000 {
			r.Add(passing(fmt.Sprint("run ", i)))
		}
		check(t, f.Render(r))
		b.open(f.dir, "")
		wantAll(t, b.text("#left-out"), "All are in result.json")
		b.click(".more:not([hidden])")
		if got := strings.Count(b.text(".rows a"), "|") + 1; got != 400 {
			t.Errorf("%d rows are showing", got)
		}
		b.click(".card")
		b.waitFor(".after-gap")
		wantAll(t, b.text(".added"), "seen: 29999")
	})
}
