package routes

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/righting-harness/righting"
	"github.com/righting-harness/righting/sim/result"
)

func TestWhoHasOnlyTheShippedPermissions(t *testing.T) {
	const (
		install = "Given \"shipped\" is installed without webhooks\n"
		echo    = "Given the controller \"echo\" is running\n"
		// Only an administrator may make this Secret.
		whisper = `When I apply:
			"""
			{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {say: psst, whisper: "yes"}}
			"""
			Then within 2s Secret "a" exists`
		rolesAlone = "Given \"roles.yaml\" is installed\n"
	)
	for name, c := range map[string]struct {
		steps string
		check result.Check
		said  string
	}{
		"one that starts before the install":  {echo + install, result.CheckStep, `cannot create resource "secrets"`},
		"one of another name":                 {install + "Given the controller \"elected\" is running\n", result.CheckStep, `cannot create resource "secrets"`},
		"one that a registered step starts":   {install + "Given a helper starts\n", result.CheckStep, `"helper" has every permission`},
		"one whose roles come alone":          {rolesAlone + echo, result.CheckStep, `default:reader cannot create resource "secrets"`},
		"not a helper beside the operator":    {install + "Given a helper starts\n" + echo, "", `"helper" has every permission, since`},
		"not one that is installed elsewhere": {"Given a cluster \"edge\"\nAnd \"roles.yaml\" is installed in cluster \"edge\"\n" + echo, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := routes["go"](t)
			(*righting.Suite)(r.Vocabulary).Step("a helper starts", "a helper starts", func(w *righting.World, _ righting.Args) error {
				return w.Start("helper", righting.Controller{Options: func() manager.Options { return options(false) }, Setup: setup})
			})
			expect(t, r, c.steps+whisper, c.check, c.said)
		})
	}
}
