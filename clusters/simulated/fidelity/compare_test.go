//go:build envtest

package fidelity

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// difference describes the first line on which two transcripts differ, or returns "". What follows it means nothing,
// since the servers then hold different objects.
func difference(genuine, sim []line) string {
	for i := range min(len(genuine), len(sim)) {
		a, b := genuine[i], sim[i]
		if differing := differingValues(a.Answer, b.Answer); len(differing) > 0 {
			return fmt.Sprintf("line %d: %s\nkube-apiserver: %s\nsim: %s\n%s", i, a.Request, a.Remark, b.Remark, strings.Join(differing, "\n"))
		}
	}
	if len(genuine) != len(sim) {
		return fmt.Sprintf("kube-apiserver's transcript has %d lines, and sim's has %d", len(genuine), len(sim))
	}
	return ""
}

func differingValues(genuine, sim answer) []string {
	if reflect.DeepEqual(genuine, sim) {
		return nil
	}
	if genuine.Code != sim.Code {
		return []string{"the status codes differ"}
	}
	return differingAt("", merged(tree{"answer": genuine})["answer"], merged(tree{"answer": sim})["answer"])
}

func differingAt(path string, genuine, sim any) (differing []string) {
	a, b := children(genuine), children(sim)
	if len(a) == 0 || len(b) == 0 {
		if was, is := string(encode(genuine)), string(encode(sim)); was != is {
			return []string{fmt.Sprintf("%s is %s on kube-apiserver and %s on sim", path, was, is)}
		}
		return nil
	}
	both := maps.Clone(a)
	maps.Copy(both, b)
	for _, step := range slices.Sorted(maps.Keys(both)) {
		differing = append(differing, differingAt(path+step, a[step], b[step])...)
	}
	return differing
}

func children(value any) map[string]any {
	found := map[string]any{}
	switch value := value.(type) {
	case tree:
		for key, child := range value {
			found["."+key] = child
		}
	case []any:
		for i, child := range value {
			found[fmt.Sprintf("[%d]", i)] = child
		}
	}
	return found
}
