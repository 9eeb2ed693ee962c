package standins

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/clusters/internal/workload"
	"github.com/righting-harness/righting/sim/backend"
)

// The kubelet's restart back-off. The first restart does not wait for it.
const (
	firstRestartDelay   = 10 * time.Second
	longestRestartDelay = 5 * time.Minute
	backOffResetAfter   = 10 * time.Minute
)

// killedCode is the exit code after SIGKILL.
const killedCode = 137

// container is one container of a sandbox, through all its restarts.
type container struct {
	image    string
	command  workload.Command
	rule     *podRule
	state    corev1.ContainerState
	last     corev1.ContainerState
	restarts int32
	ready    bool
	// started is when the command began, or zero if it never has.
	started time.Time
	// exits counts the recent ends, and restartAt is when the back-off after the last one is over.
	exits     int
	restartAt time.Time
	// failedPulls counts those since the last that worked, the latest of which was at pulled.
	failedPulls int
	pulled      time.Time
}

// podRun is one sync of one pod.
type podRun struct {
	*kubelet
	*sandbox
	pod *corev1.Pod
}

func (r podRun) container(name string) *container {
	if r.containers[name] == nil {
		r.containers[name] = &container{}
	}
	return r.containers[name]
}

func isSidecar(spec corev1.Container) bool {
	return spec.RestartPolicy != nil && *spec.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// advance brings the containers up to the present: the init containers one by one, then the others.
func (r podRun) advance() (vanished bool) {
	if len(r.containers) == 0 && !r.volumesExist() {
		return false
	}
	for i, spec := range allContainers(r.pod) {
		c, policy, isInit := r.container(spec.Name), r.pod.Spec.RestartPolicy, i < len(r.pod.Spec.InitContainers)
		if isSidecar(spec) {
			policy = corev1.RestartPolicyAlways
		} else if isInit && policy == corev1.RestartPolicyAlways {
			policy = corev1.RestartPolicyOnFailure
		}
		if r.advanceContainer(spec, c, policy) {
			return true
		}
		if isInit && !c.letsOthersStart(spec) {
			break
		}
	}
	if phase := r.phase(); phase == corev1.PodSucceeded || phase == corev1.PodFailed {
		r.stopAll()
	}
	return false
}

func (c *container) letsOthersStart(spec corev1.Container) bool {
	return (isSidecar(spec) && !c.started.IsZero()) || c.succeeded()
}

func (c *container) succeeded() bool {
	return c.state.Terminated != nil && c.state.Terminated.ExitCode == 0
}

func (r podRun) advanceContainer(spec corev1.Container, c *container, policy corev1.RestartPolicy) (vanished bool) {
	if c.state.Terminated != nil && (policy == corev1.RestartPolicyNever || (policy == corev1.RestartPolicyOnFailure && c.succeeded())) {
		return false
	}
	if c.failedPulls > 0 && c.image != spec.Image {
		c.failedPulls = 0
	}
	if !c.started.IsZero() && c.image != spec.Image {
		c.end(0, "Completed", "")
		c.exits, c.restartAt = 0, time.Now()
	}
	if c.state.Running == nil {
		if !r.queue.Reached(r.key, c.restartAt) {
			c.backOff()
			return false
		}
		if !r.pull(spec, c) {
			return false
		}
		if missing := r.missingVariables(spec); missing != "" {
			c.wait("CreateContainerConfigError", missing)
			return false
		}
		if c.rule = r.set.rules.meet(r.key, r.identity, spec.Image, fatesAtStart...); c.rule != nil && c.rule.Fate == backend.Vanishes {
			return true
		}
		c.start(spec, policy)
	}
	if c.rule != nil && !r.set.rules.inForce(c.rule) {
		c.rule, c.started = nil, time.Now()
	}
	r.act(spec, c)
	if c.state.Terminated != nil && policy != corev1.RestartPolicyNever && (policy == corev1.RestartPolicyAlways || !c.succeeded()) {
		r.queue.AddAfter(r.key, time.Until(c.restartAt))
		c.backOff()
	}
	return false
}

// pull reports whether a container has its image. After a failure the kubelet backs off as it does from a crash.
func (r podRun) pull(spec corev1.Container, c *container) bool {
	if c.failedPulls == 0 && c.image == spec.Image && spec.ImagePullPolicy != corev1.PullAlways {
		return true
	}
	if c.failedPulls > 0 && !r.queue.Reached(r.key, c.pulled.Add(control.Backoff(firstRestartDelay, c.failedPulls-1, longestRestartDelay))) {
		if r.queue.Reached(r.key, c.pulled.Add(time.Second)) {
			c.wait("ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q", spec.Image))
		}
		return false
	}
	if r.set.rules.meet(r.key, r.identity, spec.Image, backend.CannotPull) == nil {
		c.failedPulls = 0
		return true
	}
	c.image, c.pulled = spec.Image, time.Now()
	c.failedPulls++
	c.wait("ErrImagePull", fmt.Sprintf("failed to pull and unpack image %q: not found", spec.Image))
	r.queue.AddAfter(r.key, time.Second)
	return false
}

