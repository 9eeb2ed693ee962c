package reports

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/righting-harness/righting/reports/internal/text"
	"github.com/righting-harness/righting/sim/result"
)

// mostAnnotations is as many as GitHub keeps for a job.
const mostAnnotations = 50

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub writes to w an annotation at each failing line, and adds to the job's summary.
// Outside GitHub Actions it does nothing.
func GitHub(w io.Writer, r *result.Report) error {
	if on := os.Getenv("GITHUB_ACTIONS"); on == "" || on == "false" {
		return nil
	}
	all, explanations := entries(r), map[int]string{}
	for i, e := range all {
		if !e.needsAttention() || len(explanations) == mostAnnotations {
			continue
		}
		explanations[i] = explanation(e, nil)
		_, _ = fmt.Fprintln(w, annotation(e, explanations[i])) // a closed console must not cost the summary
	}
	name := os.Getenv("GITHUB_STEP_SUMMARY")
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		_, err = file.Write(markdown(r, all, explanations))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("writing the job summary: %w", err)
	}
	return nil
}

func annotation(e entry, explanation string) string {
	properties := ""
	if e.File != "" {
		line := e.Line
		if e.Failure != nil && e.Failure.Line != 0 {
			line = e.Failure.Line
		}
		properties = fmt.Sprintf("file=%s,line=%d,", escapeProperty.Replace(text.Line(inWorkspace(e.File))), max(line, 1))
	}
	properties += "title=" + escapeProperty.Replace(text.Clip(text.Line(e.title()), 200))
	return "::error " + properties + "::" + escapeMessage.Replace(explanation)
}

// inWorkspace gives a file's path from the repository's root, which is how GitHub finds it.
func inWorkspace(file string) string {
	workspace := os.Getenv("GITHUB_WORKSPACE")
	absolute, err := filepath.Abs(file)
	if workspace == "" || err != nil {
		return file
	}
	if relative, err := filepath.Rel(workspace, absolute); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return file
}
