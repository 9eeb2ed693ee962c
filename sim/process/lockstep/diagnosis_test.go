package lockstep

import "testing"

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
		if got := placeIn(libraries + frame); got != want {
			t.Errorf("%q: got %q, want %q", frame, got, want)
		}
	}
}
