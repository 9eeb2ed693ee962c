package manager

import (
	"context"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/righting-harness/righting/sim/process"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	ctrl "sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// SilenceGlobalLoggers must be called before any bubble: what they log belongs to no process.
var SilenceGlobalLoggers = sync.OnceFunc(func() {
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.New(ctrllog.NullLogSink{}))
})

func runManager(ctx context.Context, l *process.Life, config *rest.Config, options ctrl.Options, setup func(ctrl.Manager) error) error {
	inner, err := ctrl.New(config, harnessed(l, options))
	if err != nil {
		return fmt.Errorf("building its manager: %w", err)
	}
	// A standby starts no workers, so they are not waited for where there is an election.
	mgr := &gatedManager{Manager: inner, life: l, awaitWorkers: !options.LeaderElection}
	if err := setup(mgr); err != nil {
		return fmt.Errorf("its setup failed: %w", err)
	}
	if err := inner.Add(readiness{l}); err != nil {
		return err
	}
	return inner.Start(logr.NewContext(ctx, Logger(l)))
}

// harnessed changes what cannot work in a harness, which is sockets and state that a process would not share, and
// puts in the gates.
func harnessed(l *process.Life, options ctrl.Options) ctrl.Options {
	options.Logger, options.Controller.Logger = Logger(l), Logger(l)
	options.Metrics = metricsserver.Options{BindAddress: "0"}
	options.HealthProbeBindAddress, options.PprofBindAddress = "", ""
	options.Controller.SkipNameValidation, options.Controller.RecoverPanic = new(true), new(true)
	if options.LeaderElectionNamespace == "" {
		options.LeaderElectionNamespace = "default"
	}
	if options.MapperProvider == nil && l.Sched().Virtual() {
		options.MapperProvider = newSharedMapper
	}
	base := options.BaseContext
	if base == nil {
		base = context.Background
	}
	options.BaseContext = func() context.Context { return logr.NewContext(base(), Logger(l)) }
	newCache := options.NewCache
	if newCache == nil {
		newCache = cache.New
	}
	options.NewCache = func(config *rest.Config, o cache.Options) (cache.Cache, error) {
		inner, err := newCache(config, o)
		return &gatedCache{Cache: inner, life: l, source: "cache", handlers: new(atomic.Int32)}, err
	}
	return options
}

// LifeOf returns the life that a manager was built for, or nil if the harness did not build it.
func LifeOf(mgr ctrl.Manager) *process.Life {
	if s, ours := mgr.GetLogger().GetSink().(*sink); ours {
		return s.life
	}
	return nil
}

type gatedManager struct {
	ctrl.Manager
	life         *process.Life
	awaitWorkers bool
	sources      atomic.Int32
}

// GetCache numbers its callers. The builder calls it once for each For, Owns and Watches, in program order, which
// gives each event source an identity; the order in which they later register is a race.
func (m *gatedManager) GetCache() cache.Cache {
	numbered := *m.Manager.GetCache().(*gatedCache)
	numbered.source, numbered.handlers = "source "+strconv.Itoa(int(m.sources.Add(1))), new(atomic.Int32)
	return &numbered
}

func (m *gatedManager) Add(r ctrl.Runnable) error {
	if _, isController := r.(interface{ GetLogger() logr.Logger }); isController {
		dropQueueMetrics(r)
		if m.awaitWorkers {
			m.life.ExpectWorkers(-1)
		}
	}
	return m.Manager.Add(r)
}

// dropQueueMetrics gives a controller a queue with no name. One with a name updates its metrics twice a second, which
// nobody reads here, and which is most of what an idle virtual hour costs. The controller's type is internal and generic.
func dropQueueMetrics(controller ctrl.Runnable) {
	fields := reflect.Indirect(reflect.ValueOf(controller))
	if fields.Kind() != reflect.Struct || !strings.HasPrefix(fields.Type().PkgPath(), "sigs.k8s.io/controller-runtime/") {
		return
	}
	if field := fields.FieldByName("NewQueue"); field.CanSet() {
		newQueue := reflect.ValueOf(field.Interface())
		field.Set(reflect.MakeFunc(field.Type(), func(args []reflect.Value) []reflect.Value {
			return newQueue.Call(append([]reflect.Value{reflect.ValueOf("")}, args[1:]...))
		}))
	}
}

// readiness runs once the manager's caches have synced, leader or not.
type readiness struct{ life *process.Life }

func (r readiness) Start(context.Context) error {
	r.life.MarkReady()
	return nil
}

func (readiness) NeedLeaderElection() bool { return false }
