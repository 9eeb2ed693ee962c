package main

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

var held *os.File

// noteStart adds a mark to a file that the test has made.
func noteStart() {
	if path := os.Getenv("STARTS"); path != "" {
		_ = os.WriteFile(path, []byte(read(path)+"+"), 0o600)
	}
}

func misbehave(quirk string) {
	switch quirk {
	case "":
	case "panics":
		var none map[string]int
		none["a"]++
	case "recovers its own panic":
		defer func() { _ = recover() }()
		fmt.Println("panic: only talk")
		panic("as a parser might")
	case "exits":
		fmt.Print("last words")
		os.Exit(3)
	case "spins":
		for {
		}
	case "spins until another goroutine has run":
		closed, done := make(chan struct{}), make(chan struct{})
		close(closed)
		go close(done)
		for {
			select {
			case <-closed:
			case <-done:
				return
			}
		}
	case "blocks":
		var pipe [2]int
		_ = syscall.Pipe(pipe[:])
		_, _ = syscall.Read(pipe[0], make([]byte, 1))
	case "starts a child":
		_ = exec.Command("/bin/sh", "-c", ": >started").Run()
	case "speaks HTTP/2":
		conn, _ := net.Dial("tcp", "vault:80")
		_, _ = io.WriteString(conn, "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
	case "logs in":
		create("answer", logIn(os.Getenv("DB")))
	case "looks around":
		namespace, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
		host, _ := os.Hostname()
		_, err := net.ListenUDP("udp", nil)
		create("answer", fmt.Sprintln(string(namespace), host, time.Now().Year(), os.Getenv("OF_THE_USER") == "", os.Args[1:], err))
	case "reads its pod":
		create("answer", fmt.Sprintln(os.Args[1:], os.Getenv("WHERE"), os.Getenv("MIB"), os.Getenv("FROM_colour"), os.Getenv("OPTIONAL") == "",
			read("/etc/one"), read("/etc/all/colour"), read("go.mod")[:6], os.WriteFile("/data/a", nil, 0o600), read("/etc/passwd")))
	case "watches a mount":
		watcher, _ := syscall.InotifyInit1(syscall.IN_NONBLOCK)
		_, _ = syscall.InotifyAddWatch(watcher, "/etc/all", syscall.IN_MOVED_TO)
		go func() {
			_, _ = os.NewFile(uintptr(watcher), "").Read(make([]byte, 4096))
			create("answer", read("/etc/all/colour")+" "+read("/etc/one"))
		}()
	case "exits with success":
		os.Exit(0)
	case "exits to be started again":
		if !strings.Contains(fetch(configMaps+"/made"), "salt") {
			create("made", "")
			os.Exit(0)
		}
	case "tells its starts":
		create("answer", read(os.Getenv("STARTS")))
	case "keeps a file":
		_ = os.Mkdir("/tmp/own", 0o700)
		_ = os.WriteFile("/tmp/own/file", []byte(read("/tmp/own/file")+"+"), 0o600)
		create(fmt.Sprint("kept-", len(read("/tmp/own/file"))), "")
	case "keeps a link":
		_ = os.Symlink("/tmp/file", "/tmp/link")
		_ = os.WriteFile("/tmp/file", []byte(read("/tmp/file")+"+"), 0o600)
		create(fmt.Sprint("kept-", len(read("/tmp/link"))), "")
	case "holds a file open":
		if held == nil {
			held, _ = os.Create("/tmp/held")
		}
		_, _ = held.WriteString("+")
		create(fmt.Sprint("kept-", len(read("/tmp/held"))), "")
	case "makes a key":
		first, _ := rsa.GenerateKey(rand.Reader, 4096)
		second, _ := rsa.GenerateKey(rand.Reader, 4096)
		create("answer", fmt.Sprint(first.Validate(), first.Equal(second)))
	default:
		create("answer", fetch(quirk))
	}
}

func read(file string) string {
	text, err := os.ReadFile(file)
	if err != nil {
		return "absent"
	}
	return string(text)
}

func fetch(url string) string {
	response, err := http.Get(url)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

// logIn begins PostgreSQL's handshake, and returns the type of the server's first message.
func logIn(address string) string {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err.Error()
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, "\x00\x00\x00\x1f\x00\x03\x00\x00user\x00app\x00database\x00app\x00\x00")
	first := make([]byte, 1)
	if _, err := conn.Read(first); err != nil {
		return err.Error()
	}
	return string(first)
}
