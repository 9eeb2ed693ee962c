package standins

import (
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/clusters/internal/standins/internal/control"
)

func TestAPodThatGoesUnseenFailedOnlyIfItHadNotSucceeded(t *testing.T) {
	j := &jobs{}
	j.cache = &control.Cache{}
	j.goneSucceeded.Store(types.UID("done"), 3)
	sum := &podCounts{counted: map[types.UID]bool{"done": false, "killed": false}, completed: map[int]bool{}}
	j.take(sum, nil)
	if sum.succeeded != 1 || sum.failed != 1 || !sum.completed[3] {
		t.Errorf("got %+v", sum)
	}
}
