package worker

import (
	"strings"
	"testing"

	"github.com/righting-harness/righting/internal/crowd"
	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/result"
)

// try is how one run ends, and what it meets.
type try struct {
	check   result.Check
	message string
	met     crowd.Conditions
}

func TestOnlyAFairRunIsJudged(t *testing.T) {
	const taken = "listen tcp :8080: bind: address already in use"
	starved, company := crowd.Conditions{Starved: true}, crowd.Conditions{Company: true}
	late := try{result.CheckConverges, "", starved}
	for name, c := range map[string]struct {
		tries  []try
		want   result.Check
		serial bool
	}{
		"a pass stands":                      {[]try{{"", "", starved}}, "", false},
		"a failure in company stands":        {[]try{{result.CheckExit, "", company}}, result.CheckExit, false},
		"a panic stands":                     {[]try{{result.CheckPanic, "", starved}}, result.CheckPanic, false},
		"a starved failure may not repeat":   {[]try{late, {}}, "", false},
		"or it may":                          {[]try{late, {check: result.CheckConverges}}, result.CheckConverges, false},
		"three starved failures prove none":  {[]try{late, late, late}, result.CheckHarness, false},
		"another run had the port":           {[]try{{result.CheckExit, taken, company}, {}}, "", true},
		"it fails otherwise with its port":   {[]try{{result.CheckExit, taken, company}, {check: result.CheckStep}}, result.CheckStep, true},
		"something else has the port anyway": {[]try{{result.CheckExit, taken, company}, {check: result.CheckExit, message: taken}}, result.CheckExit, false},
	} {
		gate, made, said := crowd.NewGate(2, 2), 0, false
		outcome, err := judgeFairly(t.Context(), gate, func(line string) { said = said || strings.Contains(line, "fixed port") }, func(turn *crowd.Turn) (o plan.Outcome, _ error) {
			this := c.tries[made]
			if made, turn.Conditions = made+1, this.met; this.check != "" {
				o.Fail(result.Errorf(this.check, "%s", this.message))
			}
			return o, nil
		})
		if err != nil {
			outcome.Fail(err)
		}
		var got result.Check
		if outcome.Result.Failure != nil {
			got = outcome.Result.Failure.Check
		}
		if got != c.want || made != len(c.tries) || said != c.serial || (gate.Most() == 1) != c.serial {
			t.Errorf("%s: got %q after %d runs, and up to %d at once", name, got, made, gate.Most())
		}
	}
}
