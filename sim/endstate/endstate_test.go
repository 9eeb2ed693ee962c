package endstate

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/sim/ref"
)

func nothing(ref.Object, string) bool { return false }

func TestWhatVariesAmongCleanRunsIsNotCompared(t *testing.T) {
	state := func(token, size string, pods ...string) State {
		s := State{{Kind: "Database", Name: "a"}: {Fields: map[string]string{"token": token, "size": size}}}
		for _, name := range pods {
			s[ref.Object{Kind: "Pod", Name: name}] = Object{Fields: map[string]string{}, Created: true}
		}
		return s
	}
	steady, unsteady := Learn([]State{state("x", "1", "p"), state("y", "1", "q")}), Learn([]State{state("x", "1", "p"), state("x", "1", "q", "r")})
	for _, c := range []struct {
		baseline *Baseline
		state    State
		want     string
	}{
		{steady, state("z", "1", "s"), ""},
		{steady, state("z", "2", "s"), "has size 2, where a clean run has 1"},
		{steady, state("z", "1", "s", "t"), "has 2 objects with made-up names, where a clean run has 1"},
		{steady, state("z", "1"), "has 0 objects with made-up names, where a clean run has 1"},
		{unsteady, state("x", "1", "s", "t", "u"), ""},
		{unsteady, State{}, "is missing"},
	} {
		got := ""
		for _, d := range c.baseline.Differences(c.state, nothing) {
			got += d.Text
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

// state reads objects such as `Pod/a owner=Db/d record status.phase="Running"`. In a value, _ stands for a space.
func state(objects ...string) State {
	s := State{}
	for _, text := range objects {
		words := strings.Fields(text)
		kind, name, _ := strings.Cut(words[0], "/")
		o := Object{Fields: map[string]string{}, Roles: map[string]string{}, Created: true}
		for _, word := range words[1:] {
			at := strings.LastIndex(word, "=")
			switch key, value := word[:max(at, 0)], strings.ReplaceAll(word[at+1:], "_", " "); key {
			case "":
				o.Record = true
			case "owner":
				o.Owner = value
			case "prefix":
				o.Prefix = GeneratedPrefix(name, value)
			default:
				if o.Fields[key] = value; strings.HasPrefix(value, `"live-`) {
					o.Roles[key] = "a pod"
				}
			}
		}
		s[ref.Object{Kind: kind, Name: name}] = o
	}
	return s
}

func TestHistoryIsNoDifference(t *testing.T) {
	const condition = "Db/d status.conditions[type=Busy].status="
	for name, c := range map[string]struct {
		clean, faulty State
		want          string
	}{
		"False, and none":   {state(condition + `"False"`), state("Db/d"), ""},
		"none, and False":   {state("Db/d"), state(condition + `"False"`), ""},
		"True, and none":    {state(condition + `"True"`), state("Db/d"), "unset"},
		"True, and False":   {state(condition + `"True"`), state(condition + `"False"`), "False"},
		"zero in a status":  {state("Db/d"), state("Db/d status.down=0"), ""},
		"zero in a spec":    {state("Db/d"), state("Db/d spec.replicas=0"), "spec.replicas 0"},
		"a time":            {state("Db/d"), state(`Db/d status.lastFailover="<time>"`), ""},
		"stuck deleting":    {state("Db/d"), state(`Db/d metadata.deletionTimestamp="<time>"`), "deletionTimestamp"},
		"a finalizer":       {state("Db/d"), state(`Db/d metadata.finalizers[x]="present"`), "finalizers"},
		"counters":          {state("Db/d status.revision=1"), state(`Db/d status.revision=3 status.retryCount=2 metadata.annotations["x.test/restarts"]="4"`), ""},
		"a gauge":           {state("Db/d status.nodeCount=1"), state("Db/d status.nodeCount=2"), "nodeCount 2"},
		"a revision's hash": {state(`Db/d status.revision="ab"`), state(`Db/d status.revision="cd"`), "revision"},
		"a spec's retries":  {state("Db/d spec.retries=1"), state("Db/d spec.retries=2"), "spec.retries"},
		"another primary":   {state(`Db/d status.primary="live-0"`), state(`Db/d status.primary="live-1"`), ""},
		"a dead primary":    {state(`Db/d status.primary="live-0"`), state(`Db/d status.primary="dead-1"`), "dead-1"},
		"a label that moved": {
			state(`Pod/a owner=Db/d metadata.labels.role="primary"`, "Pod/b owner=Db/d"), state("Pod/a owner=Db/d", `Pod/b owner=Db/d metadata.labels.role="primary"`), "",
		},
		"two primaries": {
			state(`Pod/a owner=Db/d metadata.labels.role="primary"`, "Pod/b owner=Db/d"),
			state(`Pod/a owner=Db/d metadata.labels.role="primary"`, `Pod/b owner=Db/d metadata.labels.role="primary"`), "primary",
		},
		"a replaced member": {
			state("Pod/d-a", "Pod/d-b", `Db/d status.all="a_b" status.pods[0]="d-a" status.pods[1]="d-b"`),
			state("Pod/d-b", "Pod/d-c", `Db/d status.all="b_c" status.pods[0]="d-b" status.pods[1]="d-c"`), "",
		},
		"a replaced member, and a wrong size": {state("Pod/d-1", "Db/d status.size=1"), state("Pod/d-2", "Db/d status.size=2"), "status.size 2"},
		"a replacement that differs":          {state(`Pod/d-1 status.phase="Running"`), state(`Pod/d-2 status.phase="Pending"`), "is missing"},
		"a name that was taken":               {state("Pod/d", `Db/d status.pod="d"`), state("Pod/d.1", `Db/d status.pod="d.1"`), ""},
		"a second of its name":                {state("Pod/d"), state("Pod/d", "Pod/d.1"), "exists, and does not"},
		"another object":                      {state("Secret/d-conf"), state("Secret/d-temp"), "is missing"},
		"a record":                            {state("Db/d"), state("Db/d", "Job/j record"), ""},
		"a record in place of the real thing": {state(`Secret/s data.a="1"`), state(`Secret/s record data.a="2"`), "data.a"},
		"made-up names": {
			state(`Secret/a-bcdfg prefix=a- data.x="1"`, `Db/d status.secret="a-bcdfg"`), state(`Secret/a-zzzzz prefix=a- data.x="1"`, `Db/d status.secret="a-zzzzz"`), "",
		},
		"a made-up name with wrong data": {state(`Secret/a-bcdfg prefix=a- data.x="1"`), state(`Secret/a-zzzzz prefix=a- data.x="2"`), `data.x "2"`},
		"a made-up name, another prefix": {state("Secret/a-bcdfg prefix=a-"), state("Secret/b-bcdfg prefix=b-"), `0 objects with made-up names like "a-*"`},
		"a made-up name, another owner":  {state("Secret/a-bcdfg prefix=a- owner=Db/d"), state("Secret/a-bcdfg prefix=a- owner=Db/e"), "under Db/d"},
		"a StatefulSet's pod":            {state("Pod/web-0 prefix=web-"), state("Pod/web-0 prefix=web-", "Pod/web-1 prefix=web-"), "exists, and does not"},
	} {
		got := ""
		for _, d := range Learn([]State{c.clean, c.clean}).Differences(c.faulty, nothing) {
			got += d.Text
		}
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestASecretKeepsAKeyWhoseValueVaries(t *testing.T) {
	b := Learn([]State{state(`Secret/s data.key="a"`), state(`Secret/s data.key="b"`)})
	if anew, lost := b.Differences(state(`Secret/s data.key="c"`), nothing), b.Differences(state("Secret/s"), nothing); len(anew) != 0 || len(lost) != 1 {
		t.Errorf("made anew: %v; lost: %v", anew, lost)
	}
}

func TestARemadeSecretMayHaveNewValuesOfTheSameLength(t *testing.T) {
	b := Learn([]State{state(`Secret/s data.key="abc"`)})
	for _, c := range []struct {
		value       string
		remade      bool
		differences int
	}{{`"xyz"`, true, 0}, {`"xyz"`, false, 1}, {`""`, true, 1}} {
		s := State{{Kind: "Secret", Name: "s"}: {Fields: map[string]string{"data.key": c.value}, Recreated: c.remade}}
		if got := b.Differences(s, nothing); len(got) != c.differences {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestOnlyWhatEachRestartChangesIsExcused(t *testing.T) {
	before, once := state("Db/d status.boots=1 status.size=1"), state("Db/d status.boots=2 status.size=0")
	b := Learn([]State{before})
	b.Restarted(before, once, state("Db/d status.boots=3 status.size=0"))
	if got := b.Differences(once, nothing); len(got) != 1 || !strings.Contains(got[0].Text, "status.size") {
		t.Errorf("got %v", got)
	}
}

func TestWhatWasMadeForADeletedObject(t *testing.T) {
	id := func(kind, name string) ref.Object { return ref.Object{Kind: kind, Namespace: "ns", Name: name} }
	created := time.Unix(100, 0)
	world := []Life{
		{ID: id("Db", "d"), UIDs: []string{"uid-1"}, CreatedAt: created, Deleted: true, WrittenByController: true},
		{ID: id("Db", "d-two"), UIDs: []string{"uid-2"}, Exists: true, WrittenByController: true},
		{ID: id("Secret", "d"), Exists: true},
		{ID: id("Db", "again"), Deleted: true, Exists: true},
		{ID: id("Shard", "s"), Made: true, Owners: []string{"uid-1"}},
	}
	for name, c := range map[string]struct {
		life Life
		left bool
	}{
		"d-conf":      {left: true},
		"conf.d":      {left: true},
		"dance":       {},
		"d-two-conf":  {},
		"again-conf":  {},
		"d-early":     {life: Life{CreatedAt: time.Unix(1, 0)}},
		"labelled":    {Life{Tags: []string{"ns/d"}}, true},
		"annotated":   {Life{Tags: []string{"uid-1"}}, true},
		"reconciled":  {Life{Reconcile: "db ns/d"}, true},
		"grandchild":  {Life{Reconcile: "shard ns/s"}, true},
		"d-elsewhere": {life: Life{Reconcile: "db ns/d-two"}},
		"owned":       {Life{Owners: []string{"uid-1"}}, true},
		"d-shared":    {life: Life{Owners: []string{"uid-1", "uid-2"}}},
		"d-adopted":   {life: Life{Owners: []string{"uid-9"}}},
	} {
		c.life.ID, c.life.Made, c.life.Exists = id("ConfigMap", name), true, true
		if c.life.CreatedAt.IsZero() {
			c.life.CreatedAt = created
		}
		if got := Leftovers(append(slices.Clip(world), c.life)); slices.Contains(got, c.life.ID) != c.left || len(got) > 1 {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAnOldRevisionIsKnownByItsOwnersCount(t *testing.T) {
	const old, later = "ConfigMap/d-2 owner=Db/d", "ConfigMap/d-3 owner=Db/d"
	for name, c := range map[string]struct {
		state State
		want  bool
	}{
		"an old one":           {state("Db/d status.revision=3", old, later), true},
		"the current one":      {state("Db/d status.revision=2", old, later), false},
		"a member":             {state("Db/d status.size=3", old, later), false},
		"the last of a set":    {state("Db/d status.revision=3", old), false},
		"beside another's own": {state("Db/d status.revision=3", old, "ConfigMap/d-3 owner=Db/e"), false},
	} {
		if got := c.state.IsOldRevision(ref.Object{Kind: "ConfigMap", Name: "d-2"}); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
