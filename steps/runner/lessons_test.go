package runner

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/righting-harness/righting/sim/endstate"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/trace"
)

func TestWorkersShareTheirLessons(t *testing.T) {
	shared, id := shelf(t.TempDir()), ref.Object{Kind: "Secret", Name: "a"}
	synctest.Test(t, func(t *testing.T) {
		var made atomic.Int32
		var workers sync.WaitGroup
		began := time.Now()
		for range 5 {
			workers.Go(func() {
				lessons, err := shared.lessons(t.Context(), []string{"a", "b", "c"}, func(i int, l *lesson) error {
					made.Add(1)
					time.Sleep(time.Minute)
					l.States = []endstate.State{{id: {Fields: map[string]string{"data.key": fmt.Sprint("hunter", i)}}}}
					l.Secrets.Add(fmt.Sprint("hunter", i))
					return nil
				})
				if err != nil {
					t.Error(err)
				}
				for i, l := range lessons {
					if value := l.States[0][id].Fields["data.key"]; value != fmt.Sprint("hunter", i) || l.Secrets.Redact(value) != trace.Redacted {
						t.Errorf("lesson %d has %q, shown as %q", i, value, l.Secrets.Redact(value))
					}
				}
			})
		}
		if workers.Wait(); made.Load() != 3 || time.Since(began) >= 2*time.Minute {
			t.Errorf("%d runs were made, in %v", made.Load(), time.Since(began))
		}
	})
}

func TestARunThatFailsLeavesNoLesson(t *testing.T) {
	shared, failure := shelf(t.TempDir()), errors.New("it failed")
	for range 2 {
		if _, err := shared.lessons(t.Context(), []string{"a"}, func(int, *lesson) error { return failure }); !errors.Is(err, failure) {
			t.Errorf("got %v", err)
		}
	}
}
