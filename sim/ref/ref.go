// Package ref holds the ways in which a step names things: objects, requests, selections and manifests. Each prints
// itself as a step spells it.
//
// It is internal to Righting: its exports are no promise.
package ref

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/trace"
)

// DefaultNamespace is that of an object whose step names none.
const DefaultNamespace = "default"

// Object names an object or, with no name, its kind. An empty cluster or namespace is the default one.
type Object struct{ Cluster, Kind, Namespace, Name string }

// NewObject takes a name that may be "namespace/name".
func NewObject(cluster, kind, name string) Object {
	o := Object{Cluster: cluster, Kind: kind, Name: name}
	if namespace, rest, qualified := strings.Cut(name, "/"); qualified {
		o.Namespace, o.Name = namespace, rest
	}
	return o
}

// ObjectOf names what a request is about.
func ObjectOf(c trace.Call) Object { return Object{c.Target, c.Kind, c.Namespace, c.Name} }

// Compare orders objects.
func (o Object) Compare(other Object) int {
	return cmp.Or(cmp.Compare(o.Cluster, other.Cluster), cmp.Compare(o.Kind, other.Kind),
		cmp.Compare(o.Namespace, other.Namespace), cmp.Compare(o.Name, other.Name))
}

// IsSecret reports whether it is one, however the kind is spelled.
func (o Object) IsSecret() bool { return strings.EqualFold(strings.TrimSuffix(o.Kind, "s"), "Secret") }

// Unnamed is all the objects of its kind, namespace and cluster.
func (o Object) Unnamed() Object {
	o.Name = ""
	return o
}

func (o Object) String() string {
	text, name := o.Kind, o.Name
	if o.Namespace != "" && o.Namespace != DefaultNamespace && name != "" {
		name = o.Namespace + "/" + name
	}
	if name != "" {
		text += " " + Quote(name)
	}
	return text + optional(" in cluster ", o.Cluster)
}

// Selection names many objects.
type Selection struct{ Cluster, Kind, Namespace, Labels string }

func (s Selection) String() string {
	return s.Kind + optional(" labelled ", s.Labels) + optional(" in namespace ", s.Namespace) + optional(" in cluster ", s.Cluster)
}

// Object names one of the selection, or with "" its kind and namespace.
func (s Selection) Object(namespace, name string) Object {
	return Object{s.Cluster, s.Kind, cmp.Or(namespace, s.Namespace), name}
}

// Calls is a set of requests: to a service, or else about objects.
type Calls struct {
	Verb          string
	Service, Path string
	Object        Object
	Subresource   string
	// Itself leaves out the requests for subresources.
	Itself bool
}

func (c Calls) String() string {
	if c.Service != "" {
		if c.Path != "" {
			return c.Verb + " of " + Quote(c.Path) + " on service " + Quote(c.Service)
		}
		return c.Verb + " of service " + Quote(c.Service)
	}
	text, object := c.Verb+" of ", c.Object
	if c.Subresource != "" {
		text += "the " + c.Subresource + " of "
	}
	object.Cluster = ""
	if text += object.String(); c.Itself {
		text += " itself"
	}
	return text + optional(" in cluster ", c.Object.Cluster)
}

// Nth picks an occurrence by the number of those that pass before it: 0 is the next.
type Nth int

func (n Nth) String() string {
	if n == 0 {
		return "next"
	}
	count, suffix := int(n)+1, "th"
	if last := count % 10; count%100/10 != 1 && last >= 1 && last <= 3 {
		suffix = []string{"st", "nd", "rd"}[last-1]
	}
	return strconv.Itoa(count) + suffix
}

// Manifest is an object and the place where it was written.
type Manifest struct {
	*unstructured.Unstructured
	File string
	Line int
}

// In names the manifest's object in a cluster.
func (m Manifest) In(cluster string) Object {
	return Object{cluster, m.GetKind(), m.GetNamespace(), m.GetName()}
}

// Block is the text under a step, and the line at which it starts.
type Block struct {
	Content string
	Line    int
}

var escaper = strings.NewReplacer(`"`, `\"`, `\`, `\\`)

// Quote spells text as a step does.
func Quote(text string) string { return `"` + escaper.Replace(text) + `"` }

func optional(words, name string) string {
	if name == "" {
		return ""
	}
	return words + Quote(name)
}
