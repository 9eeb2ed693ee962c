// Package result holds verdicts, and the stored form of a run's results.
//
// It is internal to Righting: its exports are no promise. The stored form of Report is one.
package result

// FormatVersion is the version of the stored form of Report.
const FormatVersion = 1

// Verdict is the outcome of a scenario.
type Verdict string

// The verdicts.
const (
	Passed       Verdict = "passed"
	Failed       Verdict = "failed"
	Inconclusive Verdict = "inconclusive"
	Skipped      Verdict = "skipped"
)

// Report is result.json.
type Report struct {
	FormatVersion int    `json:"formatVersion"`
	Version       string `json:"version,omitempty"`
	Backend       string `json:"backend"`
	Seed          uint64 `json:"seed"`
	// Interrupted marks a partial report.
	Interrupted bool `json:"interrupted,omitempty"`
	// Error is what stopped the whole run early, such as a full disk.
	Error     string     `json:"error,omitempty"`
	Summary   Summary    `json:"summary"`
	Scenarios []Scenario `json:"scenarios"`
	Chaos     *Chaos     `json:"chaos,omitempty"`
}

// Summary counts scenarios by verdict.
type Summary struct {
	Passed       int `json:"passed"`
	Failed       int `json:"failed"`
	Inconclusive int `json:"inconclusive"`
	Skipped      int `json:"skipped"`
}

// Scenario is the result of one run of one scenario.
type Scenario struct {
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Feature string   `json:"feature,omitempty"`
	Name    string   `json:"name"`
	Tags    []string `json:"tags"`
	Verdict Verdict  `json:"verdict"`
	// Backend is where it ran, which for a controller given as a command is not always on a virtual clock.
	Backend      string   `json:"backend,omitempty"`
	Seed         uint64   `json:"seed"`
	Defects      []string `json:"defects,omitempty"`
	TraceHash    string   `json:"traceHash"`
	WallSeconds  float64  `json:"wallSeconds"`
	ClockSeconds float64  `json:"clockSeconds"`
	FaultsFired  int      `json:"faultsFired"`
	Faults       []Fault  `json:"faults,omitempty"`
	// RecoverySeconds runs from the end of the last fault until the last goal came true.
	RecoverySeconds *float64 `json:"recoverySeconds,omitempty"`
	Steps           []Step   `json:"steps,omitempty"`
	// Failure says why the verdict is not Passed. A @known-bug scenario passes with one.
	Failure *Failure `json:"failure,omitempty"`
	// Notes are things that the user should know, such as manifests left out or kubeconfigs kept.
	Notes    []string `json:"notes,omitempty"`
	StandIns []string `json:"standIns,omitempty"`
	// Command repeats the run.
	Command string `json:"command,omitempty"`
	// Trace and Repro are relative to the results folder.
	Trace string `json:"trace,omitempty"`
	Repro string `json:"repro,omitempty"`
}

// Step is the result of one step. Those after a failure are Skipped.
type Step struct {
	Keyword      string  `json:"keyword"`
	Text         string  `json:"text"`
	Line         int     `json:"line"`
	Verdict      Verdict `json:"verdict"`
	ClockSeconds float64 `json:"clockSeconds"`
}

// Fault is the proof that a fault fired, or did not.
type Fault struct {
	Text  string `json:"text"`
	Line  int    `json:"line,omitempty"`
	Fired int    `json:"fired"`
	// Where is its first firing, such as "db#1 delete StatefulSet/orders (resize.go:88)".
	Where     string  `json:"where,omitempty"`
	AtSeconds float64 `json:"atSeconds,omitempty"`
}

// Failure explains a verdict other than Passed.
type Failure struct {
	Check Check `json:"check"`
	// Message stands alone; the other fields give its parts and its background.
	Message string `json:"message"`
	// Line is the step's line in the feature file.
	Line   int    `json:"line,omitempty"`
	Wanted string `json:"wanted,omitempty"`
	Found  string `json:"found,omitempty"`
	// Actor is the controller, Kind the kind of object, and Source the file and line of code that it is about, if any.
	Actor  string `json:"actor,omitempty"`
	Kind   string `json:"kind,omitempty"`
	Source string `json:"source,omitempty"`
	// Objects are the stuck objects, as they were left.
	Objects []Object `json:"objects,omitempty"`
	// Blockers are the finalizers and dependents in the way of a deletion.
	Blockers []string `json:"blockers,omitempty"`
	// Controllers says what each controller was doing at the end.
	Controllers []ControllerState `json:"controllers,omitempty"`
	// Departure is where the run first left the path of a clean run.
	Departure string `json:"departure,omitempty"`
	// Replay is set when a second run of the seed differed, and gives the first difference.
	Replay string `json:"replay,omitempty"`
	Stack  string `json:"stack,omitempty"`
	Cures  *Cures `json:"cures,omitempty"`
}

// Object is a stuck object.
type Object struct {
	// Name is as a step spells it, such as `Plan "autopilot"`.
	Name string `json:"name"`
	// Status is the YAML of its status, or of its content if it has no status.
	Status           string  `json:"status,omitempty"`
	UnchangedSeconds float64 `json:"unchangedSeconds"`
}

// ControllerState is what a controller was doing when a scenario failed.
type ControllerState struct {
	Name string `json:"name"`
	// State is idle, polling, backing off, looping, blocked, down, exited or, for a command, running.
	State  string `json:"state"`
	Detail string `json:"detail,omitempty"`
}

// Cures says which nudges made a failed goal come true. They are tried in this order, until one works.
type Cures struct {
	Waiting  bool `json:"waiting"`
	Touching bool `json:"touching"`
	Restart  bool `json:"restart"`
}
