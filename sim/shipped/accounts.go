package shipped

import (
	"fmt"
	"slices"
	"strings"

	"github.com/righting-harness/righting/sim/ref"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
)

// Account is a service account that the manifests give a role.
type Account struct {
	types.NamespacedName
	// Operator runs as it, or is nil if the manifests hold none.
	Operator *Operator
}

// User is the name by which the API server knows the account.
func (a Account) User() string { return serviceaccount.MakeUsername(a.Namespace, a.Name) }

func (a Account) label() string {
	if a.Operator == nil {
		return a.Name
	}
	return a.Operator.GetName()
}

// Accounts finds the operators' accounts among objects. Where there are roles but no operator, as in config/rbac, it
// takes each ServiceAccount that has a role.
func Accounts(objects []ref.Manifest) []Account {
	var accounts []Account
	for _, o := range Operators(objects) {
		accounts = append(accounts, Account{o.Account, &o})
	}
	if len(accounts) > 0 {
		return accounts
	}
	bound := boundAccounts(objects)
	for _, object := range objects {
		if name := (types.NamespacedName{Namespace: namespaceOf(object), Name: object.GetName()}); is(object, "", "ServiceAccount") && bound[name] {
			accounts = append(accounts, Account{NamespacedName: name})
		}
	}
	return accounts
}

// IsRole says whether object is a Role or a ClusterRole.
func IsRole(object ref.Manifest) bool { return is(object, rbacv1.GroupName, "Role", "ClusterRole") }

// MissingRoles lists those that the bindings among objects name, and that are not among them. A cluster may have them.
func MissingRoles(objects []ref.Manifest) (missing []rbacv1.RoleRef) {
	for _, binding := range bindings(objects, "RoleBinding", "ClusterRoleBinding") {
		if !slices.ContainsFunc(objects, func(role ref.Manifest) bool {
			return is(role, rbacv1.GroupName, binding.RoleRef.Kind) && role.GetName() == binding.RoleRef.Name &&
				(role.GetKind() == "ClusterRole" || namespaceOf(role) == binding.Namespace)
		}) {
			missing = append(missing, binding.RoleRef)
		}
	}
	return missing
}

// Choose finds a controller's account: the one that it is named after, or else the one that none of the other
// controllers is named after. It returns nil if there is none.
func Choose(accounts []Account, controller string, others []string) (*Account, error) {
	free := slices.DeleteFunc(slices.Clone(accounts), func(a Account) bool {
		return slices.ContainsFunc(others, func(other string) bool {
			its := namedLike(accounts, other)
			return other != controller && slices.Contains(its, a) && rival(its) == nil
		})
	})
	fitting := namedLike(accounts, controller)
	if len(fitting) == 0 {
		fitting = free
	} else if narrower := namedLike(free, controller); rival(fitting) != nil && len(narrower) > 0 {
		fitting = narrower
	}
	if len(fitting) == 0 {
		return nil, nil
	}
	if other := rival(fitting); other != nil {
		return nil, fmt.Errorf("%q could be %q or %q, whose permissions differ", controller, fitting[0].label(), other.label())
	}
	return &fitting[0], nil
}

func namedLike(accounts []Account, controller string) []Account {
	for _, alike := range []func(string, string) bool{strings.EqualFold, strings.Contains} {
		if fitting := slices.DeleteFunc(slices.Clone(accounts), func(a Account) bool { return !alike(a.label(), controller) }); len(fitting) > 0 {
			return fitting
		}
	}
	return nil
}

// rival returns an account that is another user than the first.
func rival(accounts []Account) *Account {
	if at := slices.IndexFunc(accounts, func(a Account) bool { return a.NamespacedName != accounts[0].NamespacedName }); at >= 0 {
		return &accounts[at]
	}
	return nil
}
