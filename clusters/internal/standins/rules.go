package standins

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
	"github.com/righting-harness/righting/sim/backend"
)

// podRules holds the fates that the scenario has decreed.
type podRules struct {
	mu    sync.Mutex
	rules []*podRule
}

type podRule struct {
	backend.PodRule
	// met holds the identities of the pods that have met the fate.
	met map[string]bool
}

var fatesAtStart = []backend.Fate{backend.Crashes, backend.OOMKilled, backend.NeverReady, backend.Vanishes}

// AddPodRule implements backend.Pods.
func (s *Set) AddPodRule(_ context.Context, rule backend.PodRule) (func(context.Context) error, error) {
	if !slices.Contains(append(fatesAtStart, backend.CannotPull, backend.StaysPending, backend.SlowToEnd), rule.Fate) {
		return nil, fmt.Errorf("the kubelet stand-in knows no fate %q", rule.Fate)
	}
	added := &podRule{PodRule: rule, met: map[string]bool{}}
	s.rules.mu.Lock()
	defer s.rules.mu.Unlock()
	s.rules.rules = append(s.rules.rules, added)
	return func(context.Context) error {
		s.rules.mu.Lock()
		s.rules.rules = filter(s.rules.rules, func(r *podRule) bool { return r != added })
		s.rules.mu.Unlock()
		s.kubelet.addAll(podKind.Kind, "")
		s.scheduler.wake()
		return nil
	}, nil
}

// befalls reports whether a pod meets a fate by any of its images.
func (all *podRules) befalls(pod *corev1.Pod, fate backend.Fate) bool {
	return slices.ContainsFunc(allContainers(pod), func(c corev1.Container) bool {
		return all.meet(control.KeyOf(pod), string(pod.UID), c.Image, fate) != nil
	})
}

// meet returns the rule that gives a container one of these fates now, or nil.
func (all *podRules) meet(key, identity, image string, fates ...backend.Fate) *podRule {
	all.mu.Lock()
	at := slices.IndexFunc(all.rules, func(r *podRule) bool {
		if !slices.Contains(fates, r.Fate) {
			return false
		}
		if r.met[identity] {
			return r.Image == image && r.Fate != backend.Vanishes // a static pod outlives its mirror
		}
		return r.Image == image && (r.Count == 0 || len(r.met) < r.Count)
	})
	if at < 0 {
		all.mu.Unlock()
		return nil
	}
	rule := all.rules[at]
	first := !rule.met[identity]
	rule.met[identity] = true
	all.mu.Unlock()
	if first && rule.Fired != nil {
		rule.Fired(key)
	}
	return rule
}

func (all *podRules) inForce(rule *podRule) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.Contains(all.rules, rule)
}
