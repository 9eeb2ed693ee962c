package vocab

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/righting-harness/righting/sim/kindschema"
	"github.com/righting-harness/righting/sim/ref"
)

// The expressions for the types of package ref.
const (
	inCluster      = `(?: in cluster (` + quotedText + `))?`
	objectParts    = `(` + kindText + `) (` + quotedText + `)` + inCluster
	objectsParts   = `(` + kindText + `)(?: (` + quotedText + `))?` + inCluster
	selectionParts = `(` + kindText + `)(?: labelled (` + quotedText + `))?(?: in namespace (` + quotedText + `))?` + inCluster
	callsParts     = `(get|list|watch|create|update|patch|delete|write|read)(?:s|es)? of (?:(?:(` + quotedText + `) on )?service (` + quotedText + `)|` +
		`(?:(?:the )?(status|scale|eviction|binding) of )?(` + kindText + `)(?: (` + quotedText + `))?( itself)?` + inCluster + `)`
)

var (
	objectsExpression   = regexp.MustCompile("^" + objectsParts + "$")
	selectionExpression = regexp.MustCompile("^" + selectionParts + "$")
	callsExpression     = regexp.MustCompile("^" + callsParts + "$")
)

// parseObjects reads a kind, with or without a name that may end in *.
func parseObjects(text string) (ref.Object, error) {
	m := objectsExpression.FindStringSubmatch(text)
	return ref.NewObject(unquote(m[3]), m[1], unquote(m[2])), nil
}

func parseObject(text string) (ref.Object, error) {
	o, _ := parseObjects(text) // it takes any
	if o.Name == "" || strings.ContainsAny(o.Name+o.Namespace, "/ ") {
		return o, fmt.Errorf(`%s is no object's name; write "name" or "namespace/name"`, objectsExpression.FindStringSubmatch(text)[2])
	}
	return o, kindschema.CheckName(o.Namespace, o.Name)
}

func parseSelection(text string) (ref.Selection, error) {
	m := selectionExpression.FindStringSubmatch(text)
	s := ref.Selection{Kind: m[1], Labels: unquote(m[2]), Namespace: unquote(m[3]), Cluster: unquote(m[4])}
	if _, err := labels.Parse(s.Labels); err != nil {
		return s, fmt.Errorf(`%q is no label selector (%v); write one like "app=db,tier!=cache"`, s.Labels, err)
	}
	return s, nil
}

func parseCalls(text string) (ref.Calls, error) {
	m := callsExpression.FindStringSubmatch(text)
	calls := ref.Calls{
		Verb: m[1], Path: unquote(m[2]), Service: unquote(m[3]), Subresource: m[4], Itself: m[7] != "",
		Object: ref.NewObject(unquote(m[8]), m[5], unquote(m[6])),
	}
	if calls.Itself && calls.Subresource != "" {
		return calls, fmt.Errorf(`"itself" leaves out the %s; drop one of the two`, calls.Subresource)
	}
	return calls, kindschema.CheckName(calls.Object.Namespace, strings.TrimSuffix(calls.Object.Name, "*"))
}
