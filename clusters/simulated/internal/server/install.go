package server

import (
	"context"
	"net/http"
	"slices"

	"github.com/righting-harness/righting/clusters/simulated/internal/custom"
	"github.com/righting-harness/righting/clusters/simulated/internal/resource"
	"github.com/righting-harness/righting/clusters/simulated/internal/store"
	"github.com/righting-harness/righting/sim/sched"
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
	mayCreate := c.info.Verb == "create" || (c.info.Verb == "patch" && requester(c.request.Header) == administrator)
	if !mayCreate || !c.repeatable() {
		return c.handle(ctx)
	}
	key := c.digest(c.body)
	if known, found := installations.Get(key); found && sched.Shortcuts() {
		if r := custom.Reinstall(c.db, known.(installation).record); r != nil {
			c.answer(http.StatusCreated, r, known.(installation).warnings)
			return nil
		}
	}
	var made resource.Note
	if err := c.handle(resource.WithNote(ctx, &made)); err != nil || c.reply.code != http.StatusCreated {
		return err
	}
	c.answer(http.StatusCreated, made.After, c.reply.header["Warning"])
	installations.Add(key, installation{made.After, slices.Clone(c.reply.header["Warning"])})
	return nil
}
