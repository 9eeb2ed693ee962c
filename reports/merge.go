package reports

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/result"
)

// ErrInput marks an error of Merge that lies in the folders that it was given to read.
var ErrInput = errors.New("cannot use the saved results")

// source is a results folder and what it holds.
type source struct {
	dir    string
	report *result.Report
}

// Merge combines the results saved in dirs, and copies their traces and reproductions to out. The
// caller renders what it returns. Out may be the only one of dirs, but not one of several.
func Merge(out *Folder, dirs []string) (*result.Report, error) {
	sources, err := loadSources(out, dirs)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInput, err)
	}
	merged, origins := combine(sources)
	if SameFile(sources[0].dir, out.dir) {
		return merged, out.reuse()
	}
	for run, dir := range origins.of(merged) {
		if err := out.copyFiles(dir, run); err != nil {
			return nil, err
		}
	}
	if merged.Chaos != nil {
		for i, finding := range merged.Chaos.Findings {
			merged.Chaos.Findings[i].Repro = finding.Run.Repro
		}
	}
	return merged, nil
}

func loadSources(out *Folder, dirs []string) ([]source, error) {
	var sources []source
	var problems []error
	for _, dir := range dirs {
		if slices.ContainsFunc(sources, func(s source) bool { return SameFile(s.dir, dir) }) {
			continue
		}
		if report, err := loadReport(dir); err != nil {
			problems = append(problems, err)
		} else {
			sources = append(sources, source{dir, report})
		}
	}
	switch {
	case len(problems) > 0:
		return nil, errors.Join(problems...)
	case len(sources) == 0:
		return nil, errors.New("no folder was named")
	case len(sources) > 1 && slices.ContainsFunc(sources, func(s source) bool { return SameFile(s.dir, out.dir) }):
		return nil, fmt.Errorf("%s is one of several folders to merge, and its own results would be lost; choose another folder with --out", out.dir)
	}
	return sources, checkShards(sources)
}

// reuse keeps all that the folder holds, for rendering it again in place.
func (f *Folder) reuse() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.keep = func(string) bool { return true }
	if err := f.begin(); err != nil {
		return err
	}
	return f.store.Claim(resultFile)
}

// copyFiles brings a run's trace and reproduction from dir, and points the run at the copies. One
// that is missing is only noted: a result is worth having without it.
func (f *Folder) copyFiles(dir string, run *result.Scenario) error {
	if run.Trace == "" && run.Repro == "" {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrInput, err)
	}
	defer func() { _ = root.Close() }()
	if run.Trace != "" {
		if err := f.copyTrace(dir, root.FS(), run); err != nil {
			return err
		}
	}
	if run.Repro == "" {
		return nil
	}
	name, featureFile, files, err := loadRepro(root.FS(), run.Repro)
	if err != nil {
		run.Repro, run.Notes = "", append(run.Notes, fmt.Sprintf("its reproduction was not copied from %s: %v", dir, err))
		return nil
	}
	copied, err := f.SaveRepro(name, featureFile, files)
	// The command names the reproduction by a path, perhaps quoted, that held on another machine.
	old := regexp.MustCompile(`'[^']*` + regexp.QuoteMeta(run.Repro) + `'|\S*` + regexp.QuoteMeta(run.Repro))
	run.Repro, run.Command = copied, old.ReplaceAllLiteralString(run.Command, ShellWord(filepath.Join(f.dir, copied)))
	return err
}

func (f *Folder) copyTrace(dir string, folder fs.FS, run *result.Scenario) error {
	file, err := loadTrace(folder, run.Trace)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		run.Trace, run.Notes = "", append(run.Notes, fmt.Sprintf("its trace was not copied from %s: %v", dir, err))
		return nil
	} else if err != nil {
		return fmt.Errorf("%w: in %s: %w", ErrInput, dir, err)
	}
	run.Trace, err = f.SaveTrace(strings.TrimSuffix(path.Base(run.Trace), ".json"), file)
	return err
}

// loadRepro reads the folder of the reproduction whose feature file is repro/NAME/FILE.
func loadRepro(folder fs.FS, rel string) (name, featureFile string, files map[string][]byte, err error) {
	parts := strings.SplitN(rel, "/", 3)
	if len(parts) != 3 || parts[0] != reproDir || !fs.ValidPath(rel) {
		return "", "", nil, fmt.Errorf("%q is not a path under %s/", rel, reproDir)
	}
	dir := path.Join(reproDir, parts[1])
	files = map[string][]byte{}
	err = fs.WalkDir(folder, dir, func(file string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			files[strings.TrimPrefix(file, dir+"/")], err = fs.ReadFile(folder, file)
		}
		return err
	})
	if _, ok := files[parts[2]]; !ok {
		err = cmp.Or(err, fmt.Errorf("%s is missing", rel))
	}
	return parts[1], parts[2], files, err
}
