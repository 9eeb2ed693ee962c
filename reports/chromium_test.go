//go:build browser

package reports

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// browser drives headless Chromium through the DevTools protocol, over a pair of pipes.
type browser struct {
	t       *testing.T
	in      *os.File
	out     *bufio.Reader
	id      int
	session string
}

type params map[string]any

// newBrowser starts the Chromium that $CHROMIUM names, or else the one on the PATH.
func newBrowser(t *testing.T) *browser {
	t.Helper()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--hide-scrollbars", "--remote-debugging-pipe",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // It refuses to start as root otherwise.
	}
	// Not t.TempDir, whose removal must succeed: Chromium's helpers may still write for a moment after it exits.
	profile := must(os.MkdirTemp("", "righting-chromium"))(t)
	command := exec.Command(cmp.Or(os.Getenv("CHROMIUM"), "chromium"), append(args, "--user-data-dir="+profile)...)
	theirIn, in, err := os.Pipe()
	check(t, err)
	out, theirOut, err := os.Pipe()
	check(t, err)
	command.ExtraFiles = []*os.File{theirIn, theirOut}
	check(t, command.Start())
	check(t, cmp.Or(theirIn.Close(), theirOut.Close(), out.SetReadDeadline(time.Now().Add(5*time.Minute))))
	t.Cleanup(func() {
		_ = in.Close() // This makes it exit.
		_ = command.Wait()
		_ = out.Close()
		_ = os.RemoveAll(profile)
	})

	b := &browser{t: t, in: in, out: bufio.NewReader(out)}
	target := b.call("Target.createTarget", params{"url": "about:blank"}).TargetID
	b.session = b.call("Target.attachToTarget", params{"targetId": target, "flatten": true}).SessionID
	for _, domain := range []string{"Page", "Runtime", "Log"} {
		b.call(domain+".enable", nil)
	}
	b.call("Emulation.setDeviceMetricsOverride", params{"width": 1280, "height": 900, "deviceScaleFactor": 1, "mobile": false})
	return b
}

// reply has the fields that these tests read, of any method's result.
type reply struct {
	TargetID, SessionID string
	Result              struct{ Value json.RawMessage }
	ExceptionDetails    json.RawMessage
}

// call runs a method. Any exception, blocked request or dialog on the page meanwhile fails the test.
func (b *browser) call(method string, with params) reply {
	b.t.Helper()
	b.id++
	request := params{"id": b.id, "method": method, "params": with}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	must(b.in.Write(append(must(json.Marshal(request))(b.t), 0)))(b.t)
	for {
		raw := must(b.out.ReadBytes(0))(b.t)
		var message struct {
			ID     int
			Method string
			Error  json.RawMessage
			Result reply
		}
		check(b.t, json.Unmarshal(raw[:len(raw)-1], &message))
		switch {
		case message.Error != nil, message.Result.ExceptionDetails != nil, message.Method == "Runtime.exceptionThrown",
			message.Method == "Log.entryAdded", message.Method == "Page.javascriptDialogOpening":
			b.t.Fatalf("%s %v: %s", method, with, raw[:len(raw)-1])
		case message.ID == b.id:
			return message.Result
		}
	}
}

func (b *browser) open(dir, fragment string) {
	b.t.Helper()
	b.call("Page.navigate", params{"url": "about:blank"})
	page := url.URL{Scheme: "file", Path: must(filepath.Abs(filepath.Join(dir, pageFile)))(b.t), Fragment: fragment}
	b.call("Page.navigate", params{"url": page.String()})
	b.waitFor("#view > :not(noscript)")
}

// eval returns the value of a JavaScript expression, as a string.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	raw := b.call("Runtime.evaluate", params{"expression": "Promise.resolve(" + expression + ").then(String)", "awaitPromise": true}).Result.Value
	var value string
	check(b.t, json.Unmarshal(raw, &value))
	return value
}

func (b *browser) waitFor(selector string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`new Promise((found, fail) => {
		const look = () => document.querySelector(%q) && found();
		new MutationObserver(look).observe(document, {subtree: true, childList: true, attributes: true});
		setTimeout(() => fail(new Error("it never appeared")), 30000);
		look();
	})`, selector))
}

// text joins the text of all that the selector finds.
func (b *browser) text(selector string) string {
	b.t.Helper()
	return b.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent).join("|")`, selector))
}

// click uses the mouse, so it misses what another element covers.
func (b *browser) click(selector string) {
	b.t.Helper()
	var x, y float64
	must(fmt.Sscan(b.eval(fmt.Sprintf(`(() => {
		const e = document.querySelector(%q);
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return (box.x + box.width / 2) + " " + (box.y + box.height / 2);
	})()`, selector)), &x, &y))(b.t)
	for _, action := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", params{"type": action, "x": x, "y": y, "button": "left", "clickCount": 1})
	}
}

func (b *browser) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		event := params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Enter": 13, "Escape": 27}[key]}
		if len(key) == 1 {
			event["text"] = key
		}
		b.call("Input.dispatchKeyEvent", event)
		b.call("Input.dispatchKeyEvent", params{"type": "keyUp", "key": key})
	}
}

func (b *browser) prefer(scheme string) {
	b.t.Helper()
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}})
}
