// Package pod does for a controller's program what a kubelet does for its container: it works out its arguments and
// variables, and puts its volumes on the disk.
//
// It is internal to Righting: its exports are no promise.
package pod

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/righting-harness/righting/sim/shipped"
)

// Pod is the one that stands for a replica of a controller.
type Pod struct {
	// Workload is what it belongs to, as a step would name that.
	Workload string
	// Live is as the cluster has it. Its Container and Volumes are as they were shipped.
	Live      *corev1.Pod
	Container corev1.Container
	Volumes   []corev1.Volume
	// WebhookPorts are those at which its webhooks may be. HasWebhooks says that some which lead to it are installed.
	WebhookPorts []int
	HasWebhooks  bool
	// API reads its Secrets and ConfigMaps, as no actor.
	API coreclient.CoreV1Interface

	// decoded has the last answer about each of those, which is asked for again and again.
	decoded sync.Map
}

// answer is a Secret or a ConfigMap as it came, and its entries.
type answer struct {
	encoded []byte
	data    map[string]string
}

// Missing is a Secret or ConfigMap, or a key of one, without which a container does not start.
type Missing struct{ Kind, Name, Key string }

func (m Missing) Error() string {
	if m.Key != "" {
		return fmt.Sprintf("the key %q of %s %q", m.Key, m.Kind, m.Name)
	}
	return fmt.Sprintf("%s %q", m.Kind, m.Name)
}

// source is a reference to a Secret or a ConfigMap.
type source struct {
	kind, name string
	optional   *bool
}

func (s source) required() bool { return s.optional == nil || !*s.optional }

// read returns nothing for an optional source that is absent. The map must not be changed.
func (p *Pod) read(ctx context.Context, from source) (map[string]string, error) {
	resource := strings.ToLower(from.kind) + "s"
	reply := p.API.RESTClient().Get().Namespace(p.Live.Namespace).Resource(resource).Name(from.name).Do(ctx)
	switch err := reply.Error(); {
	case apierrors.IsNotFound(err) && from.required():
		return nil, Missing{Kind: from.kind, Name: from.name}
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	}
	encoded, _ := reply.Raw()
	key := resource + "/" + from.name
	if last, known := p.decoded.Load(key); known && bytes.Equal(last.(answer).encoded, encoded) {
		return last.(answer).data, nil
	}
	var secret corev1.Secret
	var configMap corev1.ConfigMap
	var into runtime.Object = &configMap
	if from.kind == "Secret" {
		into = &secret
	}
	if err := reply.Into(into); err != nil {
		return nil, err
	}
	data := map[string]string{}
	maps.Copy(data, configMap.Data)
	for _, binary := range []map[string][]byte{secret.Data, configMap.BinaryData} {
		for name, value := range binary {
			data[name] = string(value)
		}
	}
	p.decoded.Store(key, answer{encoded, data})
	return data, nil
}

// Command is how a container's program is started.
type Command struct {
	Args []string
	Env  map[string]string
	// Secret holds the values that came from Secrets.
	Secret []string
}

// Command works out the container's arguments and variables as of now.
func (p *Pod) Command(ctx context.Context) (Command, error) {
	c := Command{Env: map[string]string{"HOSTNAME": p.Live.Name}}
	for _, from := range p.Container.EnvFrom {
		var all source
		if from.SecretRef != nil {
			all = source{"Secret", from.SecretRef.Name, from.SecretRef.Optional}
		} else if from.ConfigMapRef != nil {
			all = source{"ConfigMap", from.ConfigMapRef.Name, from.ConfigMapRef.Optional}
		}
		data, err := p.read(ctx, all)
		if err != nil {
			return c, err
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			c.set(from.Prefix+key, data[key], all)
		}
	}
	for _, variable := range p.Container.Env {
		if err := p.setVariable(ctx, &c, variable); err != nil {
			return c, err
		}
	}
	_, args := shipped.Invocation(p.Container)
	for _, word := range args {
		c.Args = append(c.Args, expand(word, c.Env))
	}
	return c, nil
}

