package shipped_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/righting-harness/righting/sim/shipped"
)

func TestAContainersArgumentsLeaveOutItsProgram(t *testing.T) {
	for want, c := range map[string]corev1.Container{
		"manager [-a -b]": {Command: []string{"/manager", "-a"}, Args: []string{"-b"}},
		" [start -a]":     {Args: []string{"start", "-a"}},
		"op [-a]":         {Args: []string{"./op", "-a"}},
		"op [-b]":         {Command: []string{"/sbin/tini", "--", "op"}, Args: []string{"-b"}},
		"op [-c -d]":      {Command: []string{"/bin/sh", "-c"}, Args: []string{"exec /bin/op -c \\\n -d"}},
		" []":             {},
	} {
		if program, args := shipped.Invocation(c); fmt.Sprint(program, " ", args) != want {
			t.Errorf("got %s %v, want %s", program, args, want)
		}
	}
}
