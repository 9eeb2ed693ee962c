package fleet

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/util"

	"github.com/righting-harness/righting"
)

func registerGit(s *righting.Suite) {
	s.Step("I commit {string} to Git:", `I commit "web/deployment.yaml" to Git:`,
		commitStep(func(files billy.Filesystem, a righting.Args) error {
			if !fs.ValidPath(a.String(0)) {
				return fmt.Errorf("%q is not a path such as web/deployment.yaml", a.String(0))
			}
			return util.WriteFile(files, a.String(0), []byte(a.DocString()+"\n"), 0o644)
		}))
	s.Step("I commit a change from {string} to {string} in {string}", `I commit a change from "web:1" to "web:2" in "web/deployment.yaml"`,
		commitStep(func(files billy.Filesystem, a righting.Args) error {
			from, to, path := a.String(0), a.String(1), a.String(2)
			content, err := util.ReadFile(files, path)
			if err != nil {
				return fmt.Errorf("%q is not in Git: commit it first", path)
			}
			if from == "" || !strings.Contains(string(content), from) {
				return fmt.Errorf("%s has no %q to change. It reads:\n%s", path, from, content)
			}
			return util.WriteFile(files, path, []byte(strings.ReplaceAll(string(content), from, to)), 0o644)
		}))
	s.Step("I commit the removal of {string}", `I commit the removal of "web/settings.yaml"`,
		commitStep(func(files billy.Filesystem, a righting.Args) error {
			if err := files.Remove(a.String(0)); err != nil {
				return fmt.Errorf("cannot remove %q from Git: %w", a.String(0), err)
			}
			return nil
		}))
}

func commitStep(edit func(billy.Filesystem, righting.Args) error) func(*righting.World, righting.Args) error {
	return func(w *righting.World, a righting.Args) error {
		server := righting.State[system](w).git
		if server == nil {
			return errNoFleet
		}
		if err := server.commit(func(files billy.Filesystem) error { return edit(files, a) }); err != nil {
			return righting.BadInput(err)
		}
		return nil
	}
}
