package answers

import (
	"encoding/json"
	"net/http"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/righting-harness/righting/internal/source"
	"github.com/righting-harness/righting/internal/yamldoc"
	"github.com/righting-harness/righting/sim/process/pod"
	"github.com/righting-harness/righting/sim/ref"
)

// ParseCommands reads the answers to commands. Each is asked for as the path of a request, and given as a pod.Output.
func ParseCommands(file string, block ref.Block) (List, error) {
	return parse(file, block, "{command: dbctl status, stdout: ok}", func(node *yaml.Node, _ any, problems *source.Problems) answer {
		a, output := answer{status: http.StatusOK}, pod.Output{}
		for _, entry := range yamldoc.Entries(node) {
			key, text := entry.Key.Value, entry.Value.Value
			number, notNumber := strconv.Atoi(text)
			switch {
			case entry.Value.Kind != yaml.ScalarNode:
				problems.Add(entry.Value.Line, "%s must be text or a number; put it in quotes", key)
			case key == "command":
				a.path = wildcard("/" + text)
			case key == "stdout":
				output.Stdout = text
			case key == "stderr":
				output.Stderr = text
			case key == "exitCode" && notNumber == nil && number >= 0 && number <= 255:
				output.ExitCode = number
			case key == "times" && number > 0:
				a.times = number
			default:
				problems.Add(entry.Key.Line, "an answer cannot have %s; it has command, stdout, stderr, an exitCode up to 255, and times above 0", source.Quote(key+": "+text))
			}
		}
		body, _ := json.Marshal(output) // it is plain data
		a.body = string(body)
		return a
	})
}
