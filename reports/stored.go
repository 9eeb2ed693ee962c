package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// encodeReport gives result.json. The lists that the format promises are never null.
func encodeReport(r *result.Report) ([]byte, error) {
	stored := *r
	stored.FormatVersion = result.FormatVersion
	stored.Scenarios = append([]result.Scenario{}, r.Scenarios...)
	for i := range stored.Scenarios {
		stored.Scenarios[i].Tags = append([]string{}, stored.Scenarios[i].Tags...)
	}
	if r.Chaos != nil {
		chaos := *r.Chaos
		chaos.Findings = append([]result.Finding{}, chaos.Findings...)
		stored.Chaos = &chaos
	}
	return encodeJSON(stored)
}

func encodeJSON[T any](value T) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return b.Bytes(), err
}

// decode reads a stored file. It looks at the version first, since a newer file may have another shape.
func decode[T any](name string, content []byte, newest int) (T, error) {
	var value T
	var header struct {
		FormatVersion int `json:"formatVersion"`
	}
	err := json.Unmarshal(content, &header)
	switch {
	case err != nil:
	case header.FormatVersion > newest:
		return value, fmt.Errorf("%s has formatVersion %d, and this Righting reads up to formatVersion %d; use a newer release", name, header.FormatVersion, newest)
	case header.FormatVersion < 1:
		return value, fmt.Errorf("%s has no formatVersion, so Righting did not write it", name)
	default:
		err = json.Unmarshal(content, &value)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		name = fmt.Sprintf("%s:%d", name, 1+bytes.Count(content[:syntax.Offset], []byte("\n")))
	}
	if err != nil {
		return value, fmt.Errorf("%s: it is damaged, or Righting did not write it: %w", name, err)
	}
	return value, nil
}

func loadReport(dir string) (*result.Report, error) {
	name := filepath.Join(dir, resultFile)
	content, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("%s is not a results folder: %w; name a folder that `righting run` or `righting chaos` wrote with --out", dir, err)
	}
	r, err := decode[result.Report](name, content, result.FormatVersion)
	if err != nil {
		return nil, err
	}
	verdicts := []result.Verdict{result.Passed, result.Failed, result.Inconclusive, result.Skipped}
	for _, s := range r.Scenarios {
		// It would be counted nowhere, and the rest could then pass.
		if !slices.Contains(verdicts, s.Verdict) {
			return nil, fmt.Errorf("%s: it is damaged: scenario %q has the unknown verdict %q", name, s.Name, s.Verdict)
		}
	}
	return &r, nil
}

func loadTrace(folder fs.FS, name string) (trace.File, error) {
	content, err := fs.ReadFile(folder, name)
	if err != nil {
		return trace.File{}, err
	}
	return decode[trace.File](name, content, trace.FormatVersion)
}
