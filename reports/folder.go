package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/righting-harness/righting/reports/internal/store"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// What a results folder holds.
const (
	resultFile   = "result.json"
	junitFile    = "junit.xml"
	cucumberFile = "cucumber.json"
	pageFile     = "index.html"
	markdownFile = "summary.md"
	traceDir     = "traces"
	reproDir     = "repro"
	logDir       = "logs"
)

// Folder is the folder of --out. It never removes or replaces a file that it did not write, and
// each of its writes is atomic. It is safe for concurrent use.
type Folder struct {
	dir string

	mu    sync.Mutex
	store *store.Store
	// keep picks the earlier run's files that must stay.
	keep  func(name string) bool
	begun bool
	// tries counts the uses of each slug, and promised holds the paths that were given out.
	tries    map[string]int
	promised map[string]bool
	logs     []string
}

// OpenFolder creates dir if need be, and fails if another's file has a name that the results need.
// The earlier run's files are cleared at the first write. Inputs are the paths that this run reads:
// when it replays one of dir's own reproductions, they all stay. So does the whole of one that the user has changed.
func OpenFolder(dir string, inputs ...string) (*Folder, error) {
	files, err := store.Open(dir)
	if err != nil {
		return nil, fmt.Errorf("the results folder: %w", err)
	}
	problems := []error{files.CheckDir(traceDir), files.CheckDir(reproDir), files.CheckDir(logDir), checkReports(files)}
	// If dir is an input, its result may have been copied there on its own. Merge looks at it.
	isInput := slices.ContainsFunc(inputs, func(input string) bool { return SameFile(input, dir) })
	if !isInput {
		problems = append(problems, files.CheckFile(resultFile))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	replays := isInput || slices.ContainsFunc(inputs, func(input string) bool {
		_, within := below(input, filepath.Join(dir, reproDir))
		return within
	})
	touched := map[string]bool{}
	saved, _ := fs.ReadDir(files.FS(), reproDir) // there may be none
	for _, repro := range saved {
		touched[repro.Name()] = files.Touched(path.Join(reproDir, repro.Name()))
	}
	return folderOf(dir, files, func(name string) bool {
		rest, isRepro := strings.CutPrefix(name, reproDir+"/")
		repro, _, _ := strings.Cut(rest, "/")
		return isRepro && (replays || touched[repro])
	}), nil
}

func folderOf(dir string, files *store.Store, keep func(name string) bool) *Folder {
	return &Folder{dir: dir, store: files, keep: keep, tries: map[string]int{}, promised: map[string]bool{}}
}

// Supersede replaces the reports in dir, if it has any, with those of a run that could not start. The earlier run's
// reproductions, traces and logs stay.
func Supersede(dir string, r *result.Report) error {
	files, err := store.Open(dir)
	if err != nil || !files.Used() {
		return nil // nothing here is known to be ours
	}
	f := folderOf(dir, files, func(name string) bool { return strings.Contains(name, "/") })
	if err := f.begin(); err != nil {
		return err
	}
	if checkReports(files) != nil || files.CheckFile(resultFile) != nil {
		return nil // ours are gone, and the user's own stay
	}
	return f.Render(r)
}

// checkReports fails if another's file has the name of a report that is made from result.json.
func checkReports(files *store.Store) error {
	return errors.Join(files.CheckFile(junitFile), files.CheckFile(cucumberFile), files.CheckFile(pageFile), files.CheckFile(markdownFile))
}

// Repro returns the path in the folder of a feature file that is one of its reproductions, and "" for any other.
func (f *Folder) Repro(file string) string {
	rel, _ := below(file, filepath.Join(f.dir, reproDir))
	if rel == "" {
		return ""
	}
	return path.Join(reproDir, rel)
}

// begin clears the earlier run's files, once.
func (f *Folder) begin() error {
	if f.begun {
		return nil
	}
	err := f.store.Clear(f.keep)
	f.begun = err == nil
	return err
}

// SaveTrace stores a trace under a name made from the given one, and returns its path in the folder.
func (f *Folder) SaveTrace(name string, file trace.File) (rel string, err error) {
	file.FormatVersion = trace.FormatVersion
	content, err := json.Marshal(file)
	if err != nil {
		return "", fmt.Errorf("encoding the trace of %q: %w", name, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.begin(); err != nil {
		return "", err
	}
	rel = f.unused(traceDir, name, ".json")
	if err := f.store.Write(rel, append(content, '\n')); err != nil {
		return "", err
	}
	return rel, nil
}

// SaveRepro stores the files of a reproduction in a folder of their own, and returns the path of
// featureFile, which is one of them. The keys of files are relative paths with forward slashes.
func (f *Folder) SaveRepro(name, featureFile string, files map[string][]byte) (rel string, err error) {
	if _, ok := files[featureFile]; !ok {
		return "", fmt.Errorf("the reproduction of %q lacks its feature file %q", name, featureFile)
	}
	names := slices.Sorted(maps.Keys(files))
	for _, file := range names {
		if clean := path.Clean(file); clean == "." || !fs.ValidPath(clean) || strings.ContainsFunc(file, unicode.IsControl) {
			return "", fmt.Errorf("the reproduction of %q cannot hold %q: a path must stay inside its folder, and have no control characters", name, file)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.begin(); err != nil {
		return "", err
	}
	dir := f.unused(reproDir, name, "")
	for _, file := range names {
		if err := f.store.Write(path.Join(dir, file), files[file]); err != nil {
			return "", err
		}
	}
	return path.Join(dir, featureFile), nil
}

// SaveCoverage stores the text about the code that a search has reached, and returns its path in the folder.
func (f *Folder) SaveCoverage(text string) (rel string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.begin(); err != nil {
		return "", err
	}
	rel = f.unused(".", "coverage", ".txt")
	return rel, f.store.Write(rel, []byte(text))
}

// LogDir returns the path of a folder for a backend's logs. It does not exist yet.
func (f *Folder) LogDir(name string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = f.begin() // The next write tries again, and reports it.
	dir := f.unused(logDir, name, "")
	f.logs = append(f.logs, dir)
	return filepath.Join(f.dir, dir)
}

// Save writes result.json alone. It is cheap enough to call after each finding.
func (f *Folder) Save(r *result.Report) error {
	content, err := encodeReport(r)
	if err != nil {
		return err
	}
	return f.write(resultFile, content)
}

// Render writes result.json and everything that is made from it and from the saved traces.
func (f *Folder) Render(r *result.Report) error {
	if err := f.Save(r); err != nil {
		return err
	}
	all := entries(r)
	explanations := f.explanations(all)
	formats := []struct {
		file   string
		render func() ([]byte, error)
	}{
		{junitFile, func() ([]byte, error) { return junit(r, all, explanations) }},
		{cucumberFile, func() ([]byte, error) { return cucumber(all, explanations) }},
		{markdownFile, func() ([]byte, error) { return markdown(r, all, explanations), nil }},
		{pageFile, func() ([]byte, error) { return html(r, all, f.store.FS()) }},
	}
	for _, format := range formats {
		content, err := format.render()
		if err != nil {
			return fmt.Errorf("rendering %s: %w", format.file, err)
		}
		if err := f.write(format.file, content); err != nil {
			return err
		}
	}
	return f.claimLogs()
}

// explanations gives the console's text for each entry that needs attention, by its index. Only
// the first have a timeline, so that the files stay in proportion.
func (f *Folder) explanations(all []entry) map[int]string {
	const withTimelines = 200
	texts := map[int]string{}
	for i, e := range all {
		if !e.needsAttention() {
			continue
		}
		var file trace.File
		if e.Trace != "" && len(texts) < withTimelines {
			file, _ = loadTrace(f.store.FS(), e.Trace) // The page says why a trace cannot be read.
		}
		texts[i] = explanation(e, file.Events)
	}
	return texts
}

func explanation(e entry, events []trace.Event) string {
	return strings.Trim(strings.Join(plain.explain(e, events), "\n"), "\n")
}

func (f *Folder) write(name string, content []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.begin(); err != nil {
		return err
	}
	return f.store.Write(name, content)
}

// claimLogs records what the backends logged, so that the next run can tell it from a user's files.
func (f *Folder) claimLogs() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, dir := range f.logs {
		if err := f.store.Claim(dir); err != nil {
			return fmt.Errorf("recording the logs in %s: %w", filepath.Join(f.dir, dir), err)
		}
	}
	return nil
}

// unused returns a path in dir that is made from name, and that nothing has or was promised.
func (f *Folder) unused(dir, name, extension string) string {
	base := path.Join(dir, Slug(name))
	for {
		f.tries[base]++
		candidate := base
		if n := f.tries[base]; n > 1 {
			candidate = fmt.Sprintf("%s-%d", base, n)
		}
		if candidate += extension; !f.promised[candidate] && !f.store.Exists(candidate) {
			f.promised[candidate] = true
			return candidate
		}
	}
}
