package kind

import (
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/righting-harness/righting/sim/backend"
	"github.com/righting-harness/righting/sim/trace"
)

func TestANodesLogsAreSavedWithoutSecrets(t *testing.T) {
	var secrets trace.Secrets
	secrets.Add("hunter22")
	printed := []byte("logging in with hunter22")
	node := fstest.MapFS{
		"pods/web/0.log":         {Data: printed},
		"pods/web/0.log.1.gz":    {Data: printed},
		"journal/system.journal": {Data: printed},
		"containers/web.log":     {Data: []byte("/var/log/pods/web/0.log"), Mode: fs.ModeSymlink},
	}
	dir := t.TempDir()
	if err := saveTextFiles(node, backend.Logs{Dir: dir, Redact: secrets.Redact}, "node-1"); err != nil {
		t.Fatal(err)
	}
	saved, results := map[string]string{}, os.DirFS(dir)
	err := fs.WalkDir(results, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		log, err := fs.ReadFile(results, name)
		saved[name] = string(log)
		return err
	})
	want := map[string]string{"node-1/pods/web/0.log": "logging in with " + trace.Redacted}
	if diff := cmp.Diff(want, saved); err != nil || diff != "" {
		t.Error(err, diff)
	}
}
