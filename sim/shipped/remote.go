package shipped

import (
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/righting-harness/righting/sim/ref"
)

const remoteKind, remoteGroup = "remote resource", "righting.invalid"

// credentials are the parts of an address that may hold a password or a token.
var credentials = regexp.MustCompile(`[^/]*@|\?.*`)

// Remote stands for what manifests take from an address, which is never fetched.
func Remote(address, file string, line int) ref.Manifest {
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": remoteGroup + "/v1", "kind": remoteKind}}
	object.SetName(credentials.ReplaceAllString(address, ""))
	return ref.Manifest{Unstructured: object, File: file, Line: line}
}

// IsRemote says whether object came from Remote.
func IsRemote(object ref.Manifest) bool { return is(object, remoteGroup, remoteKind) }
