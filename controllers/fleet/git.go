package fleet

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/storage/memory"

	api "github.com/righting-harness/righting/controllers/fleet/api/v1alpha1"
)

const gitTimeout = 20 * time.Second

// gitClient reads repositories over Git's smart HTTP protocol. It belongs to a controller with one worker.
//
// It uses go-git's transport directly, because Clone takes its HTTP client from a process-wide table.
type gitClient struct {
	transport transport.Transport
	// checkouts holds the last commit fetched for each GitRepo.
	checkouts map[string]checkout
}

// checkout is the manifests of one commit.
type checkout struct {
	commit string
	files  []api.File
}

func newGitClient(client *http.Client) *gitClient {
	return &gitClient{transport: githttp.NewClient(client), checkouts: map[string]checkout{}}
}

// head returns the newest commit of a GitRepo's branch, and fetches it only if it is new.
func (g *gitClient) head(ctx context.Context, repo *api.GitRepo) (checkout, error) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	endpoint, err := transport.NewEndpoint(repo.Spec.Repo)
	if err != nil {
		return checkout{}, err
	}
	session, err := g.transport.NewUploadPackSession(endpoint, nil)
	if err != nil {
		return checkout{}, err
	}
	defer func() { _ = session.Close() }()
	advertised, err := session.AdvertisedReferencesContext(ctx)
	if err != nil {
		return checkout{}, err
	}
	commit, found := advertised.References[plumbing.NewBranchReferenceName(repo.Spec.Branch).String()]
	if !found {
		return checkout{}, fmt.Errorf("there is no branch %q", repo.Spec.Branch)
	}
	if g.checkouts[repo.Name].commit != commit.String() {
		files, err := fetch(ctx, session, commit)
		if err != nil {
			return checkout{}, fmt.Errorf("fetching commit %s: %w", commit, err)
		}
		g.checkouts[repo.Name] = checkout{commit: commit.String(), files: files}
	}
	return g.checkouts[repo.Name], nil
}

func (g *gitClient) forget(repo string) { delete(g.checkouts, repo) }

func fetch(ctx context.Context, session transport.UploadPackSession, hash plumbing.Hash) ([]api.File, error) {
	request := packp.NewUploadPackRequest()
	request.Wants = []plumbing.Hash{hash}
	pack, err := session.UploadPack(ctx, request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = pack.Close() }()
	objects := memory.NewStorage()
	if err := packfile.UpdateObjectStorage(objects, pack); err != nil {
		return nil, err
	}
	commit, err := object.GetCommit(objects, hash)
	if err != nil {
		return nil, err
	}
	tree, err := commit.Files()
	if err != nil {
		return nil, err
	}
	var files []api.File
	err = tree.ForEach(func(file *object.File) error {
		if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file.Name)) {
			return nil
		}
		content, err := file.Contents()
		files = append(files, api.File{Name: file.Name, Content: content})
		return err
	})
	return files, err
}

// filesIn returns the manifests in a folder and below it, in Git's order.
func (c checkout) filesIn(folder string) []api.File {
	prefix := strings.TrimLeft(path.Clean("/"+folder)+"/", "/")
	var files []api.File
	for _, file := range c.files {
		if name, inside := strings.CutPrefix(file.Name, prefix); inside {
			files = append(files, api.File{Name: name, Content: file.Content})
		}
	}
	return files
}
