// Package backend is the seam between the engine and the places where a scenario runs.
//
// It is internal to Righting: its exports are no promise.
package backend

import (
	"context"
	"net/http"
	"strconv"

	"github.com/righting-harness/righting/sim/sched"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// The release of Kubernetes that the simulator and the stand-ins follow, and that is built from source.
const (
	KubernetesMinor   = "37"
	KubernetesVersion = "v1." + KubernetesMinor + ".2"
)

// Backend makes clusters, datastores and hosts. A worker process keeps one Backend for all its scenarios, and runs one scenario at a time.
type Backend interface {
	Traits() Traits
	// Check says within seconds why the backend cannot run on this machine, and what mends that.
	Check(ctx context.Context) error
	// NewCluster returns a cluster that holds nothing of any earlier scenario. It is called concurrently on a real
	// clock. ctx bounds the creation only.
	NewCluster(ctx context.Context, spec Spec) (Cluster, error)
	// NewDatastore returns once the server accepts logins. ctx bounds the creation only.
	NewDatastore(ctx context.Context, spec DatastoreSpec) (Datastore, error)
	// NewHost is called concurrently on a real clock. ctx bounds the creation only.
	NewHost(ctx context.Context, spec HostSpec) (Host, error)
	// NewBalancer returns a load balancer in front of hosts that it has made.
	NewBalancer(hosts []Host) http.Handler
	// Close removes whatever the backend still holds, except clusters that were kept.
	Close() error
}

// Traits is what the rest of the harness may know about a backend.
type Traits struct {
	// Name is the value of --backend.
	Name string
	// VirtualTime says that its clusters work inside a synctest bubble.
	VirtualTime bool
	// MaxClusters is 0 where only a scenario's own limit applies. MinNodes is the size of its smallest cluster.
	MaxClusters, MinNodes int
	// MaxJobs is how many scenarios run at once by default, unless there is seen to be room for more, or 0 for one on each processor.
	MaxJobs int
	// Containers says that its nodes, datastores and hosts are containers, which outages really stop.
	Containers bool
	// DialsWebhooks says that its API servers reach a webhook over the network: by a tunnel, if they are Tunnellers.
	DialsWebhooks bool
}

// Tunneller is a cluster whose API server is on another machine, as it were.
type Tunneller interface {
	// Tunnel returns an address on the API server's loopback that leads to one on this machine's, while the cluster is open.
	Tunnel(address string) (string, error)
}

// MaxPods is how many pods a cluster can have.
const MaxPods = 5000

// RootCA names the ConfigMap that Kubernetes keeps in every namespace.
const RootCA = "kube-root-ca.crt"

// Spec describes a cluster.
type Spec struct {
	Name  string
	Nodes int
	// Unmodelled is told of each request that asks for something which the backend does not model.
	Unmodelled func(what string)
	// Webhooks, if set, carries an in-memory API server's calls to admission webhooks in place of the network. It gets
	// the URL of clientConfig.url, or https://NAME.NAMESPACE.svc:PORT/PATH for clientConfig.service.
	Webhooks http.RoundTripper
}

// NodeName names a cluster's nodes on every backend, counting from 0: node-1, node-2 and so on.
func NodeName(index int) string { return "node-" + strconv.Itoa(index+1) }

// Cluster is one running cluster: an API server, and nodes and controllers that are real or stand-ins.
type Cluster interface {
	APIServer
	Machines
	Pods
	Volumes
	AddOns
	// Start starts the stand-ins, if it has any. Each gets its own way to the API server.
	Start(ctx context.Context, gate sched.Gate, transport func(standIn string) http.RoundTripper) error
	// StandIns names those that have acted.
	StandIns() []string
	// Unserved lists what it holds now that nothing acts on, and that a whole cluster would.
	Unserved() []Unserved
}

// APIServer holds a cluster's objects.
type APIServer interface {
	// Transport reaches the API server as an administrator, whatever scheme and host a request names. It is behind
	// no fault layer, and honours impersonation headers.
	Transport() http.RoundTripper
	// Kinds lists what the cluster serves now, with the preferred version of each kind first. Callers must not
	// change the result.
	Kinds(ctx context.Context) (Kinds, error)
	// Subscribe tells notify of each object of a kind before it returns, and then of each change, in order, until
	// the cluster is closed. notify must not block, nor call the cluster.
	Subscribe(ctx context.Context, kind Kind, notify func(Change)) error
	// Sync returns once the subscribers of these kinds have been told of every change made before the call.
	Sync(ctx context.Context, kinds []Kind) error
	// Close ends the scenario's use of the cluster, and returns anything that the user should be told.
	Close(how Closing) (notes []string, err error)
}

// Change is a new state of an object, or its last one.
type Change struct {
	// Object is shared and must not be changed. Its resourceVersion is the change's, for a deletion too.
	Object  *unstructured.Unstructured
	Deleted bool
	// OfSystem marks what Kubernetes itself keeps in its own namespaces, which a count leaves out unless it names one.
	OfSystem bool
}

// Closing says how a scenario ended.
type Closing struct {
	Failed bool
	// Keep asks that a failed scenario's cluster be left running.
	Keep bool
	// Logs is where a failed scenario's cluster may save logs. Its Dir is empty if none are wanted.
	Logs Logs
}

// Outage is a way for a machine to go away.
type Outage string

// The outages.
const (
	Paused      Outage = "paused"
	Stopped     Outage = "stopped"
	Partitioned Outage = "partitioned"
)

// Machines are the nodes of a cluster. An empty node means every node.
type Machines interface {
	TakeOffline(ctx context.Context, node string, how Outage) error
	// BringBack returns once the API server answers again.
	BringBack(ctx context.Context, node string) error
}
