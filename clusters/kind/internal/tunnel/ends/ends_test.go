package ends_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/righting-harness/righting/clusters/kind/internal/tunnel/ends"
)

func TestConnectionsGoThroughSideBySideAndEndWithTheFarSide(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		_, _ = reply.Write(body)
	}))
	defer server.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	nearIn, farOut, _ := os.Pipe()
	farIn, nearOut, _ := os.Pipe()
	defer func() { _, _, _ = listener.Close(), nearOut.Close(), farOut.Close() }()
	go ends.Listen(listener, farIn, farOut)
	go ends.Dial(server.Listener.Addr().String(), nearIn, nearOut)
	echo := func(text string) (string, error) {
		response, err := http.Post("http://"+listener.Addr().String(), "", strings.NewReader(text))
		if err != nil {
			return "", err
		}
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}
	var calls sync.WaitGroup
	for _, letter := range "abcdef" {
		calls.Go(func() {
			text := strings.Repeat(string(letter), 300<<10)
			if got, err := echo(text); got != text {
				t.Errorf("%c: got %d bytes, and %v", letter, len(got), err)
			}
		})
	}
	calls.Wait()
	server.Close()
	if _, err := echo("a"); err == nil {
		t.Error("a server that has gone has answered")
	}
}