func (c *container) start(spec corev1.Container, policy corev1.RestartPolicy) {
	if !c.started.IsZero() {
		c.restarts++
	}
	c.enter(corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now()}})
	c.image, c.started, c.command = spec.Image, time.Now(), commandOf(spec, policy)
}

// commandOf reads the test workload's command line. Any other program is taken to do what its pod hopes of it.
func commandOf(spec corev1.Container, policy corev1.RestartPolicy) workload.Command {
	if len(spec.Command) == 0 && len(spec.Args) > 0 && strings.HasPrefix(spec.Image, workload.Domain) {
		spec.Command = []string{workload.Path} // the image's entry point
	}
	if line := slices.Concat(spec.Command, spec.Args); len(spec.Command) > 0 && line[0] == workload.Path {
		command, err := workload.Parse(line[1:])
		if err != nil {
			return workload.Command{Mode: workload.Fail, Code: workload.UsageCode, Message: err.Error()}
		}
		return command
	}
	if policy == corev1.RestartPolicyAlways {
		return workload.Command{Mode: workload.Serve}
	}
	return workload.Command{Mode: workload.Succeed, After: startTime}
}

// act does what a running container's command has come to.
func (r podRun) act(spec corev1.Container, c *container) {
	command, doomed := c.command, c.rule != nil
	if doomed {
		command = command.Under(string(c.rule.Fate))
	}
	c.ready = spec.ReadinessProbe == nil && !doomed
	if !r.queue.Reached(r.key, c.started.Add(command.After)) {
		return
	}
	switch command.Mode {
	case workload.Serve:
		c.ready = c.ready || r.queue.Reached(r.key, c.started.Add(max(startTime, seconds(spec.ReadinessProbe.InitialDelaySeconds))))
	case workload.Succeed:
		c.end(0, "Completed", "")
	case workload.Fail:
		c.end(int32(command.Code), "Error", command.Message)
	case workload.EatMemory:
		c.end(killedCode, "OOMKilled", "")
	case workload.Install:
		if err := r.install(spec, command.From, command.To); err != nil {
			c.end(1, "Error", err.Error())
		} else {
			c.end(0, "Completed", "")
		}
	}
}

func (c *container) enter(state corev1.ContainerState) {
	if c.state.Terminated != nil {
		c.last = c.state
	}
	c.state, c.ready = state, false
}

func (c *container) wait(reason, message string) {
	c.enter(corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}})
}

// backOff shows that a container waits for its restart, unless that is about to come.
func (c *container) backOff() {
	if c.exits > 1 {
		c.wait("CrashLoopBackOff", "back-off "+c.restartDelay().String()+" restarting failed container")
	}
}

func (c *container) restartDelay() time.Duration {
	if c.exits <= 1 {
		return startTime
	}
	return control.Backoff(firstRestartDelay, c.exits-2, longestRestartDelay)
}

func (c *container) end(code int32, reason, message string) {
	if c.state.Running == nil {
		return
	}
	c.enter(corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: reason, Message: message, StartedAt: c.state.Running.StartedAt, FinishedAt: now(),
	}})
	if time.Since(c.started) > backOffResetAfter {
		c.exits = 0
	}
	c.exits++
	c.restartAt = time.Now().Add(c.restartDelay())
}

// stopAll ends the containers as SIGTERM does: a server leaves content, and unfinished work fails.
func (r podRun) stopAll() {
	for _, c := range r.containers {
		if c.command.Mode == workload.Serve || c.command.Mode == workload.Unready {
			c.end(0, "Completed", "")
		}
	}
	r.killAll(workload.TerminatedCode, "Error")
}

func (r podRun) killAll(code int32, reason string) {
	for _, c := range r.containers {
		c.end(code, reason, "")
	}
}
