// Package fates applies a scenario's pod rules to real containers, which then really crash, eat memory or stay unready.
//
// It is internal to Righting: its exports are no promise.
package fates

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/distribution/reference"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/clusters/internal/cache"
	"github.com/righting-harness/righting/clusters/kind/internal/fates/prelude"
	"github.com/righting-harness/righting/sim/backend"
)

// FullName spells an image as containerd does. It fails for what is no image's name, and for a digest, which no other
// image can answer to.
func FullName(image string) (name string, ok bool) {
	parsed, err := reference.ParseDockerRef(image)
	if err != nil || strings.Contains(image, "@") {
		return "", false
	}
	return parsed.String(), true
}

// Judge decides the fates of one cluster's pods, and writes them to the folder that its containers see.
type Judge struct {
	// Dir is that folder.
	Dir string
	// Vanish deletes a pod, and then calls done. It must not block.
	Vanish func(pod *core.Pod, done func())

	mu    sync.Mutex
	rules []*rule
	pods  map[types.UID]*podState
}

type rule struct {
	backend.PodRule
	used int
}

type podState struct {
	// replaced has the containers, by ID, that still run an image which their pod no longer names.
	replaced map[string]bool
	pod      *core.Pod
	// ruleByImage holds, by image, the rule that the pod has met, or nil if it was spared.
	ruleByImage map[string]*rule
	fired       map[*rule]bool
}

// Observe is told of each change of a pod.
func (j *Judge) Observe(pod *core.Pod, deleted bool) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if deleted {
		delete(j.pods, pod.UID)
		return nil
	}
	if j.pods == nil {
		j.pods = map[types.UID]*podState{}
	}
	if j.pods[pod.UID] == nil {
		j.pods[pod.UID] = &podState{ruleByImage: map[string]*rule{}, fired: map[*rule]bool{}, replaced: map[string]bool{}}
	}
	j.pods[pod.UID].noteNewImages(pod)
	j.pods[pod.UID].pod = pod
	return j.judge(j.pods[pod.UID])
}

// Add puts a rule in force until revoke is called.
func (j *Judge) Add(wanted backend.PodRule) (revoke func() error, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	r := &rule{PodRule: wanted}
	j.rules = append(j.rules, r)
	err = j.write(prelude.RuleFile(key(r.Image)), "")
	for _, d := range slices.SortedFunc(maps.Values(j.pods), func(a, b *podState) int { return strings.Compare(a.pod.Name, b.pod.Name) }) {
		err = errors.Join(err, j.judge(d))
	}
	return func() error { return j.revoke(r) }, err
}

// RevokeAll ends every rule, so that no container waits for a verdict once the judge has gone.
func (j *Judge) RevokeAll() (err error) {
	j.mu.Lock()
	rules := slices.Clone(j.rules)
	j.mu.Unlock()
	for _, r := range rules {
		err = errors.Join(err, j.revoke(r))
	}
	return err
}

func (j *Judge) revoke(r *rule) (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.rules = slices.DeleteFunc(j.rules, func(other *rule) bool { return other == r })
	for _, d := range j.pods {
		if d.ruleByImage[r.Image] == r {
			d.ruleByImage[r.Image] = nil
			err = errors.Join(err, j.write(verdictFile(d.pod, r.Image), ""))
		}
	}
	if !j.concerns(r.Image) {
		err = errors.Join(err, os.RemoveAll(filepath.Join(j.Dir, prelude.RuleFile(key(r.Image)))))
	}
	return err
}

// concerns says whether a container of an image, in any spelling, waits for a verdict.
func (j *Judge) concerns(image string) bool {
	return slices.ContainsFunc(j.rules, func(r *rule) bool { return key(r.Image) == key(image) })
}

func (j *Judge) judge(d *podState) (err error) {
	if d.pod.Spec.NodeName == "" {
		return nil
	}
	for _, container := range slices.Concat(d.pod.Spec.InitContainers, d.pod.Spec.Containers) {
		started := hasStarted(d.pod, container.Name) && !d.replaced[containerID(d.pod, container.Name)]
		r, judged := d.ruleByImage[container.Image]
		if r == nil && j.concerns(container.Image) {
			r = j.take(container.Image, d.pod, started)
			if r != nil || !judged {
				err = errors.Join(err, j.applyRule(d, container.Image, r))
			}
		}
		if r != nil && r.Fate != backend.Vanishes && started && !d.fired[r] && (r.Fate != backend.SlowToEnd || d.pod.DeletionTimestamp != nil) {
			d.fired[r] = true
			r.fire(d.pod)
		}
	}
	return err
}

// take uses up one turn of the earliest rule for an image that has any left. Only one about the end
// reaches a container that has started.
func (j *Judge) take(image string, pod *core.Pod, started bool) *rule {
	for _, r := range j.rules {
		if r.Image == image && (r.Count == 0 || r.used < r.Count) && pod.DeletionTimestamp == nil && (!started || r.Fate == backend.SlowToEnd) {
			r.used++
			return r
		}
	}
	return nil
}

func (j *Judge) applyRule(d *podState, image string, r *rule) error {
	d.ruleByImage[image] = r
	switch pod := d.pod; {
	case r == nil:
		return j.write(verdictFile(pod, image), "")
	case r.Fate == backend.Vanishes:
		// With no verdict its containers wait, and so do no work before the deletion reaches them.
		j.Vanish(pod, func() { r.fire(pod) })
		return nil
	default:
		return j.write(verdictFile(pod, image), string(r.Fate))
	}
}

func (r *rule) fire(pod *core.Pod) {
	if r.Fired != nil {
		r.Fired(pod.Namespace + "/" + pod.Name)
	}
}

func hasStarted(pod *core.Pod, container string) bool {
	return slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), func(status core.ContainerStatus) bool {
		return status.Name == container && (status.State.Waiting == nil || status.LastTerminationState.Terminated != nil)
	})
}

func key(image string) string {
	name, _ := FullName(image)
	return cache.Key(name)
}

func verdictFile(pod *core.Pod, image string) string {
	// The kubelet knows a static pod by another UID than its mirror's.
	uid, static := pod.Annotations[core.MirrorPodAnnotationKey]
	if !static {
		uid = string(pod.UID)
	}
	return filepath.Base(prelude.VerdictFile(uid, key(image)))
}

// write renames the file into place, since a container would take a half-written one for an acquittal.
func (j *Judge) write(name, text string) error {
	draft := filepath.Join(j.Dir, ".draft")
	if err := os.WriteFile(draft, []byte(text), 0o644); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(j.Dir, name))
}

// Forget empties a judge's folder. The folder itself must stay, since it is mounted.
func Forget(dir string) error {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name())))
	}
	return err
}

func (d *podState) noteNewImages(next *core.Pod) {
	if d.pod == nil {
		return
	}
	for i, container := range d.pod.Spec.Containers {
		if id := containerID(next, container.Name); id != "" && i < len(next.Spec.Containers) && next.Spec.Containers[i].Image != container.Image {
			d.replaced[id] = true
		}
	}
}

func containerID(pod *core.Pod, name string) string {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == name {
			return status.ContainerID
		}
	}
	return ""
}
