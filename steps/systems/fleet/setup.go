package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/controllers/fleet"
	"github.com/righting-harness/righting/controllers/fleet/agent"
	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
	"github.com/righting-harness/righting/steps/systems/internal/reference"
)

const management = "management"

// system is one scenario's fleet.
type system struct {
	git *gitServer
	// The timings are fixed once the controller runs. Zero is the default.
	firstCheckIn, checkInInterval, offlineAfter time.Duration

	mu         sync.Mutex
	downstream []string
	skew       map[string]time.Duration
}

var errNoFleet = righting.BadInput(errors.New(`there is no fleet yet: begin with "Given a fleet management cluster"`))

func registerSetup(s *righting.Suite) {
	s.Step("a fleet management cluster", "a fleet management cluster", addManagement)
	s.Step("Fleet manages the cluster(s) {string} labelled {string}", `Fleet manages the clusters "a, b" labelled "env=prod"`,
		func(w *righting.World, a righting.Args) error {
			return manage(w, strings.Fields(strings.ReplaceAll(a.String(0), ",", " ")), a.String(1))
		})
	s.Step("Fleet manages {int} more clusters labelled {string}", `Fleet manages 18 more clusters labelled "env=prod"`,
		func(w *righting.World, a righting.Args) error {
			var names []string
			for i, have := 1, len(righting.State[system](w).clusters()); i <= a.Int(0); i++ {
				names = append(names, fmt.Sprintf("edge-%03d", have+i))
			}
			return manage(w, names, a.String(1))
		})

	s.Step("agents first check in after {duration}", "agents first check in after 1s",
		setTiming(func(f *system) *time.Duration { return &f.firstCheckIn }))
	s.Step("agents check in every {duration}", "agents check in every 5m",
		setTiming(func(f *system) *time.Duration { return &f.checkInInterval }))
	s.Step("a cluster counts as offline after {duration} of silence", "a cluster counts as offline after 20m of silence",
		setTiming(func(f *system) *time.Duration { return &f.offlineAfter }))
	s.Step("the clock of cluster {string} is {duration} ahead", `the clock of cluster "a" is 2h ahead`, setSkew(1))
	s.Step("the clock of cluster {string} is {duration} behind", `the clock of cluster "a" is 2h behind`, setSkew(-1))
}

func addManagement(w *righting.World, _ righting.Args) error {
	if err := w.AddClusters(1, management); err != nil {
		return err
	}
	err := reference.InstallCRDs(w, management, fleet.CRDs)
	if err != nil {
		return err
	}
	f := righting.State[system](w)
	if f.git, err = newGitServer(); err != nil {
		return err
	}
	return w.Serve("git", f.git)
}

// manage makes downstream clusters, registers them and starts their agents. Its first call starts the controller.
func manage(w *righting.World, names []string, labelled string) error {
	f := righting.State[system](w)
	if f.git == nil {
		return errNoFleet
	}
	set, err := labels.ConvertSelectorToLabelsMap(labelled)
	if err != nil {
		return righting.BadInput(fmt.Errorf("labels are written like env=prod,zone=north: %w", err))
	}
	if len(names) == 0 {
		return righting.BadInput(errors.New("name at least one cluster to manage"))
	}
	for _, name := range names {
		if problems := validation.IsDNS1123Label(api.ClusterNamespace(name)); len(problems) > 0 {
			return righting.BadInput(fmt.Errorf("cluster %q cannot have the namespace %q: %s", name, api.ClusterNamespace(name), problems[0]))
		}
	}
	if len(f.clusters()) == 0 {
		if err := f.startController(w); err != nil {
			return err
		}
	}
	if err := w.AddClusters(1, names...); err != nil {
		return err
	}
	if err := register(w, names, set); err != nil {
		return err
	}
	f.mu.Lock()
	f.downstream = slices.Concat(f.downstream, names)
	f.mu.Unlock()
	for _, name := range names {
		if err := w.Start("agent-"+name, f.agent(name)); err != nil {
			return err
		}
	}
	return nil
}

