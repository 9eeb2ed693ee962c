package scenarios

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/righting-harness/righting/sim/plan"
	"github.com/righting-harness/righting/sim/ref"
	"github.com/righting-harness/righting/sim/world"
	"github.com/righting-harness/righting/steps/core"
	"github.com/righting-harness/righting/steps/runner"
	"github.com/righting-harness/righting/steps/vocab"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/clusters/internal/datastore"
	"github.com/righting-harness/righting/clusters/simulated"
	"github.com/righting-harness/righting/internal/input/feature"
	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/process"
	"github.com/righting-harness/righting/sim/result"
	"github.com/righting-harness/righting/sim/trace"
)

// story is a scenario's steps, one to a line, and the check that is to end it, if any, with part of its message.
type story struct {
	steps string
	check result.Check
	says  string
}

func (s story) scenario(t *testing.T) feature.Scenario {
	t.Helper()
	scenarios, err := feature.Parse("story.feature", []byte("Feature: f\nScenario: s\n"+s.steps))
	if err != nil {
		t.Fatal(err)
	}
	return scenarios[0]
}

func (s story) run(t *testing.T, v *vocab.Vocabulary) plan.Outcome {
	t.Helper()
	r := &runner.Runner{Vocabulary: v, Backend: simulated.New(), T: t}
	outcome := r.Run(t.Context(), runner.Job{Scenario: s.scenario(t), Seed: 1, Trace: true})
	var got result.Failure
	if outcome.Result.Failure != nil {
		got = *outcome.Result.Failure
	}
	if got.Check != s.check || !strings.Contains(got.Message, s.says) || outcome.Leaked {
		t.Errorf("got %q %q with notes %q, want %q %q", got.Check, got.Message, outcome.Result.Notes, s.check, s.says)
	}
	return outcome
}

func runStories(t *testing.T, v *vocab.Vocabulary, stories map[string]story) {
	t.Helper()
	for name, s := range stories {
		t.Run(name, func(t *testing.T) { s.run(t, v) })
	}
}

// withClient has steps that log in with a real driver and a limit of 10s, and expect an outcome such as "ok after 0s".
func withClient(seen *[]string) *vocab.Vocabulary {
	logIn := func(w *world.World, url, want string) error {
		*seen = append(*seen, url)
		life, err := w.Controllers.RunOnce("client", func(ctx context.Context, life *process.Life) error {
			ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
			defer cancel()
			life.Log("logging in to " + strings.NewReplacer(":", " ", "@", " ").Replace(url))
			return datastore.Ping(ctx, url, func(ctx context.Context, _, address string) (net.Conn, error) { return life.Dial(ctx, address) })
		})
		if err != nil {
			return err
		}
		start := time.Now()
		if _, err := w.Wait(time.Minute, func() bool { ended, _ := life.Result(); return ended }); err != nil {
			return err
		}
		got := fmt.Sprint("ok after ", time.Since(start).Round(time.Second))
		if _, err := life.Result(); err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			return fmt.Errorf("the login gave: %s", got)
		}
		return nil
	}
	v := core.Vocabulary()
	v.AddStep("a login gives {string}", `a login gives "ok"`, func(w *world.World, a vocab.Args) error {
		d, err := w.Datastores.Get("db")
		if err != nil {
			return err
		}
		return logIn(w, d.Login.URL(), a.Text(0))
	})
	v.AddStep("a login from the Secret gives {string}", `a login from the Secret gives "ok"`, func(w *world.World, a vocab.Args) error {
		encoded, _, _ := unstructured.NestedString(w.View.LookUp(ref.Object{Kind: "Secret", Name: "login"}).Object.Object, "data", "url")
		url, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return err
		}
		return logIn(w, string(url), a.Text(0))
	})
	return v
}

const aDatastore = `Given a PostgreSQL datastore "db"` + "\n"

func TestDatastoreFaultsReachAClientAndEnd(t *testing.T) {
	for engine, denial := range map[string]string{"PostgreSQL": "28P01", "MariaDB": "1045"} {
		given := `Given a ` + engine + ` datastore "db"` + "\n"
		between := func(fault, symptom, cure string) story {
			return story{steps: fmt.Sprintf("%sAnd %s\nThen a login gives %q\nAnd %s\nThen a login gives \"ok after 0s\"", given, fault, symptom, cure)}
		}
		runStories(t, withClient(new([]string)), map[string]story{
			engine + " offline":            between(`datastore "db" goes offline`, "connection refused", `datastore "db" comes back`),
			engine + " offline for a time": between(`datastore "db" goes offline for 1m`, "connection refused", `I wait 61s`),
			engine + " silent":             between(`datastore "db" goes silent`, "deadline exceeded", `datastore "db" comes back`),
			engine + " silent for a time":  between(`datastore "db" goes silent for 3s`, "ok after 3s", `I wait 1s`),
			engine + " too slow":           between(`datastore "db" is slow by 11s for 1m`, "deadline exceeded", `I wait 1m`),
			engine + " slow":               between(`datastore "db" is slow by 1s`, "ok after", `datastore "db" comes back`),
			engine + " wrong":              between(`the datastore password is wrong`, denial, `I correct the password for datastore "db"`),
			engine + " rotated":            between(`the password of datastore "db" is rotated`, denial, `I correct the datastore password`),
			engine + " rotated while away": between(`datastore "db" goes offline`, "refused", `the datastore password is rotated
				And datastore "db" comes back
				Then a login gives "`+denial+`"
				And I correct the datastore password`),
		})
	}
}

