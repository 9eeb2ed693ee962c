package server

import (
	"context"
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
	mayCreate := c.info.Verb == "create" || c.info.Verb == "patch" && requester(c.request.Header) == administrator
	if !mayCreate || !c.repeatable() {
		return c.handle(ctx)
	}
	key := c.digest(c.body)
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
		c.reply.send(http.StatusCreated, runtime.ContentTypeJSON, r.JSON(c.resource.Form)) // the same bytes, whether remembered or not
		installations.Add(key, installation{r, slices.Clone(c.reply.header["Warning"])})
	}
	return nil
}