func (c *Command) set(name, value string, from source) {
	if c.Env[name] = value; from.kind == "Secret" {
		c.Secret = append(c.Secret, value)
	}
}

func (p *Pod) setVariable(ctx context.Context, c *Command, variable corev1.EnvVar) error {
	var object source
	var key string
	switch from := variable.ValueFrom; {
	case from == nil:
		c.Env[variable.Name] = expand(variable.Value, c.Env)
	case from.FieldRef != nil || from.ResourceFieldRef != nil:
		c.Env[variable.Name] = p.downward(from.FieldRef, from.ResourceFieldRef)
	case from.SecretKeyRef != nil:
		object, key = source{"Secret", from.SecretKeyRef.Name, from.SecretKeyRef.Optional}, from.SecretKeyRef.Key
	case from.ConfigMapKeyRef != nil:
		object, key = source{"ConfigMap", from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Optional}, from.ConfigMapKeyRef.Key
	}
	if key == "" {
		return nil
	}
	data, err := p.read(ctx, object)
	if value, found := data[key]; found {
		c.set(variable.Name, value, object)
	} else if err == nil && object.required() {
		err = Missing{object.kind, object.name, key}
	}
	return err
}

// reference is a kubelet's $$ or $(NAME), or the ${NAME:=default} of a manifest that is meant to pass through envsubst.
var reference = regexp.MustCompile(`\$\$|\$\(([^)]*)\)|\$\{\w+:[=-]([^}]*)\}`)

func expand(text string, env map[string]string) string {
	return reference.ReplaceAllStringFunc(text, func(written string) string {
		parts := reference.FindStringSubmatch(written)
		switch value, defined := env[parts[1]]; {
		case written == "$$":
			return "$"
		case written[1] == '{':
			return parts[2]
		case defined:
			return value
		}
		return written
	})
}

// downward is the value of a field of the pod or, if none is given, of one of its container's resources.
func (p *Pod) downward(field *corev1.ObjectFieldSelector, amount *corev1.ResourceFieldSelector) string {
	if field == nil {
		return p.amount(amount)
	}
	live := p.Live
	path, key, indexed := strings.Cut(strings.TrimSuffix(field.FieldPath, "']"), "['")
	if entries, isMap := map[string]map[string]string{"metadata.labels": live.Labels, "metadata.annotations": live.Annotations}[path]; isMap {
		if indexed {
			return entries[key]
		}
		var lines []string
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			lines = append(lines, fmt.Sprintf("%s=%q", name, entries[name]))
		}
		return strings.Join(lines, "\n")
	}
	return map[string]string{
		"metadata.name": live.Name, "metadata.namespace": live.Namespace, "metadata.uid": string(live.UID),
		"spec.nodeName": live.Spec.NodeName, "spec.serviceAccountName": live.Spec.ServiceAccountName,
		"status.podIP": live.Status.PodIP, "status.podIPs": live.Status.PodIP, "status.hostIP": live.Status.HostIP, "status.hostIPs": live.Status.HostIP,
	}[path]
}

// machine stands for a limit that is not set, as what its node can allocate would.
var machine = corev1.ResourceList{
	corev1.ResourceCPU: resource.MustParse("4"), corev1.ResourceMemory: resource.MustParse("16Gi"), corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
}

func (p *Pod) amount(of *corev1.ResourceFieldSelector) string {
	if of == nil {
		return ""
	}
	bound, name, _ := strings.Cut(of.Resource, ".")
	lists := []corev1.ResourceList{p.Container.Resources.Limits, machine}
	if bound == "requests" {
		lists = []corev1.ResourceList{p.Container.Resources.Requests, p.Container.Resources.Limits}
	}
	divisor := int64(1000)
	if !of.Divisor.IsZero() {
		divisor = of.Divisor.MilliValue()
	}
	for _, list := range lists {
		if quantity, set := list[corev1.ResourceName(name)]; set {
			return fmt.Sprint((quantity.MilliValue() + divisor - 1) / divisor)
		}
	}
	return "0"
}

// Output is what comes of a command that is run in a pod.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}
