package server

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/righting-harness/righting/clusters/simulated/internal/custom"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/lru"
)

const rememberedInstallations = 512

// installation is the outcome of a request that created a CustomResourceDefinition.
type installation struct {
	record   *store.Record
	warnings []string
}

var installations = lru.New(rememberedInstallations)

// writeDefinition remembers what each creation gave. Run after run sends the same definitions, and decoding and
// validating one, with its CEL rules, can cost more than the rest of a run.
func (c *call) writeDefinition(ctx context.Context) error {
	if !c.repeatable() {
		return c.handle(ctx)
	}
	key := c.digest()
	if known, found := installations.Get(key); found {
		if r := custom.Reinstall(c.db, known.(installation).record); r != nil {
			c.reply.header["Warning"] = slices.Clone(known.(installation).warnings)
			c.reply.send(http.StatusCreated, runtime.ContentTypeJSON, r.JSON(c.resource.Form))
			return nil
		}
	}
	if err := c.handle(ctx); err != nil || c.reply.code != http.StatusCreated {
		return err
	}
	var created metav1.PartialObjectMetadata
	if err := json.Unmarshal(c.reply.body, &created); err != nil {
		return err
	}
	if r := c.db.Get(custom.Table, store.Key{Name: created.Name}); r != nil && r.Version() == created.ResourceVersion {
		installations.Add(key, installation{r, slices.Clone(c.reply.header["Warning"])})
	}
	return nil
}

// repeatable reports whether the request may create, with an outcome that depends on nothing in the cluster.
func (c *call) repeatable() bool {
	mayCreate := c.info.Verb == "create" || c.info.Verb == "patch" && requester(c.request.Header) == administrator
	return mayCreate && !c.admission.HasWebhooks() && c.view().as == "" && !c.request.URL.Query().Has("dryRun")
}

// digest covers all that the outcome of a repeatable request depends on.
func (c *call) digest() [sha256.Size]byte {
	sum, req := sha256.New(), c.request
	for _, text := range []string{req.Method, req.URL.RequestURI(), req.Header.Get("Content-Type"), req.UserAgent()} {
		_, _ = sum.Write([]byte(text + "\n")) // a hash never fails
	}
	_, _ = sum.Write(c.body)
	return [sha256.Size]byte(sum.Sum(nil))
}
