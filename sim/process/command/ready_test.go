package command

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/righting-harness/righting/sim/process"
)

func TestALeaderIsCutOffOnlyJustAfterItsLeaseHasKeptFailing(t *testing.T) {
	for name, c := range map[string]struct {
		statuses []int
		then     time.Duration
		want     bool
	}{
		"it still fails":     {[]int{200, 500}, time.Hour, true},
		"it releases it":     {[]int{200, 500, 500, 200}, time.Second, true},
		"that was long ago":  {[]int{200, 500, 500, 200}, time.Minute, false},
		"it had to make one": {[]int{404, 201, 200}, time.Second, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			var a Activity
			for _, status := range c.statuses {
				answer := process.RoundTripper(func(*http.Request) (*http.Response, error) { return &http.Response{StatusCode: status}, nil })
				_, _ = a.Watch(answer).RoundTrip(httptest.NewRequest(http.MethodPut, "/leases/a", nil))
			}
			if time.Sleep(c.then); a.CutOff() != c.want {
				t.Errorf("%s: got %v", name, !c.want)
			}
		})
	}
}
