package shipped

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/righting-harness/righting/sim/ref"
)

func TestChoose(t *testing.T) {
	// The first of the controllers asks. It gets the account of a workload, or "none" or "unclear".
	for _, c := range []struct{ workloads, controllers, want string }{
		{"", "db", "none"},
		{"manager", "db", "manager"},
		{"manager", "db backup", "manager"},
		{"db-manager", "db fake", "db-manager"},
		{"db-manager", "fake db", "none"},
		{"db-manager", "db manager", "db-manager"},
		{"db db-webhook", "db", "db"},
		{"db-manager db-backup", "db", "unclear"},
		{"db-manager db-backup", "db backup", "db-manager"},
		{"db-manager db-backup", "backup db", "db-backup"},
		{"manager backup", "db", "unclear"},
		{"manager backup", "db backup", "manager"},
	} {
		var accounts []Account
		for _, workload := range strings.Fields(c.workloads) {
			operator := &Operator{Manifest: ref.Manifest{Unstructured: &unstructured.Unstructured{}}}
			operator.SetName(workload)
			accounts = append(accounts, Account{types.NamespacedName{Name: workload}, operator})
		}
		controllers, got := strings.Fields(c.controllers), "none"
		if account, err := Choose(accounts, controllers[0], controllers); err != nil {
			got = "unclear"
		} else if account != nil {
			got = account.label()
		}
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
