package fleet

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/revlist"
	"github.com/go-git/go-git/v5/storage/memory"
)

// gitServer holds one repository in memory, and serves its main branch read-only over Git's smart HTTP protocol.
type gitServer struct {
	mu       sync.Mutex
	objects  *memory.Storage
	worktree *git.Worktree
	head     plumbing.Hash
	commits  int
}

const repoPath = "/apps.git"

func newGitServer() (*gitServer, error) {
	objects := memory.NewStorage()
	repo, err := git.InitWithOptions(objects, memfs.New(), git.InitOptions{DefaultBranch: plumbing.Main})
	if err != nil {
		return nil, err
	}
	worktree, err := repo.Worktree()
	return &gitServer{objects: objects, worktree: worktree}, err
}

// commit records what edit does to the work tree.
func (g *gitServer) commit(edit func(billy.Filesystem) error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := edit(g.worktree.Filesystem); err != nil {
		return err
	}
	if err := g.worktree.AddWithOptions(&git.AddOptions{All: true}); err != nil {
		return err
	}
	g.commits++
	// With a fixed date, a scenario's commits have the same hashes in every run.
	author := &object.Signature{Name: "scenario", Email: "scenario@righting.test", When: time.Unix(int64(g.commits), 0).UTC()}
	hash, err := g.worktree.Commit(fmt.Sprint("Change ", g.commits), &git.CommitOptions{Author: author})
	if err == nil {
		g.head = hash
	}
	return err
}

func (g *gitServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var reply bytes.Buffer
	var err error
	switch r.Method + " " + r.URL.Path {
	case "GET " + repoPath + "/info/refs":
		w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
		err = g.advertise(&reply)
	case "POST " + repoPath + "/git-upload-pack":
		w.Header().Set("Content-Type", "application/x-git-upload-pack-result")
		request := packp.NewUploadRequest()
		if err = request.Decode(r.Body); err == nil {
			err = g.pack(&reply, request.Wants)
		}
	default:
		http.Error(w, "the only repository here is "+repoPath, http.StatusNotFound)
		return
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_, _ = reply.WriteTo(w)
}

func (g *gitServer) advertise(to io.Writer) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	refs := packp.NewAdvRefs()
	refs.Prefix = [][]byte{[]byte("# service=git-upload-pack"), pktline.Flush}
	if !g.head.IsZero() {
		refs.References[plumbing.Main.String()] = g.head
	}
	return refs.Encode(to)
}

func (g *gitServer) pack(to io.Writer, wants []plumbing.Hash) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	hashes, err := revlist.Objects(g.objects, wants, nil)
	if err != nil {
		return err
	}
	plumbing.HashesSort(hashes) // they come in map order
	if err := pktline.NewEncoder(to).EncodeString("NAK\n"); err != nil {
		return err
	}
	_, err = packfile.NewEncoder(to, g.objects, false).Encode(hashes, 0)
	return err
}
