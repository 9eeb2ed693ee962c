package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/steps/runner"

	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
)

// cleanUpLimit is how long a dismissed worker may take to remove real clusters.
const cleanUpLimit = 3 * time.Minute

// child is the parent's end of one worker.
type child struct {
	process  *exec.Cmd
	jobs     *os.File
	outcomes *os.File
	replies  *json.Decoder
	output   tail
	runs     int

	dismissed sync.Once
	killer    *time.Timer
}

func start(settings Settings, env []string) (*child, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("starting a worker: %w", err)
	}
	jobsIn, jobs, jobsErr := os.Pipe()
	outcomes, outcomesOut, outcomesErr := os.Pipe()
	defer func() { _, _ = jobsIn.Close(), outcomesOut.Close() }()
	c := &child{process: exec.Command(self, Command), jobs: jobs, outcomes: outcomes, replies: json.NewDecoder(outcomes)}
	c.process.Env, c.process.ExtraFiles = append(os.Environ(), env...), []*os.File{jobsIn, outcomesOut}
	c.process.Stdout, c.process.Stderr, c.process.WaitDelay = &c.output, &c.output, time.Second
	// In a group of its own, Ctrl-C does not reach what it started, and it can take things down in order.
	c.process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err = errors.Join(jobsErr, outcomesErr); err == nil {
		err = c.process.Start()
	}
	if err != nil {
		_, _ = jobs.Close(), outcomes.Close()
		return nil, fmt.Errorf("starting a worker: %w", err)
	}
	_ = json.NewEncoder(jobs).Encode(settings) // if it has died, its first job says so
	return c, nil
}

// run has the worker run a job. After an error, the worker is gone.
func (c *child) run(job runner.Job, say func(line string)) (plan.Outcome, error) {
	var r reply
	err := json.NewEncoder(c.jobs).Encode(job)
	for waiting := true; waiting && err == nil; waiting = r.Say != "" {
		r = reply{}
		if err = c.replies.Decode(&r); r.Say != "" {
			say(r.Say)
		}
	}
	if err == nil && r.Stalled == "" {
		return r.Outcome, nil
	}
	ending := c.wait()
	if r.Stalled != "" {
		return r.Outcome, result.Errorf(result.CheckUnmodelled, "%s", r.Stalled)
	}
	return r.Outcome, causeOfDeath(c.output.String(), ending, job.Seed)
}

// dismiss tells the worker to clean up and exit.
func (c *child) dismiss() {
	c.dismissed.Do(func() {
		_ = c.jobs.Close()
		c.killer = time.AfterFunc(cleanUpLimit, func() { _ = c.process.Process.Kill() })
	})
}

func (c *child) wait() *os.ProcessState {
	c.dismiss()
	_ = c.process.Wait() // its state tells all
	c.killer.Stop()
	_ = c.outcomes.Close()
	return c.process.ProcessState
}

// stop ends a worker that has no job.
func (c *child) stop() error {
	if ending := c.wait(); !ending.Success() {
		return fmt.Errorf(`a worker did not clean up (%v); run "righting clean"%s`, ending, complaint(c.output.String()))
	}
	return nil
}

// Complaint begins what a worker prints when Serve fails.
const Complaint = "righting worker: "

func complaint(output string) string {
	if _, text, found := strings.Cut(output, Complaint); found {
		return ": " + strings.TrimSpace(text)
	}
	return ""
}

var (
	crashLine = regexp.MustCompile(`(?m)^(?:panic: (runtime error: .*)?|fatal error: (.*))`)
	// crashStack is the stack of the goroutine that crashed, which the runtime prints first.
	crashStack = regexp.MustCompile(`(?ms)^goroutine \d+ .*?(?:\n\n|\z)`)
)

// causeOfDeath reads a dead worker's output. It quotes only what the Go runtime wrote: the worker's knowledge of
// secrets died with it.
func causeOfDeath(output string, ending *os.ProcessState, seed uint64) error {
	at := crashLine.FindStringSubmatchIndex(output)
	if at == nil {
		return fmt.Errorf("the worker that ran seed %d died (%v)%s; if memory ran out, lower --jobs", seed, ending, complaint(output))
	}
	words, stack := crashLine.FindStringSubmatch(output), crashStack.FindString(output[at[0]:])
	what, place := words[1]+words[2], sched.PlaceOf(stack)
	if what == "" {
		what = "its value is not shown, as it may hold a secret"
	}
	switch {
	case strings.Contains(what, "synctest"):
		return &result.Failure{Check: result.CheckUnmodelled, Stack: stack, Message: fmt.Sprintf(
			"%s shares a channel, timer or WaitGroup with something outside the scenario (%s); make it in the controller's Setup", place, what)}
	case place == "" || strings.Contains(what, "out of memory"):
		return &result.Failure{Check: result.CheckHarness, Stack: stack, Message: fmt.Sprintf("the worker that ran seed %d crashed: %s", seed, what)}
	}
	return &result.Failure{Check: result.CheckPanic, Stack: stack, Source: sched.SourceOf(stack), Message: fmt.Sprintf("a controller must not panic, but a goroutine did at %s: %s", place, what)}
}

// tail keeps the end of a worker's output or, once it has crashed, the start of the crash.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

const tailSize = 64 << 10

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.kept) > 2*tailSize {
		if at := crashLine.FindIndex(t.kept); at != nil {
			t.kept = t.kept[at[0]:]
		} else {
			t.kept = t.kept[len(t.kept)-tailSize:]
		}
	}
	if len(t.kept) <= 2*tailSize {
		t.kept = append(t.kept, p...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}
