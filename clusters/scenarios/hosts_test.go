package scenarios

import (
	"testing"

	"github.com/righting-harness/righting/steps/core"

	"github.com/righting-harness/righting/sim/result"
)

func TestHostsThatCannotBeMade(t *testing.T) {
	const hosts = `Given 2 hosts behind the load balancer "api"` + "\n"
	runStories(t, core.Vocabulary(), map[string]story{
		"none":                {`Given 0 hosts behind the load balancer "api"`, result.CheckBadInput, "1 to 20 hosts"},
		"too many":            {`Given 21 hosts behind the load balancer "api"`, result.CheckBadInput, "1 to 20 hosts"},
		"twice":               {hosts + `And 1 host behind the load balancer "other"`, result.CheckBadInput, "in one step"},
		"no host name":        {`Given 1 host behind the load balancer "a/b"`, result.CheckBadInput, "no name for a load balancer"},
		"a host's name":       {`Given 1 host behind the load balancer "host-1"`, result.CheckBadInput, "taken"},
		"one more than there": {hosts + `And service "host-3" goes offline`, result.CheckBadInput, `"host-3"`},
	})
}