func TestALoginInASecretFollowsTheUsersCopyAndIsNeverShown(t *testing.T) {
	var urls []string
	outcome := story{steps: aDatastore + `And a cluster
		And the login for datastore "db" is kept in Secret "login"
		Then a login from the Secret gives "ok"
		And the datastore password is wrong
		Then a login from the Secret gives "28P01"
		And the datastore password is rotated
		Then a login from the Secret gives "28P01"
		And I correct the datastore password
		Then a login from the Secret gives "ok"`}.run(t, withClient(&urls))
	shown, err := json.Marshal(outcome)
	if err != nil || len(urls) != 4 || !strings.Contains(string(shown), "logging in to") {
		t.Fatalf("%d logins, %v, and this outcome: %s", len(urls), err, shown)
	}
	for _, url := range urls {
		if password, _, _ := strings.Cut(strings.TrimPrefix(url, "postgres://app:"), "@"); strings.Contains(string(shown), password) {
			t.Errorf("the outcome shows the password %s", password)
		}
	}
}

func TestDatastoreStepsThatProveNothingOrMakeNoSense(t *testing.T) {
	runStories(t, core.Vocabulary(), map[string]story{
		"nobody meets the outage":   {aDatastore + `And datastore "db" goes offline`, result.CheckUnfired, "goes offline"},
		"nobody tries the password": {aDatastore + `And the datastore password is rotated`, result.CheckUnfired, "is rotated"},
		"no datastore":              {`Given the datastore password is wrong`, result.CheckBadInput, "there is no datastore yet"},
		"two datastores":            {aDatastore + "And a MariaDB datastore \"b\"\nAnd the datastore password is wrong", result.CheckBadInput, "say which"},
		"a cluster's name":          {aDatastore + "And a cluster\nAnd datastore \"main\" goes silent", result.CheckBadInput, `datastore "main"`},
		"a name twice":              {aDatastore + `And a MariaDB datastore "db"`, result.CheckBadInput, "taken"},
		"no host name":              {`Given a MariaDB datastore "a b"`, result.CheckBadInput, "no name for a datastore"},
		"nothing to correct":        {aDatastore + `And I correct the datastore password`, result.CheckBadInput, "right already"},
		"not away":                  {aDatastore + `And datastore "db" comes back`, result.CheckBadInput, "not away"},
		"no Secret":                 {aDatastore + "And a cluster\nAnd the login for datastore \"db\" is kept in ConfigMap \"c\"", result.CheckBadInput, "name a Secret"},
	})
}

// loggingBackend provides datastores that print their password, as a real server might.
type loggingBackend struct{ backend.Backend }

type loggingStore struct {
	backend.Datastore
	password string
}

func (loggingBackend) NewDatastore(_ context.Context, spec backend.DatastoreSpec) (backend.Datastore, error) {
	return loggingStore{datastore.NewMemory(spec), spec.Password}, nil
}

func (s loggingStore) WriteLog(_ context.Context, to io.Writer) error {
	_, err := io.WriteString(to, "started with "+s.password)
	return err
}

func TestOnlyAFailedRunSavesAServersLogAndWithoutItsPassword(t *testing.T) {
	for steps, want := range map[string]string{"And a cluster\nThen Pod \"p\" is gone": "", "And a cluster\nThen Pod \"p\" exists": "started with " + trace.Redacted} {
		dir := filepath.Join(t.TempDir(), "logs")
		r := &runner.Runner{Vocabulary: core.Vocabulary(), Backend: loggingBackend{simulated.New()}, T: t}
		r.Run(t.Context(), runner.Job{Scenario: story{steps: aDatastore + steps}.scenario(t), LogDir: dir})
		if got, _ := os.ReadFile(filepath.Join(dir, "db.log")); string(got) != want {
			t.Errorf("after %q the log is %q, want %q", steps, got, want)
		}
	}
}
