package process

import (
	"errors"
	"time"

	"github.com/righting-harness/righting/sim/process/pod"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/sched"
)

const (
	// issuerPatience is how long a webhook's certificate is waited for, and podPatience all that a first start needs.
	issuerPatience, podPatience = 5 * time.Second, 30 * time.Second
	// maxPlannedExits is how often a program in a pod may end with success, to be started again.
	maxPlannedExits = 3
)

// ErrSuccess is how a program ends that nobody asked to, with the exit status 0.
var ErrSuccess = errors.New("exit status 0")

// StartAsPod does what a kubelet would before the life's program starts: it waits for the Secrets and ConfigMaps that
// the container needs, and mounts its volumes beneath root. They are kept fresh while the life lasts, and changing is
// told before each change.
func (l *Life) StartAsPod(root string, changing func()) (pod.Command, error) {
	own, alive := l.Placement().Pod, l.Actor.Alive()
	disk := &pod.Disk{Pod: own, Root: root}
	for began := time.Now(); ; {
		command, err := own.Command(alive)
		if err == nil {
			err = disk.Sync(alive)
		}
		missing, isMissing := errors.AsType[pod.Missing](err)
		switch waited := time.Since(began); {
		case err == nil:
			for _, value := range command.Secret {
				l.Secrets().Add(value)
			}
			if own.Follows() {
				disk.Changing = changing
				l.host.running.Go(func() { l.refresh(disk) })
			}
			return command, nil
		case isMissing && missing.Kind == "Secret" && len(own.WebhookPorts) > 0 && waited >= issuerPatience && disk.Substitute == nil:
			l.Note("nothing has made %v, which the pod of %q needs; a certificate for its webhooks is mounted in its place", missing, l.Actor.Name)
			disk.Substitute = pod.ServingFiles()
			continue
		case waited >= podPatience && l.Actor.Life == 1 && isMissing:
			return command, result.BadInput("the pod of %s cannot start without %v in namespace %q; apply that before %q starts",
				own.Workload, missing, own.Live.Namespace, l.Actor.Name)
		case waited >= podPatience && l.Actor.Life == 1 && !l.host.Layer.FaultState().Active:
			return command, result.FailureOf(err)
		}
		if sched.Sleep(l.running, l.Sched(), time.Second/2, l.Actor.String()+" mounting") != nil {
			return command, ErrKilled
		}
	}
}

// refresh is quicker than a kubelet, which may take a minute, so that no run is at rest with a change still to come.
func (l *Life) refresh(disk *pod.Disk) {
	period := time.Second / 2
	if l.Sched().Virtual() {
		period = 10 * time.Second
	}
	for sched.Sleep(l.Actor.Alive(), l.Sched(), period, l.Actor.String()+" volumes") == nil {
		_ = disk.Sync(l.Actor.Alive()) // a volume whose source has gone, or cannot be read, keeps its files
	}
}

// plannedExit reports whether an exit is one by which a program has its pod start it again, as when it has made itself
// a certificate. One that goes on so is failing.
func (p *Process) plannedExit(err error) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Placement.Pod == nil || !errors.Is(err, ErrSuccess) {
		return false
	}
	p.plannedExits++
	return p.plannedExits <= maxPlannedExits
}
