package lockstep

import (
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestThePlaceIsTheFirstFrameOfTheControllersOwn(t *testing.T) {
	const libraries = "goroutine 7 [running]:\n" +
		"panic({0x1, 0x2})\n\t/go/src/runtime/panic.go:9 +0x1\n" +
		"net/http.(*Client).Do(...)\n\t/go/src/net/http/client.go:9\n" +
		"k8s.io/client-go/rest.(*Request).Do(...)\n\t/mod/k8s.io/client-go@v0.37.2/rest/request.go:9\n" +
		"sigs.k8s.io/controller-runtime/pkg/client.Get(...)\n\t/op/vendor/sigs.k8s.io/controller-runtime/pkg/client/client.go:9\n"
	for frame, want := range map[string]string{
		"":                                       "",
		"main.main()\n\t/src/op/main.go:3 +0x1d": "/src/op/main.go:3",
		"op/internal.Sync(...)\n\t/home/op/internal/sync.go:3":                 "/home/op/internal/sync.go:3",
		"k8s.io/autoscaler/pkg.Sync(...)\n\t/work/autoscaler/pkg/sync.go:3":    "/work/autoscaler/pkg/sync.go:3",
		"example.com/op/pkg.Sync(...)\n\t/mod/example.com/op@v1.0.0/sync.go:3": "/mod/example.com/op@v1.0.0/sync.go:3",
	} {
		if got := ownCode("").placeIn(libraries + frame); got != want {
			t.Errorf("%q: got %q, want %q", frame, got, want)
		}
	}
}

func TestFoldersDoNotDecideWhatIsGos(t *testing.T) {
	const libraries = `panic({0x1?, 0x2?})
	/go/src/runtime/panic.go:860 +0x13a
runtime.mapassign_faststr(...)
	/go/src/internal/runtime/maps/runtime_faststr.go:265
net/http.(*Client).Do(...)
	net/http/client.go:592
k8s.io/client-go/rest.(*Request).Do(...)
	/mod/k8s.io/client-go@v0.37.2/rest/request.go:1
`
	if got := ownCode("").placeIn(libraries); got != "" {
		t.Errorf("got %q in a stack of libraries", got)
	}
	for function, file := range map[string]string{
		"main.run": "/src/main.go:1", "op.Run": "/home/me/src/op/op.go:2", "op/internal/db.(*R).Reconcile": "/home/me/src/op/internal/db/db.go:3",
		"go.example.com/op.Run[...]": "/src/go/op.go:4",
	} {
		if got := ownCode("").placeIn(libraries + function + "(...)\n\t" + file + " +0x1d\n"); got != file {
			t.Errorf("%s: got %q, want %q", function, got, file)
		}
	}
}

func TestNoPackageOfGoIsTakenForTheControllers(t *testing.T) {
	entries, err := os.ReadDir(filepath.Join(build.Default.GOROOT, "src"))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && !slices.Contains([]string{"builtin", "cmd", "testdata"}, name) && !isStandard(name+".F") {
			t.Errorf("add %q to standard", name)
		}
	}
}
