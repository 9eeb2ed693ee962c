package fleet

import "embed"

// CRDs holds the definitions of the five resources, under crds/.
//
//go:embed crds/*.yaml
var CRDs embed.FS
