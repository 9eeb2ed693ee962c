package config

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/righting-harness/righting/internal/source"
)

var findingID = regexp.MustCompile(`^[0-9a-f]{8}$`)

func (d decoder) accept(node *yaml.Node) map[string]string {
	if node.Kind != yaml.SequenceNode && node.ShortTag() != "!!null" {
		d.Add(node.Line, "accept must be a list; write each entry as - {finding: ID, why: REASON}")
		return nil
	}
	reasons := map[string]string{}
	for _, item := range node.Content {
		var id, why string
		d.fields(item, "an entry of accept", fields{
			"finding": func(node *yaml.Node) { id = d.text(node, "finding") },
			"why":     func(node *yaml.Node) { why = strings.TrimSpace(d.text(node, "why")) },
		})
		switch {
		case item.Kind != yaml.MappingNode:
		case !findingID.MatchString(id):
			d.Add(item.Line, "%s is no finding's ID; give the eight characters that the finding prints", source.Quote(id))
		case why == "":
			d.Add(item.Line, "the finding %s is accepted with no reason; give one under why", id)
		case reasons[id] != "":
			d.Add(item.Line, "the finding %s is accepted twice; remove one", id)
		}
		reasons[id] = why
	}
	return reasons
}