func register(w *righting.World, names []string, set labels.Set) error {
	scheme := api.NewScheme()
	if err := corev1.AddToScheme(scheme); err != nil {
		return err
	}
	user, err := w.Client(management, scheme)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := errors.Join(
			user.Create(w.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: api.ClusterNamespace(name)}}),
			user.Create(w.Context(), &api.Cluster{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: set}}),
		); err != nil {
			return fmt.Errorf("registering cluster %q: %w", name, err)
		}
	}
	return nil
}

func (f *system) startController(w *righting.World) error {
	config := fleet.Config{
		OfflineAfter: cmp.Or(f.offlineAfter, 3*f.heartbeat()),
		Grace:        2 * agent.RetryInterval(f.heartbeat()),
		Defects: fleet.Defects{
			StaleError:           w.Defect(staleError),
			StaleDetails:         w.Defect(staleDetails),
			NoOfflineDetection:   w.Defect(noOfflineDetection),
			OfflineBlocksRollout: w.Defect(offlineBlocksRollout),
		},
	}
	if config.OfflineAfter <= f.heartbeat() {
		return righting.BadInput(fmt.Errorf("with a check-in every %s, healthy clusters would count as offline after %s: allow a longer silence",
			f.heartbeat(), config.OfflineAfter))
	}
	return w.Start("fleet", righting.Controller{Cluster: management, Options: fleet.Options, Setup: func(mgr manager.Manager) error {
		config := config
		config.Git = righting.ProcessOf(mgr).HTTPClient()
		return fleet.Setup(mgr, config)
	}})
}

func (f *system) agent(cluster string) righting.Controller {
	return righting.Controller{
		Cluster: management,
		Home:    cluster,
		Options: func() manager.Options { return agent.Options(cluster) },
		Setup: func(mgr manager.Manager) error {
			return agent.Setup(mgr, agent.Config{
				Cluster:         cluster,
				Downstream:      righting.ProcessOf(mgr).Config(cluster),
				FirstCheckIn:    cmp.Or(f.firstCheckIn, agent.DefaultFirstCheckIn),
				CheckInInterval: f.heartbeat(),
				Now:             func() time.Time { return f.timeIn(cluster) },
			})
		},
	}
}

func (f *system) heartbeat() time.Duration {
	return cmp.Or(f.checkInInterval, agent.DefaultCheckInInterval)
}

// clusters returns the downstream clusters. Callers must not change the result.
func (f *system) clusters() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.downstream
}

func (f *system) timeIn(cluster string) time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	return time.Now().Add(f.skew[cluster])
}

func (f *system) requireCluster(name string) error {
	if !slices.Contains(f.clusters(), name) {
		return righting.BadInput(fmt.Errorf("%q is not one of the clusters that Fleet manages, %q", name, f.clusters()))
	}
	return nil
}

func setTiming(timing func(*system) *time.Duration) func(*righting.World, righting.Args) error {
	return func(w *righting.World, a righting.Args) error {
		f := righting.State[system](w)
		if len(f.clusters()) > 0 {
			return righting.BadInput(errors.New(`the fleet is already running: set its timings before "Fleet manages the clusters"`))
		}
		if a.Duration(0) <= 0 {
			return righting.BadInput(errors.New("the time must be more than zero"))
		}
		*timing(f) = a.Duration(0)
		return nil
	}
}

func setSkew(sign time.Duration) func(*righting.World, righting.Args) error {
	return func(w *righting.World, a righting.Args) error {
		f := righting.State[system](w)
		if err := f.requireCluster(a.String(0)); err != nil {
			return err
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.skew == nil {
			f.skew = map[string]time.Duration{}
		}
		f.skew[a.String(0)] = sign * a.Duration(1)
		return nil
	}
}
