package wire

import (
	"context"
	"fmt"
	"hash/crc32"

	"github.com/righting-harness/righting/sim/trace"
)

type abridgedKey struct{}

// Abridged marks a write of a CRD whose caller will not read the answer. That may be a megabyte, which each run would
// otherwise decode, search for secrets and store.
func Abridged(ctx context.Context) context.Context {
	return context.WithValue(ctx, abridgedKey{}, true)
}

func isAbridged(ctx context.Context, body []byte) bool {
	const large = 32 << 10
	return len(body) > large && ctx.Value(abridgedKey{}) != nil
}

// abridge keeps enough of a CRD to tell that it has changed.
func abridge(call trace.Call, body []byte) []byte {
	return fmt.Appendf(nil, `{"apiVersion":"apiextensions.k8s.io/v1","kind":%q,"metadata":{"name":%q},"spec":"%d bytes, checksum %08x"}`,
		call.Kind, call.Name, len(body), crc32.ChecksumIEEE(body))
}
