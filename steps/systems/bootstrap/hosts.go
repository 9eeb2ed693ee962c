package bootstrap

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/world"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/clusters/hosts"
	"github.com/righting-harness/righting/clusters/hosts/machine"
	"github.com/righting-harness/righting/controllers/bootstrap"
)

// hostStates are what a scenario can say of one host, or of every host.
var hostStates = []struct {
	words string
	holds func(machine.State) bool
}{
	{"is ready", func(s machine.State) bool { return s.Ready }},
	{"is untouched", func(s machine.State) bool { return s.Lock == nil && !slices.ContainsFunc(s.Journal, altersHost) }},
	{"has nothing installed", func(s machine.State) bool { return s.Unit == "" && len(s.Files) == 0 && s.Data == s.OldData }},
	{"is being installed", func(s machine.State) bool { return s.Files[bootstrap.MarkerFile] != "" }},
	{"has a service that runs but is not ready", func(s machine.State) bool { return s.Running && !s.Ready }},
	{"has a service that is installed but not running", func(s machine.State) bool { return s.Unit != "" && !s.Running }},
	{"still has its data", func(s machine.State) bool { return s.OldData || s.Joined }},
	{"is locked", func(s machine.State) bool { return s.Lock != nil }},
	{"is unlocked", func(s machine.State) bool { return s.Lock == nil }},
}

func altersHost(c machine.Change) bool { return !c.Action.OnLock() }

func registerHosts(s *righting.Suite) {
	for _, state := range hostStates {
		s.Check("host {string} "+state.words, `host "host-1" `+state.words, func(w *righting.World, a righting.Args) error {
			return expectHosts(w, []string{a.String(0)}, state.holds)
		})
		s.Check("every host "+state.words, "every host "+state.words, func(w *righting.World, _ righting.Args) error {
			return expectEveryHost(w, state.holds)
		})
	}
	s.Check("every host runs version {string}", `every host runs version "v1.28.2"`, func(w *righting.World, a righting.Args) error {
		return expectEveryHost(w, func(s machine.State) bool { return s.Ready && !s.Stale && s.Files[machine.BinaryFile] == a.String(0) })
	})
	s.Check("no lock, marker or join token is left", "no lock, marker or join token is left", func(w *righting.World, _ righting.Args) error {
		return expectEveryHost(w, func(s machine.State) bool {
			return s.Lock == nil && s.Files[bootstrap.MarkerFile] == "" && s.Files[machine.TokenFile] == "" && len(s.ValidTokens()) == 0
		})
	})
	s.Check("host {string} has admitted {int} controller(s)", `host "host-1" has admitted 1 controller`, func(w *righting.World, a righting.Args) error {
		return expectHosts(w, []string{a.String(0)}, func(s machine.State) bool { return len(s.Members) == a.Int(1) })
	})

	tamper := func(pattern, example string, how func(righting.Args) machine.Tampering) {
		s.Step(pattern, example, func(w *righting.World, a righting.Args) error {
			host, err := hostOf(w, a.String(0))
			if err != nil {
				return err
			}
			return host.Tamper(w.Context(), how(a))
		})
	}
	tamper("host {string} holds data from before", `host "host-1" holds data from before`,
		func(righting.Args) machine.Tampering { return machine.Tampering{LeaveOldData: true} })
	tamper("someone stops the service on host {string}", `someone stops the service on host "host-1"`,
		func(righting.Args) machine.Tampering { return machine.Tampering{StopService: true} })
	tamper("the clock of host {string} is {duration} ahead", `the clock of host "host-1" is 1h ahead`,
		func(a righting.Args) machine.Tampering { return machine.Tampering{SkewClock: a.Duration(1)} })
	tamper("the clock of host {string} is {duration} behind", `the clock of host "host-1" is 1h behind`,
		func(a righting.Args) machine.Tampering { return machine.Tampering{SkewClock: -a.Duration(1)} })
}

const hostsCure = `say, for example: Given 3 hosts behind the load balancer "api"`

func hostsOf(w *righting.World) *world.Hosts { return world.Of(w.Context()).Hosts }

func hostOf(w *righting.World, name string) (hosts.Host, error) {
	host, found := hostsOf(w).ByName[name]
	if !found {
		return nil, righting.BadInput(fmt.Errorf("there is no host %q; to have host-1, host-2 and so on, %s", name, hostsCure))
	}
	return host.(hosts.Host), nil
}

func expectEveryHost(w *righting.World, holds func(machine.State) bool) error {
	names := hostsOf(w).Names
	if len(names) == 0 {
		return righting.BadInput(errors.New("there are no hosts; " + hostsCure))
	}
	return expectHosts(w, names, holds)
}

func expectHosts(w *righting.World, names []string, holds func(machine.State) bool) error {
	for _, name := range names {
		host, err := hostOf(w, name)
		if err != nil {
			return err
		}
		if state := host.State(); !holds(state) {
			return fmt.Errorf("%s has %s", name, describe(state))
		}
	}
	return nil
}

func describe(s machine.State) string {
	var parts []string
	note := func(present bool, what string) {
		if present {
			parts = append(parts, what)
		}
	}
	note(s.Ready, "a ready service of version "+s.Files[machine.BinaryFile])
	note(s.Running && !s.Ready, "a service that runs but is not ready")
	note(s.Unit != "" && !s.Running, "a service unit that is not running")
	note(len(s.Files) > 0, "the files "+strings.Join(slices.Sorted(maps.Keys(s.Files)), ", "))
	note(s.Data, "a data directory")
	note(len(s.Members) > 0, "the members "+strings.Join(s.Members, ", "))
	note(len(s.ValidTokens()) > 0, "a valid join token")
	note(s.Lock != nil, "a lock owned by "+s.LockOwner())
	note(s.Log != "" && !s.Ready, "this in its log: "+s.Log)
	note(len(parts) == 0, "nothing on it")
	if at := slices.IndexFunc(s.Journal, altersHost); at >= 0 {
		parts = append(parts, "was first changed by "+s.Journal[at].Run)
	}
	return strings.Join(parts, "; ")
}
