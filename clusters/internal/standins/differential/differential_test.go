//go:build upstream

package differential

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	gocmp "github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/yaml"

	"github.com/righting-harness/righting/clusters/internal/standins"
	"github.com/righting-harness/righting/clusters/simulated"
	_ "github.com/righting-harness/righting/clusters/simulated/upstream"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/sched"
)

var (
	seeds   = flag.Int("seeds", 10, "how many seeds to play, from RIGHTING_SEED on")
	actions = flag.Int("actions", 40, "how many actions a seed has")
)

// pause follows each action. It outlasts every deadline and back-off that the actions cause, and ends between two
// runs of the CronJob.
const pause = 5 * time.Minute

// cluster is one side of the comparison.
type cluster struct {
	backend.Cluster
	t   *testing.T
	ctx context.Context
	set *standins.Set
}

// send returns the status code and the answer.
func (c cluster) send(method, path, body string) (int, []byte) {
	request := must(http.NewRequestWithContext(c.ctx, method, "https://kubernetes"+path, strings.NewReader(string(must(yaml.YAMLToJSON([]byte(body)))))))
	request.Header.Set("Content-Type", map[bool]string{false: "application/json", true: "application/merge-patch+json"}[method == http.MethodPatch])
	response := must(c.Transport().RoundTrip(request))
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, must(io.ReadAll(response.Body))
}

// refreshStatuses touches what Kubernetes leaves stale until its next change: a DaemonSet after a taint that moves no
// pod, a budget after a pod has lost its labels, and a StatefulSet after a stranger has given up a pod's name. The
// stand-ins need no such help.
func (c cluster) refreshStatuses(round int) {
	for _, path := range []string{daemonSets + "/agent", statefulSets + "/db", budgets + "/web", budgets + "/db"} {
		c.send(http.MethodPatch, path, fmt.Sprintf("metadata: {labels: {touched: t%d}}", round))
	}
}

// play returns where a cluster comes to rest after each action. The stand-ins that are left out are replaced by
// upstream's controllers, if withUpstream is set.
func play(t *testing.T, script []action, leaveOut []string, withUpstream bool) (states []state) {
	t.Helper()
	err := sched.Bubble(t, func() {
		ctx, stop := context.WithCancel(context.Background())
		c := cluster{Cluster: must(simulated.New().NewCluster(ctx, backend.Spec{Name: "main", Unmodelled: func(what string) { t.Error("not modelled:", what) }})), t: t, ctx: ctx}
		defer func() { must(c.Close(backend.Closing{})) }()
		defer stop()
		c.set = must(standins.Start(ctx, standins.Config{
			Name: "main", Cluster: c.Cluster, Nodes: 3, Gate: sched.NewReal(), LeaveOut: leaveOut,
			Transport: func(string) http.RoundTripper { return c.Transport() },
		}))
		must(c.set.AddPodRule(ctx, backend.PodRule{Image: broken, Fate: backend.NeverReady}))
		if withUpstream {
			startUpstream(ctx, &rest.Config{Host: "http://kubernetes", Transport: c.Transport(), QPS: -1, ContentConfig: rest.ContentConfig{ContentType: "application/json"}})
		}
		time.Sleep(30 * time.Second)
		seen := aliases{map[string]string{}, map[string]string{}}
		for i, a := range script {
			end := time.Now().Add(pause)
			answers := a.do(c)
			if time.Sleep(time.Until(end) - time.Minute); withUpstream {
				c.refreshStatuses(i)
			}
			time.Sleep(time.Until(end))
			states = append(states, c.describe(seen, answers))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return states
}

// firstDifference describes the first action after which two sides differ, or returns "".
func firstDifference(script []action, theirs, ours []state) string {
	for i := range script {
		for key, objects := range ours[i] {
			if gocmp.Equal(objects, theirs[i][key]) {
				delete(ours[i], key)
				delete(theirs[i], key)
			}
		}
		if diff := gocmp.Diff(theirs[i], ours[i]); diff != "" {
			var story strings.Builder
			for n, a := range script[:i+1] {
				fmt.Fprintf(&story, "%2d %s\n", n+1, a.text)
			}
			return fmt.Sprintf("after these actions\n%sKubernetes (-) and the stand-ins (+) differ:\n%s", &story, diff)
		}
	}
	return ""
}

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	m.Run()
}

func TestTheStandInsComeToRestWhereKubernetesDoes(t *testing.T) {
	first, err := strconv.ParseUint(cmp.Or(os.Getenv("RIGHTING_SEED"), "1"), 10, 64)
	if err != nil {
		t.Fatal("RIGHTING_SEED must be a whole number:", err)
	}
	for seed := first; seed < first+uint64(*seeds); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			script := draw(seed, *actions)
			if diff := firstDifference(script, play(t, script, replaced, true), play(t, script, nil, false)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// Each stand-in matters to the comparison: without it, a difference is found.
func TestAMissingStandInIsNoticed(t *testing.T) {
	script := append(draw(1, 0), request(http.MethodPatch, nodes+"/node-1", "spec: {taints: [{key: repairs, effect: NoExecute}]}"), request(http.MethodDelete, statefulSets+"/db", "{}"))
	script = []action{together(script[:len(script)-2]), together(nil), together(nil), together(nil), together(script[len(script)-2:])} // the CronJob needs 20m
	for _, name := range replaced {
		if firstDifference(script, play(t, script, nil, false), play(t, script, []string{name}, false)) == "" {
			t.Errorf("nothing differs without %s", name)
		}
	}
}
