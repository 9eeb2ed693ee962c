package kind

import (
	"strings"
	"testing"

	"github.com/righting-harness/righting/clusters/kind/internal/docker"
)

// fakeDaemon answers questions about Docker's daemon, and prints the arguments of anything else.
func fakeDaemon(t *testing.T, cgroups, store, api string) {
	fakeDocker(t, `case "$*" in
*CgroupVersion*) echo `+cgroups+` ;;
*DriverStatus*) echo `+store+` ;;
*APIVersion*) echo `+api+` ;;
*Architecture*) echo linux/arm64 ;;
*) echo "$*" ;;
esac`)
}

func TestCheckSaysThatAKubeletRefusesCgroupV1(t *testing.T) {
	for _, c := range []struct {
		image, cgroups string
		refused        bool
	}{
		{"", "1", true}, {"", "2", false}, {"kindest/node:v1.35.0@sha256:0", "1", true}, {"kindest/node:v1.34.3", "1", false},
	} {
		fakeDaemon(t, c.cgroups, "", "")
		if err := New(c.image).Check(t.Context()); (err != nil && strings.Contains(err.Error(), "cgroup v1")) != c.refused {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestAnImageInTheContainerdStoreIsSavedForOnePlatform(t *testing.T) {
	for _, c := range []struct{ store, api, want string }{
		{"io.containerd.snapshotter.v1", "1.52", "save --platform=linux/arm64 -- db:1\n"},
		{"io.containerd.snapshotter.v1", "1.47", "save -- db:1\n"},
		{"extfs", "1.52", "save -- db:1\n"},
	} {
		fakeDaemon(t, "2", c.store, c.api)
		var got strings.Builder
		if err := docker.Save(t.Context(), &got, "db:1"); err != nil || got.String() != c.want {
			t.Errorf("%+v: got %q, %v", c, got.String(), err)
		}
	}
}
