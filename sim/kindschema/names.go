package kindschema

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
)

// CheckName refuses a pattern, a placeholder or a list where the name of one object, of any kind, should be.
func CheckName(namespace, name string) error {
	if at := strings.IndexAny(name, "*?<>{}%/ "); at >= 0 {
		return fmt.Errorf(`%q is no object's name, since it has a %q; write "name" or "namespace/name" in full, or pick objects by label`, name, name[at:at+1])
	}
	if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		return fmt.Errorf("%q is no namespace's name; one has up to 63 lower-case letters, digits and dashes", namespace)
	}
	return nil
}

// CheckNameOf refuses a name that the server refuses for a kind. It knows custom kinds and the common groups; others,
// such as RBAC's, allow capitals and colons.
func CheckNameOf(kind schema.GroupVersionKind, name string) error {
	strict := builtinType(kind) == nil && kind.Kind != "APIService" || slices.Contains([]string{"", "apps", "batch"}, kind.Group) && kind.Kind != "Event"
	if !strict || len(validation.IsDNS1123Subdomain(name)) == 0 {
		return nil
	}
	if near := strings.Trim(strings.ReplaceAll(strings.ToLower(name), "_", "-"), "-."); len(validation.IsDNS1123Subdomain(near)) == 0 {
		return fmt.Errorf("no %s can be named %q; did you mean %q?", kind.Kind, name, near)
	}
	return fmt.Errorf("no %s can be named %q; a name has up to 253 lower-case letters, digits, dashes and dots", kind.Kind, name)
}
