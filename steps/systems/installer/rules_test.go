package installer

import (
	"strings"
	"testing"

	"github.com/righting-harness/righting/controllers/installer/api"
)

type moment struct {
	current, target [2]int32
	mirrors         [2]mirror
}

func TestEachRuleObjectsToItsOwnBreachOnly(t *testing.T) {
	old, starting, started := mirror{revision: "1", ready: true}, mirror{revision: "2"}, mirror{revision: "2", ready: true}
	settled := moment{current: [2]int32{1, 1}, mirrors: [2]mirror{old, old}}
	for name, test := range map[string]struct {
		then   []moment
		broken string
	}{
		"a proper update": {then: []moment{
			{[2]int32{1, 1}, [2]int32{2, 0}, [2]mirror{starting, old}},
			{[2]int32{1, 1}, [2]int32{2, 0}, [2]mirror{started, old}},
			{[2]int32{2, 1}, [2]int32{0, 2}, [2]mirror{starting, starting}},
		}},
		"two targets":                {[]moment{{[2]int32{1, 1}, [2]int32{2, 2}, [2]mirror{old, old}}}, "at most one node has a target"},
		"target equal to current":    {[]moment{{[2]int32{1, 1}, [2]int32{1, 0}, [2]mirror{old, old}}}, "each node is idle"},
		"a fall":                     {[]moment{{[2]int32{0, 1}, [2]int32{}, [2]mirror{old, old}}}, "no node's current"},
		"trust in the old mirror":    {[]moment{{[2]int32{2, 1}, [2]int32{}, [2]mirror{old, old}}}, "a revision becomes current"},
		"trust in an unready mirror": {[]moment{{[2]int32{2, 1}, [2]int32{}, [2]mirror{starting, old}}}, "a revision becomes current"},
		"a failing revision spreads": {[]moment{{[2]int32{1, 1}, [2]int32{0, 2}, [2]mirror{starting, starting}}}, "a revision is on trial"},
	} {
		for _, r := range rules {
			h := newHistory()
			var err error
			for _, m := range append([]moment{settled}, test.then...) {
				v, mirrors := view{latest: 2}, map[string]mirror{}
				for i, node := range []string{"node-1", "node-2"} {
					v.nodes = append(v.nodes, api.NodeStatus{NodeName: node, CurrentRevision: m.current[i], TargetRevision: m.target[i]})
					mirrors[node] = m.mirrors[i]
				}
				if err == nil {
					err = h.judge(r.judge, v, mirrors)
				}
			}
			if want := test.broken != "" && strings.HasPrefix(r.statement, test.broken); (err != nil) != want {
				t.Errorf("%s: %q says %v; want an objection: %t", name, r.statement, err, want)
			}
		}
	}
}
