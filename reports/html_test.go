package reports

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

const pageLimit = 10_000_000

func TestThePageAsksForNothingElse(t *testing.T) {
	page := read(t, usedFolder(t).dir, pageFile)
	if found := regexp.MustCompile(`\ssrc=|@import|url\(|href="[^#d]|fetch\(|innerHTML`).FindString(page); found != "" {
		t.Errorf("the page holds %q", found)
	}
	wantAll(t, page, "default-src &#39;none&#39;")
}

// TestThePageIsBounded fills every part of the page at once, with traces that do not compress.
func TestThePageIsBounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var file trace.File
	for range 900 {
		noise := make([]byte, 1000)
		for i := range noise {
			noise[i] = byte('A' + random.IntN(26))
		}
		file.Events = append(file.Events, logged(0, 1, string(noise)))
	}
	file.FormatVersion = trace.FormatVersion
	content, folder := must(json.Marshal(file))(t), fstest.MapFS{}

	r := withChaos(reportOf())
	r.Scenarios = make([]result.Scenario, 0, 100_001)
	for i := range 100_000 {
		s := passing(fmt.Sprint("run ", i))
		s.Trace = fmt.Sprintf("traces/%d.json", i)
		if i < 50 {
			folder[s.Trace] = &fstest.MapFile{Data: content}
		}
		r.Add(s)
		r.Chaos.Coverage = append(r.Chaos.Coverage, result.Coverage{Place: s.Name, Fault: "error", Runs: 1})
		r.Chaos.Recovery = append(r.Chaos.Recovery, result.Bucket{UpToSeconds: float64(i), Runs: 1})
	}
	r.Chaos.Runs = 100_000
	r.Chaos.Coverage = append(r.Chaos.Coverage, result.Coverage{Place: "the last place", Runs: 1, Failed: 1})
	r.Add(stopped("the last run", result.CheckPanic, strings.Repeat("<", pageLimit)))

	page := string(must(html(r, entries(r), folder))(t))
	if len(page) >= pageLimit || len(page) < pageLimit*8/10 {
		t.Errorf("the page has %d bytes; it should be nearly full", len(page))
	}
	wantAll(t, page, "the last run", "the last place", "100,000 chaos runs", "passed. All are in result.json", "The timelines of", "cells of the fault map")
}

func TestThePageSaysWhyATraceIsMissing(t *testing.T) {
	s, _ := crash()
	s.Trace = "traces/new.json"
	r := reportOf(s)
	page := must(html(r, entries(r), fstest.MapFS{s.Trace: {Data: []byte(`{"formatVersion": 3}`)}}))(t)
	wantAll(t, string(page), "traces/new.json has formatVersion 3")
}
