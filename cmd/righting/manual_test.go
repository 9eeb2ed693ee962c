package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/righting-harness/righting/steps/core"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite docs/steps.md")

const stepsPreface = `# Steps

<!-- Generated from the vocabulary by "make generate". -->

` + "`righting steps [WORD]`" + ` prints this list, with any steps of your own. In a pattern, text in brackets is optional, and
` + "`a/b`" + ` is either word. Given, When and Then are yours to choose, but chaos adds faults only from the first When on.

- A Then is a [time frame](#time-frames) and a [statement](#statements). It is judged on every change, not by sampling.
- An object is ` + "`Kind \"name\"` or `Kind \"namespace/name\"`, optionally followed by `in cluster \"edge\"`" + `. The defaults are
  the namespace ` + "`default`" + ` and the first cluster. Kinds resolve as in kubectl, and an unknown one is bad input.
- A step that ends in a colon takes a doc string. Paths are relative to the feature file.
- [Verdicts](verdicts.md) says when a goal counts, and [values](values.md) how fields are read. An assertion outlives API errors, and shows the last one.

| Tag | Meaning |
|---|---|
| ` + "`@chaos`" + ` | a fault-free starting point for [chaos](chaos.md) |
| ` + "`@virtual-time`" + ` | too long for a real clock, and skipped there |
| ` + "`@known-bug`" + ` | [expected to fail](verdicts.md#expected-failures); fails when it starts to pass |
| ` + "`@fails:CHECK`" + ` | the check by which a known bug or a defect is expected to show |
| ` + "`@paths:FOLDER`, `@bundled-paths:FOLDER`, `@secrets:FILE`" + ` | say where a [reproduction](results.md#reproductions) finds its files |
| ` + "`@seed:N`, `@defect:SYSTEM/NAME`" + ` | pin a reproduction |
| ` + "`@catches:SYSTEM/NAME`" + ` | fails when that defect is on, as ` + "`righting defects --check`" + ` proves |
| ` + "`@headline`" + ` | a reference system's main scenario, which runs on every backend |
`

func TestStepsManual(t *testing.T) {
	var manual strings.Builder
	manual.WriteString(stepsPreface)
	topic, plain := "", strings.NewReplacer("*", `\*`, "<", `\<`, "[", `\[`)
	for _, e := range core.Vocabulary().Entries("") {
		if e.Topic != topic {
			topic = e.Topic
			fmt.Fprintf(&manual, "\n## %s\n", topic)
		}
		fmt.Fprintf(&manual, "\n- `%s`<br>\n", e.Pattern)
		if e.Doc != "" {
			fmt.Fprintf(&manual, "  %s\n", plain.Replace(e.Doc))
		}
		if e.Example != e.Pattern {
			fmt.Fprintf(&manual, "  For example: `%s`\n", e.Example)
		}
	}
	const path = "../../docs/steps.md"
	if *update {
		if err := os.WriteFile(path, []byte(manual.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	saved, err := os.ReadFile(path)
	if diff := cmp.Diff(string(saved), manual.String()); err != nil || diff != "" {
		t.Errorf("docs/steps.md is out of date; run \"make generate\" (%v)\n%s", err, diff)
	}
}

func TestTheFilesThatTheArchitectureShowsAreWhole(t *testing.T) {
	page, err := os.ReadFile("../../docs/architecture.md")
	shown := regexp.MustCompile("(?s)```go source=(\\S+)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if err != nil || len(shown) != 2 {
		t.Fatalf("it shows %d files (%v)", len(shown), err)
	}
	for _, block := range shown {
		file, err := os.ReadFile("../../" + block[1])
		if diff := cmp.Diff(string(file), block[2]); err != nil || diff != "" {
			t.Errorf("copy %s into docs/architecture.md again (%v)\n%s", block[1], err, diff)
		}
	}
}
